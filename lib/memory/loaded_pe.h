#pragma once

#include <optional>
#include <string_view>

#include "memory/address_space.h"

namespace jddr {

/// The tables of a PE image as it is loaded, which is not the layout on disk that libObject reads.
/// Reads throw CorruptData.
class LoadedPe {
 public:
  enum class Directory { exports = 0, functions = 3 };

  LoadedPe(const AddressSpace& memory, Address base) : memory_(memory), base_(base) {}

  const AddressSpace& memory() const { return memory_; }
  /// The address that is stored at `slot`, as a distance from the image's base.
  Address follow(Address slot) const { return base_ + memory_.read<uint32_t>(slot); }
  AddressRange directory(Directory which) const;
  std::optional<Address> findExport(std::string_view name) const;
  /// Empty if it is not exported.
  std::string_view exportedNameOf(Address function) const;

 private:
  /// By the place of its name, in a table that is sorted.
  std::string_view exportName(AddressRange exports, uint64_t index) const;
  Address exportAddress(AddressRange exports, uint64_t index) const;
  uint64_t exportCount(AddressRange exports) const;

  const AddressSpace& memory_;
  Address base_;
};

}  // namespace jddr
