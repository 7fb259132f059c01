#include <fmt/format.h>

#include <random>

#include "hotspot/stacks/hotspot_threads.h"
#include "support/catch.h"
#include "support/hotspot_stack_image.h"

namespace jddr::hotspot::execution {
namespace {

using test::HotSpotStackImage;
using Trace = std::vector<std::string>;

constexpr Target kAarch64{Architecture::aarch64, 8, std::endian::little};
constexpr Target kPpc64{Architecture::ppc64, 8, std::endian::little};

Target anyCpu() {
  return GENERATE(test::kLittle32, test::kLittle64, kAarch64, kPpc64, test::kBig64);
}

struct Walked {
  Trace trace;
  Diagnostics diagnostics;
};

Walked walk(const HotSpotStackImage& vm) {
  const auto opened = vm.open();
  const Runtime runtime(*opened->jvm);
  Walked walked;
  const Stack stack = walkThread(runtime, vm.thread(), walked.diagnostics);
  for (const Activation& each : stack.activations) {
    constexpr std::array kTypes = {"interpreted", "compiled", "inlined", "native"};
    walked.trace.push_back(fmt::format("{}@{} {}{}", each.method->name, each.scope.bci,
                                       kTypes[static_cast<size_t>(each.type)],
                                       stack.frames[each.frame].guessed ? "?" : ""));
  }
  return walked;
}

/// run() calls outer(), which is compiled with two methods inlined, and which calls top().
struct MixedStack {
  explicit MixedStack(Target target) : vm(target) {
    vm.pushEntry();
    run = vm.pushInterpreted({vm.addMethod("run"), 7});
    callSite = vm.addCompiledMethod(
        {{vm.addMethod("inner"), 3}, {vm.addMethod("middle"), 2}, {vm.addMethod("outer"), 1}});
    outer = vm.pushCompiled(callSite);
  }

  void parkInTop() {
    top = vm.pushInterpreted({vm.addMethod("top"), 9});
    vm.park();
  }

  HotSpotStackImage vm;
  Address callSite = 0;
  HotSpotStackImage::Return run, outer, top;
};

const Trace kMixedTrace = {"top@9 interpreted", "inner@3 inlined", "middle@2 inlined",
                           "outer@1 compiled", "run@7 interpreted"};

TEST_CASE("interpreted, compiled and inlined frames are walked on every CPU", "[hotspot][stacks]") {
  MixedStack stack(anyCpu());
  stack.parkInTop();

  const Walked walked = walk(stack.vm);

  CHECK(walked.trace == kMixedTrace);
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("a walk goes on past C++ code that called Java", "[hotspot][stacks]") {
  MixedStack stack(anyCpu());
  stack.vm.pushEntry();
  stack.parkInTop();

  CHECK(walk(stack.vm).trace == kMixedTrace);
}

TEST_CASE("a deoptimized frame is read at the pc that it had", "[hotspot][stacks]") {
  HotSpotStackImage vm(anyCpu());
  const Address callSite = vm.addCompiledMethod({{vm.addMethod("invalid"), 5}});
  vm.pushEntry();
  vm.pushCompiled(HotSpotStackImage::deoptimizationHandler(callSite), callSite);
  vm.park();

  SECTION("under each name of the handler's field") {
    vm.renameField("_deoptimize_offset", GENERATE("_deoptimize_offset", "_deopt_handler_offset",
                                                  "_deopt_handler_entry_offset"));
    CHECK(walk(vm).trace == Trace{"invalid@5 compiled"});
  }
  SECTION("and a VM that has none of them is refused") {
    vm.renameField("_deoptimize_offset", "_not_yet_known");
    CHECK_THROWS_WITH(walk(vm), Catch::Contains("_deopt_handler_offset"));
  }
}

TEST_CASE("a signed return address is read without its code", "[hotspot][stacks]") {
  MixedStack stack(kAarch64);
  stack.parkInTop();
  stack.vm.image.writeWord(stack.vm.returnAddressSlot(stack.outer),
                           stack.callSite | uint64_t{0x2a} << 48);

  CHECK(walk(stack.vm).trace == kMixedTrace);
}

TEST_CASE("a thread with no Java frames has an empty stack", "[hotspot][stacks]") {
  const Walked walked = walk(HotSpotStackImage(test::kLittle64));

  CHECK(walked.trace.empty());
  CHECK(walked.diagnostics.empty());
}

TEST_CASE("running compiled code is a guess, and its callers are exact", "[hotspot][stacks]") {
  MixedStack stack(anyCpu());
  stack.vm.run({.pc = stack.callSite - 8, .sp = stack.outer.sp});

  CHECK(walk(stack.vm).trace ==
        Trace{"inner@3 inlined?", "middle@2 inlined?", "outer@1 compiled?", "run@7 interpreted"});
}

TEST_CASE("a leaf routine is left by its return address", "[hotspot][stacks]") {
  const Target target = anyCpu();
  MixedStack stack(target);
  Registers registers{.pc = 0x5000, .sp = stack.outer.sp, .link = stack.callSite};
  if (target.architecture == Architecture::x86 || target.architecture == Architecture::x86_64) {
    stack.vm.image.writeWord(stack.vm.returnAddressSlot(stack.outer), stack.callSite);
    registers = {.pc = 0x5000, .sp = stack.outer.sp - 64};
  }
  stack.vm.run(registers);

  CHECK(walk(stack.vm).trace ==
        Trace{"inner@3 inlined?", "middle@2 inlined?", "outer@1 compiled?", "run@7 interpreted"});
}

TEST_CASE("a frame pointer that is still a caller's skips no frame", "[hotspot][stacks]") {
  const Target target = GENERATE(test::kLittle32, test::kLittle64);
  MixedStack stack(target);
  const Address returnSlot = stack.vm.returnAddressSlot(stack.outer);
  stack.vm.image.writeWord(returnSlot, stack.callSite);
  Registers registers{.pc = 0x5000, .sp = returnSlot - 64, .fp = stack.run.fp};
  SECTION("in C code that keeps none") {}
  SECTION("in the interpreter, before it has built its frame") { registers.pc = stack.run.pc; }
  SECTION("in C code that has only just saved that of a compiled frame") {
    registers = {.pc = 0x5000, .sp = returnSlot - target.pointerSize, .fp = stack.outer.fp};
    stack.vm.image.writeWord(registers.sp, registers.fp);
  }
  stack.vm.run(registers);

  CHECK(walk(stack.vm).trace ==
        Trace{"inner@3 inlined?", "middle@2 inlined?", "outer@1 compiled?", "run@7 interpreted"});
}

TEST_CASE("registers that lead to no frame are reported", "[hotspot][stacks]") {
  HotSpotStackImage vm(anyCpu());
  vm.run({.pc = 0x5000, .sp = HotSpotStackImage::kStack.start});

  const Walked walked = walk(vm);

  REQUIRE(walked.diagnostics.size() == 1);
  CHECK(walked.diagnostics[0].message ==
        "the stack of thread \"worker\" stops after 0 frames: it was running, and its registers "
        "lead to no frame");
}

TEST_CASE("a smashed return address costs only the frames past it", "[hotspot][stacks]") {
  MixedStack stack(anyCpu());
  stack.parkInTop();
  stack.vm.image.writeWord(stack.vm.returnAddressSlot(stack.run), 0x41414141);

  const Walked walked = walk(stack.vm);

  CHECK(walked.trace == Trace(kMixedTrace.begin(), kMixedTrace.end() - 1));
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK(walked.diagnostics[0].message ==
        "the stack of thread \"worker\" stops after 4 frames: return address 0x41414141 is not in "
        "Java code");
}

TEST_CASE("frame pointers that form a cycle end the walk", "[hotspot][stacks]") {
  HotSpotStackImage vm(test::kLittle64);
  vm.pushEntry();
  vm.pushInterpreted({vm.addMethod("outer"), 1});
  const auto top = vm.pushInterpreted({vm.addMethod("top"), 2});
  vm.park();
  vm.image.writeWord(top.fp, top.fp);

  const Walked walked = walk(vm);

  CHECK(walked.trace == Trace{"top@2 interpreted"});
  CHECK_FALSE(walked.diagnostics.complete());
}

TEST_CASE("scopes that form a cycle end the walk", "[hotspot][stacks]") {
  MixedStack stack(test::kLittle64);
  stack.parkInTop();
  stack.vm.image.write(HotSpotStackImage::innermostScope(stack.callSite), 1, 1);

  const Walked walked = walk(stack.vm);

  CHECK(walked.trace == Trace{"top@9 interpreted"});
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK(walked.diagnostics[0].message.ends_with("a compiled method's scopes form a cycle"));
}

TEST_CASE("a method whose bytecodes are none, or overrun it, is damaged", "[hotspot][stacks]") {
  HotSpotStackImage vm(test::kLittle64);
  vm.pushEntry();
  vm.pushInterpreted({vm.addMethod("top", GENERATE(0U, 0x9000U)), 0});
  vm.park();

  CHECK_FALSE(walk(vm).diagnostics.complete());
}

TEST_CASE("no damaged word shortens a stack in silence", "[hotspot][stacks]") {
  const Target target = anyCpu();
  MixedStack stack(target);
  stack.parkInTop();
  std::mt19937_64 random(1);
  for (Address slot = stack.top.sp; slot < stack.run.fp; slot += target.pointerSize) {
    for (const uint64_t value : {uint64_t{0}, slot, stack.callSite, uint64_t{random()}}) {
      HotSpotStackImage damaged = stack.vm;
      damaged.image.writeWord(slot, value);

      const Walked walked = walk(damaged);

      CAPTURE(slot, value, walked.trace);
      CHECK((walked.trace.size() == kMixedTrace.size() || !walked.diagnostics.complete()));
    }
  }
}

TEST_CASE("a frame's addresses wrap at the target's width", "[hotspot][stacks]") {
  const auto narrow = HotSpotStackImage(test::kLittle32).open();
  const auto wide = HotSpotStackImage(test::kLittle64).open();

  CHECK(Runtime(*narrow->jvm).slot(0xFFFF'FFFC, 2) == 4);
  CHECK(Runtime(*narrow->jvm).slot(0, -1) == 0xFFFF'FFFC);
  CHECK(Runtime(*narrow->jvm).past(0xFFFF'FFF0, 0x20) == 0x10);
  CHECK(Runtime(*wide->jvm).past(0xFFFF'FFF0, 0x20) == 0x1'0000'0010);
}

TEST_CASE("a walk says that it recognised the interpreter's frames", "[hotspot][stacks]") {
  MixedStack stack(test::kLittle64);
  stack.parkInTop();
  const auto opened = stack.vm.open();
  Diagnostics diagnostics;
  CHECK(opened->jvm->context().recognised().empty());

  walkThread(Runtime(*opened->jvm), stack.vm.thread(), diagnostics);

  CHECK_THAT(opened->jvm->context().recognised().at(0), test::containing("interpreter frames"));
}

TEST_CASE("a CPU whose frames are unknown is refused by name", "[hotspot][stacks]") {
  CHECK_THROWS_AS(frameLayoutOf({Architecture::riscv64}), Unanswerable);
}

TEST_CASE("a call of which a compiled method has no record is reported", "[hotspot][damage]") {
  HotSpotStackImage vm(test::kLittle64);
  vm.pushEntry();
  vm.pushCompiled(vm.addCompiledMethod({{vm.addMethod("inner"), 3}, {vm.addMethod("outer"), 1}}) +
                  4);
  vm.pushInterpreted({vm.addMethod("top"), 9});
  vm.park();

  const Walked walked = walk(vm);

  CHECK(walked.trace == Trace{"top@9 interpreted", "outer@-1 compiled?"});
  CHECK_FALSE(walked.diagnostics.complete());
}

}  // namespace
}  // namespace jddr::hotspot::execution
