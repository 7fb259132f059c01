#pragma once

#include <map>
#include <string>
#include <vector>

#include "jvm/jvm.h"
#include "support/memory_image.h"

namespace jddr::test {

/// A made-up HotSpot with a code cache and one thread, but no classes and no heap. Every field of
/// its structures is a word. Push frames from the outermost, then open() it.
class HotSpotStackImage {
 public:
  struct Call {
    Address method = 0;
    uint8_t bci = 0;
  };
  /// Where a frame's callee returns to, with the registers that it restores.
  struct Return {
    Address pc = 0;
    Address sp = 0;
    Address fp = 0;
  };
  struct Opened {
    explicit Opened(const MemoryImage& image) : loaded(image) {}

    LoadedImage loaded;
    std::unique_ptr<Jvm> jvm;
  };

  static constexpr AddressRange kStack{0x7000'0000, 0x7000'2000};
  static constexpr uint64_t kThreadId = 77;

  explicit HotSpotStackImage(Target target);

  /// As in another release. Call it after the frames are made.
  void renameField(std::string_view field, std::string_view name);

  /// `codeBytes` is what it claims to have, if that is to be wrong.
  Address addMethod(std::string_view name, std::optional<uint64_t> codeBytes = {});
  /// Code of `calls.back()`, with the others inlined at one call site. Gives its return address.
  Address addCompiledMethod(const std::vector<Call>& calls);
  /// Where a frame of that compiled method returns to once it is deoptimized.
  static Address deoptimizationHandler(Address returnAddress) { return returnAddress + 16; }
  /// The scope record of that call site's innermost method.
  static Address innermostScope(Address returnAddress) { return returnAddress + 65; }

  Return pushEntry();
  Return pushInterpreted(Call call);
  /// The frame also keeps `originalPc`, as a deoptimized one does.
  Return pushCompiled(Address pc, Address originalPc = 0);
  /// The slot of the return address to the frame that `caller` describes.
  Address returnAddressSlot(const Return& caller) const;

  /// The thread has left Java code, and has recorded its last frame.
  void park();
  /// The thread is in Java code, and has only these.
  void run(const Registers& registers);

  Thread thread() const;
  std::unique_ptr<Opened> open() const;

  MemoryImage image;

 private:
  void describe(std::string_view line);
  Address create(std::string_view structure, uint64_t extraBytes = 0);
  Address addressOf(Address base, std::string_view structure, std::string_view field) const;
  void set(Address base, std::string_view structure, std::string_view field, uint64_t value);
  void setAnchor(Address anchor);
  void addCodeCache();
  Address addSymbol(std::string_view text);
  Address word(Address base, int64_t index) const;
  bool hasBackChain() const;
  Return push(Address pc, int64_t words);

  std::vector<Structure> structures_;
  std::map<Address, Address> cacheOf_;
  std::map<Address, Address> bytecodesOf_;
  Address segmentMap_ = 0;
  Address thread_ = 0;
  uint64_t blobs_ = 0;
  Return top_{0, kStack.end - 256, 0};
  std::optional<Registers> registers_;
};

}  // namespace jddr::test
