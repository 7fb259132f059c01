#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {
namespace {

using FrameLines = std::vector<std::string>;

FrameLines walkPlanted(J9Program& program, J9Stack& stack, Diagnostics& diagnostics) {
  stack.giveToNewThread("worker");
  const auto session = program.open();
  return describeFrames(session->jvm(), threadNamed(session->jvm(), "worker"), diagnostics);
}

FrameLines walkWhole(J9Program& program, J9Stack& stack) {
  Diagnostics diagnostics;
  FrameLines lines = walkPlanted(program, stack, diagnostics);
  for (const Diagnostic& each : diagnostics) lines.push_back(each.message);
  return lines;
}

J9Method addPlain(J9Program& program, const std::string& name, uint32_t modifiers = 0) {
  return program.addMethod({.name = "Demo." + name + "()V", .modifiers = 8 | modifiers});
}

}  // namespace

TEST_CASE("interpreted, native and call-in frames unwind", "[openj9][stacks]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method locked = program.addMethod(
      {.name = "Demo.locked(I)V", .modifiers = 0x28, .arguments = 1, .temporaries = 1});
  const J9Method lambda = program.addMethod({.name = "Lambda.run()V", .classModifiers = 0x8000});
  J9Stack stack(program);
  stack.interpret(addPlain(program, "main"), 3)
      .interpret(locked, 5, {1, 2, program.newObject()})
      .callNative(addPlain(program, "callBack", J9MethodSpec::kNative), {}, {program.newObject()})
      .callIn()
      .interpret(lambda, 0)
      .interpret(addPlain(program, "leaf"), 30);

  CHECK(walkWhole(program, stack) ==
        FrameLines{"Demo.leaf:130 interpreted", "Lambda.run:100 interpreted hidden",
                   "Demo.callBack:0 native", "Demo.locked:105 interpreted",
                   "Demo.main:103 interpreted"});
}

TEST_CASE("each level of inlining has its own caller's bytecode", "[openj9][stacks]") {
  J9Program program(GENERATE(from_range(kJitMachines)));
  const auto named = [&](const std::string& name) { return addPlain(program, name).ram.address(); };
  const J9Body body =
      program.compile({.method = named("outer"),
                       .maps = {{0, {-1, 1}}, {0x10, {3, 9}, false}, {0x20, {-1, 2}}},
                       .sites = {{named("first"), {-1, 4}},
                                 {named("second"), {0, 5}},
                                 {UINT64_MAX, {1, 6}},  // Unloaded.
                                 {named("third"), {2, 7}}},
                       .wideOffsets = GENERATE(false, true)});
  J9Stack stack(program);
  // The map that starts at the return address is the next instruction's.
  stack.interpret(addPlain(program, "main"), 3).runCompiled(body, 0x20).resolve(0);

  CHECK(walkWhole(program, stack) == FrameLines{"Demo.third:109 inlined", "Demo.second:106 inlined",
                                                "Demo.first:105 inlined", "Demo.outer:104 compiled",
                                                "Demo.main:103 interpreted"});
}

TEST_CASE("runs of compiled and interpreted frames alternate", "[openj9][stacks]") {
  J9Program program(GENERATE(from_range(kJitMachines)));
  const auto compiled = [&](const std::string& name, unsigned arguments) {
    return program.compile({.method = addPlain(program, name).ram, .arguments = arguments});
  };
  const J9Method native = addPlain(program, "native", J9MethodSpec::kNative);
  J9Stack stack(program);
  stack.interpret(addPlain(program, "main"), 3)
      .runCompiled(compiled("a", 1), 8, {}, {7})
      .runCompiled(compiled("b", 2), 8, {}, {7, 7})
      .interpret(addPlain(program, "c"), 4)
      .runCompiled(compiled("d", 0), 8)
      .callJniDirectly(native)
      .callIn()
      .interpret(addPlain(program, "e"), 5)
      .runCompiled(compiled("f", 0), 8)
      .callNative(native);

  CHECK(walkWhole(program, stack) ==
        FrameLines{"Demo.native:0 native", "Demo.f:100 compiled", "Demo.e:105 interpreted",
                   "Demo.native:0 native", "Demo.d:100 compiled", "Demo.c:104 interpreted",
                   "Demo.b:100 compiled", "Demo.a:100 compiled", "Demo.main:103 interpreted"});
}

TEST_CASE("the glue of a data resolve is stepped over on each CPU", "[openj9][stacks]") {
  const auto [machine, glueSlots] = GENERATE(table<J9Machine, size_t>(
      {{kJitMachines[0], 35}, {kJitMachines[2], 32}, {kJitMachines[3], 16}}));
  J9Program program(machine);
  J9Stack stack(program);
  stack.runCompiled(program.compile({.method = addPlain(program, "read").ram}), 8)
      .resolve(J9Stack::kDataResolve, J9Stack::Words(glueSlots));

  CHECK(walkWhole(program, stack) == FrameLines{"Demo.read:100 compiled"});
}

TEST_CASE("a 32-bit stack pointer wraps as the VM's did", "[openj9][stacks]") {
  J9Program program({kLittle32, false});
  J9Stack stack(program);
  stack.interpret(addPlain(program, "main"), 3)
      .runCompiled(program.compile({.method = addPlain(program, "callee").ram}), 8)
      .resolve(0);
  program.writeWord(stack.sp() + 8, 1 << 30);  // Its parmCount: 4 GiB of slots, which is none.

  CHECK(walkWhole(program, stack) ==
        FrameLines{"Demo.callee:100 compiled", "Demo.main:103 interpreted"});
}

TEST_CASE("a method whose stack must grow first has no frame yet", "[openj9][stacks]") {
  J9Program program;
  J9Stack stack(program);
  stack.interpret(addPlain(program, "main"), 3)
      .runCompiled(program.compile({.method = addPlain(program, "deep").ram}), 8)
      .pop(J9BodySpec::kFrameSlots)
      .resolve(J9Stack::kStackOverflow);

  CHECK(walkWhole(program, stack) ==
        FrameLines{"Demo.deep:100 compiled hidden", "Demo.main:103 interpreted"});
}

TEST_CASE("a return address that was replaced for decompilation is restored", "[openj9][stacks]") {
  J9Program program;
  const auto compiled = [&](const std::string& name) {
    return program.compile({.method = addPlain(program, name).ram, .maps = {{0, {-1, 6}}}});
  };
  J9Stack stack(program);
  const Address realPc = stack.runCompiled(compiled("stale"), 8).compiledPc();
  const Address returnSlot = stack.runCompiled(compiled("callee"), 8).base();
  program.writeWord(returnSlot, 0x2000'0900);
  stack.resolve(0).giveToNewThread("worker").set(
      "decompilationStack",
      program.make("J9JITDecompilationInfo", {{"pc", realPc}, {"pcAddress", returnSlot}}));
  const auto session = program.open();
  Diagnostics diagnostics;

  CHECK(describeFrames(session->jvm(), threadNamed(session->jvm(), "worker"), diagnostics) ==
        FrameLines{"Demo.callee:106 compiled", "Demo.stale:106 compiled"});
  CHECK(diagnostics.empty());
}

TEST_CASE("damage costs only the frames below it, and says so", "[openj9][stacks]") {
  J9Program program;
  const J9Method method = addPlain(program, "run");
  J9Stack stack(program);
  stack.interpret(method, 1);
  const Address base = stack.interpret(method, 2).base();
  stack.interpret(method, 3);
  std::string cause;
  SECTION("a saved pc of zero") {
    program.writeWord(base - 8, 0);
    cause = "the frames end before the stack does";
  }
  SECTION("a saved pc in no method") {
    program.writeWord(base - 8, 0x5a5a'5a5a);
    cause = "the pc 0x5a5a5a5a is not in Demo.run()V";
  }
  SECTION("a frame that is its own caller") {
    program.writeWord(base, base);
    cause = "a frame's slots overlap its header";
  }

  CHECK(walkWhole(program, stack) ==
        FrameLines{"Demo.run:103 interpreted", "Demo.run:102 interpreted",
                   "the stack of \"worker\" stops after 2 Java frames: " + cause});
}

TEST_CASE("a bad return address and a cycle of inlined calls are damage", "[openj9][stacks]") {
  J9Program program;
  const Address method = addPlain(program, "run").ram;
  const bool isCycle = GENERATE(false, true);
  J9Stack stack(program);
  stack.runCompiled(
      program.compile(
          {.method = method, .maps = {{0, {0, 1}}}, .sites = {{method, {isCycle ? 0 : -1, 2}}}}),
      8);
  program.writeWord(stack.base(), 0x1234);
  Diagnostics diagnostics;

  CHECK(walkPlanted(program, stack.resolve(0), diagnostics).size() == (isCycle ? 0 : 2));
  REQUIRE(diagnostics.size() == 1);
  CHECK_THAT(diagnostics[0].message, containing(isCycle ? "cycle" : "0x1234 is no return address"));
}

}  // namespace jddr::test
