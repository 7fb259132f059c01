#include "native/unwinder.h"
#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

constexpr AddressRange kSignalStack{0x7000, 0xC000};
constexpr Target kLittleAarch64{Architecture::aarch64, 8, std::endian::little};
constexpr Target kLittlePpc64{Architecture::ppc64, 8, std::endian::little};

/// Lays out `struct rt_sigframe` as each CPU's kernel does.
struct SignalledStack {
  explicit SignalledStack(Target target) : image(target) { image.map(kSignalStack); }

  void push(Address frame, int signal, Address faultAddress, Address pc, Address sp) {
    Address info = frame;
    switch (image.target().architecture) {
      case Architecture::x86_64:
        info = frame + 8 + 304;
        image.writeWord(frame + 48 + 15 * 8, sp);
        image.writeWord(frame + 48 + 16 * 8, pc);
        image.writeWord(frame + 48 + 18 * 8, 0x002B'0000'0000'0033);
        image.writeWord(frame + 48 + 23 * 8, info + 128 + 16);
        break;
      case Architecture::x86:
        info = frame + 16;
        image.writeWord(frame + 8, info);
        image.writeWord(frame + 12, info + 128);
        image.writeWord(info + 128 + 20 + 7 * 4, sp);
        image.writeWord(info + 128 + 20 + 14 * 4, pc);
        break;
      case Architecture::aarch64:
        image.writeWord(frame + 128 + 176 + 32 * 8, sp);
        image.writeWord(frame + 128 + 176 + 33 * 8, pc);
        image.write(frame + 128 + 176 + 288, 0x46508001, 4);
        image.write(frame + 128 + 176 + 292, 528, 4);
        break;
      case Architecture::ppc64:
        info = frame + 1024;
        image.writeWord(info - 16, info);
        image.writeWord(info - 8, frame);
        image.writeWord(frame + 168 + 56, frame + 168 + 64);
        image.writeWord(frame + 168 + 64 + 1 * 8, sp);
        image.writeWord(frame + 168 + 64 + 32 * 8, pc);
        break;
      default:
        info = frame + 168;
        image.writeWord(frame, sp);
        image.writeWord(info + 128 + 40 + 8, pc);
        image.writeWord(info + 128 + 40 + 16 + 15 * 8, sp);
    }
    image.write(info, static_cast<uint64_t>(signal), 4);
    image.write(info + 8, 1, 4);
    image.writeWord(info + (image.target().pointerSize == 8 ? 16 : 12), faultAddress);
  }

  std::vector<Fault> searchFrom(Address sp) const {
    return findSignalFrames(test::LoadedImage(image).memory, {77, Registers{.sp = sp}});
  }

  test::MemoryImage image;
};

TEST_CASE("a signal frame gives the signal and the interrupted registers", "[native]") {
  SignalledStack stack(
      GENERATE(test::kLittle64, test::kLittle32, kLittleAarch64, kLittlePpc64, test::kBig64));
  stack.push(0x8008, 11, 0x1230, 0x400100, 0x9000);

  const std::vector<Fault> faults = stack.searchFrom(0x7100);

  REQUIRE(faults.size() == 1);
  CHECK(faults[0].signal == "SIGSEGV");
  CHECK(faults[0].code == "SEGV_MAPERR");
  CHECK(faults[0].address == 0x1230);
  CHECK(faults[0].threadId == 77);
  CHECK(faults[0].registers->pc == 0x400100);
  CHECK(faults[0].registers->sp == 0x9000);
}

TEST_CASE("a signal inside a handler comes before the one that it was handling", "[native]") {
  SignalledStack stack(test::kLittle64);
  stack.push(0x8008, 8, 0x400200, 0x400200, 0x9000);
  stack.push(0xA008, 11, 0x1230, 0x400100, 0xB000);

  const std::vector<Fault> faults = stack.searchFrom(0x7100);

  REQUIRE(faults.size() == 2);
  CHECK(faults[0].signal == "SIGFPE");
  CHECK(faults[1].signal == "SIGSEGV");
}

TEST_CASE("what only resembles a signal frame is none", "[native]") {
  SignalledStack stack(test::kLittle64);
  stack.push(0x8008, 11, 0x1230, 0x400100, 0x9000);

  SECTION("it lies below the stack pointer") { CHECK(stack.searchFrom(0x8100).empty()); }
  SECTION("it is a copy, whose pointer leads to the original") {
    stack.image.writeWord(0x8008 + 48 + 23 * 8, 0xA1D0);
    CHECK(stack.searchFrom(0x7100).empty());
  }
  SECTION("the stack is not in the dump") { CHECK(stack.searchFrom(0x100).empty()); }
}

TEST_CASE("on s390x a repeated word that leads off the stack is no back chain", "[native]") {
  SignalledStack stack(test::kBig64);
  stack.push(0x8008, 11, 0x1230, 0x400100, 0x500000);

  CHECK(stack.searchFrom(0x7100).empty());
}

TEST_CASE("signal frames that lead to each other end the search", "[native]") {
  SignalledStack stack(test::kLittle64);
  stack.push(0x8008, 11, 0x1230, 0x400100, 0x7200);

  CHECK(stack.searchFrom(0x7100).size() == 1);
}

}  // namespace
}  // namespace jddr
