#include "native/unwinder.h"

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

constexpr Address kLibraryBase = 0x40'0000;
constexpr Address kGeneratedCode = 0x50'0000;
constexpr Address kUnwoundStack = 0x7000;

/// A process whose one library has no unwind tables or symbols at hand.
struct BareProcess {
  BareProcess() {
    for (const Address start : {kUnwoundStack, kLibraryBase, kGeneratedCode})
      image.map({start, start + 0x1000});
  }

  Address afterCall(Address address) {
    image.write(address - 5, 0xE8, 1);
    return address;
  }

  void pushFrame(Address fp, Address callerFp, Address returnAddress) {
    image.writeWord(fp, callerFp);
    image.writeWord(fp + 8, afterCall(returnAddress));
  }

  std::vector<NativeFrame> unwind(const Registers& registers) const {
    Dump dump = image.toDump();
    for (Segment& segment : dump.segments)
      segment.executable = segment.range.start != kUnwoundStack;
    dump.modules.push_back({{kLibraryBase, kLibraryBase + 0x1000}, "/absent/libbare.so"});
    const AddressSpace memory(dump);
    return Unwinder(memory).unwind(registers);
  }

  test::MemoryImage image{test::kLittle64};
};

std::vector<Address> pcsOf(const std::vector<NativeFrame>& frames) {
  std::vector<Address> pcs(frames.size());
  std::ranges::transform(frames, pcs.begin(), &NativeFrame::pc);
  return pcs;
}

TEST_CASE("without unwind tables the frame pointers are followed, as guesses", "[native]") {
  BareProcess process;
  process.pushFrame(0x7100, 0x7200, 0x40'0520);
  process.pushFrame(0x7200, 0x7300, 0x50'0040);
  process.pushFrame(0x7300, 0, 0x40'0620);

  const auto frames = process.unwind({.pc = 0x40'0410, .sp = 0x70F0, .fp = 0x7100});

  REQUIRE(pcsOf(frames) == std::vector<Address>{0x40'0410, 0x40'0520, 0x50'0040});
  CHECK_FALSE(frames[0].guessed);
  CHECK(frames[1].guessed);
  CHECK(frames[1].module == "libbare.so");
  CHECK(frames[1].moduleOffset == 0x520);
  CHECK(frames[2].module.empty());
  CHECK(frames[2].sp == 0x7210);
  CHECK(frames[2].fp == 0x7300);
}

TEST_CASE("a stack scan takes only addresses that follow a call", "[native]") {
  BareProcess process;
  process.image.writeWord(0x7100, 0x40'0800);  // A function pointer.
  process.image.writeWord(0x7108, 0x7800);
  process.image.writeWord(0x7110, process.afterCall(0x40'0520));

  CHECK(pcsOf(process.unwind({.pc = 0x40'0410, .sp = 0x7100})) ==
        std::vector<Address>{0x40'0410, 0x40'0520});
}

TEST_CASE("a call through a null pointer still shows its caller", "[native]") {
  BareProcess process;
  process.image.writeWord(0x7100, process.afterCall(0x40'0520));

  CHECK(pcsOf(process.unwind({.pc = 0, .sp = 0x7100})) == std::vector<Address>{0, 0x40'0520});
}

TEST_CASE("a frame pointer that points to itself ends the stack", "[native]") {
  BareProcess process;
  process.pushFrame(0x7100, 0x7100, 0x40'0520);

  CHECK(process.unwind({.pc = 0x40'0410, .sp = 0x7100, .fp = 0x7100}).size() == 2);
}

}  // namespace
}  // namespace jddr
