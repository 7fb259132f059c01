#pragma once

#include <array>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "memory/address_space.h"

namespace jddr::test {

constexpr Target kLittle32{Architecture::x86, 4, std::endian::little};
constexpr Target kLittle64{Architecture::x86_64, 8, std::endian::little};
constexpr Target kBig32{Architecture::s390x, 4, std::endian::big};
constexpr Target kBig64{Architecture::s390x, 8, std::endian::big};
inline constexpr std::array kAllTargets = {kLittle32, kLittle64, kBig32, kBig64};

/// The memory of a made-up process. It shares no code with the readers that it tests.
class MemoryImage {
 public:
  explicit MemoryImage(Target target) : target_(target) {}

  const Target& target() const { return target_; }
  const std::map<Address, std::vector<uint8_t>>& mappings() const { return mappings_; }

  /// Adds a mapping of zeros.
  void map(AddressRange range);
  /// Zeros from a mapping that grows at kArenaBase.
  Address allocate(uint64_t bytes, uint64_t alignment = 8);
  Address allocateText(std::string_view text);

  /// In the target's byte order.
  void write(Address address, uint64_t value, unsigned bytes);
  void writeWord(Address address, uint64_t value) { write(address, value, target_.pointerSize); }
  void writeBytes(Address address, std::string_view bytes);

  /// A copy of the image as it is now, as if read from a file.
  Dump toDump() const;

  static constexpr Address kArenaBase = 0x0100'0000;

 private:
  uint8_t& byteAt(Address address);

  Target target_;
  std::map<Address, std::vector<uint8_t>> mappings_;
};

/// A dump with its address space.
struct LoadedImage {
  explicit LoadedImage(const MemoryImage& image) : dump(image.toDump()) {}

  Dump dump;
  AddressSpace memory{dump};
};

}  // namespace jddr::test
