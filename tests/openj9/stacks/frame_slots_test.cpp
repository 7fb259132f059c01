#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {
namespace {

using References = std::multimap<std::string, Address>;

std::vector<References> referencesInPlanted(J9Program& program, J9Stack& stack) {
  stack.giveToNewThread("worker");
  const auto session = program.open();
  return referencesOf(session->jvm(), threadNamed(session->jvm(), "worker"));
}

}  // namespace

TEST_CASE("an interpreted frame's references are its live locals and operands", "[openj9][slots]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method native =
      program.addMethod({.name = "Demo.native(JLDemo;)V", .modifiers = 0x108, .arguments = 3});
  // aload1, iconst0, then at 2 the call, then aload1 and return.
  const J9Method method = program.addMethod({.name = "Demo.run()V",
                                             .modifiers = 0x28,
                                             .temporaries = 2,
                                             .bytecodes = {43, 3, 0, 43, 172}});
  const Address dead = program.newObject();
  const Address live = program.newObject();
  const Address locked = program.newObject();
  const Address operand = program.newObject();
  const Address argument = program.newObject();
  const Address jniLocal = program.newObject();
  J9Stack stack(program);
  stack.interpret(method, 2, {dead, live, locked})
      .push({operand, dead})
      .callNative(native, {dead, dead, argument}, {jniLocal});

  CHECK(referencesInPlanted(program, stack) ==
        std::vector<References>{{{"local 2", argument}, {"jni local", jniLocal}},
                                {{"local 1", live}, {"monitor", locked}, {"stack 0", operand}}});
}

TEST_CASE("a register is found where the nearest callee saved it", "[openj9][slots]") {
  const auto [machine, number, name] = GENERATE(table<J9Machine, unsigned, std::string>(
      {{kJitMachines[0], 9, "r9"}, {kJitMachines[2], 1, "ebx"}, {kJitMachines[3], 6, "r6"}}));
  J9Program program(machine);
  const Address method = program.addMethod({.name = "Demo.run()V"}).ram;
  const Address argument = program.newObject();
  const Address spilled = program.newObject();
  const Address outer = program.newObject();
  const Address inner = program.newObject();
  const J9MapSpec map{.registers = 1U << number};
  J9Stack stack(program);
  stack.runCompiled(program.compile({.method = method,
                                     .arguments = 1,
                                     .maps = {{.references = 0b101, .registers = 1U << number}}}),
                    8, {inner, spilled}, {argument});
  stack.runCompiled(program.compile({.method = method}), 8);
  stack.runCompiled(program.compile({.method = method, .maps = {map}, .savedRegister = number}), 8);
  program.writeWord(stack.base() - 5 * program.wordBytes(), outer);
  program.writeWord(stack.savedRegister(number), inner);

  CHECK(referencesInPlanted(program, stack.resolve(0)) ==
        std::vector<References>{
            {{name, inner}}, {}, {{"argument 0", argument}, {"spill", spilled}, {name, outer}}});
}

TEST_CASE("the arguments of a call that is being resolved are references", "[openj9][slots]") {
  J9Program program;
  const J9Method caller =
      program.addMethod({.name = "Demo.run()V", .constants = {"callee (DLDemo;IILDemo;)V"}});
  const Address receiver = program.newObject();
  const Address first = program.newObject();
  const Address last = program.newObject();
  const Address stale = program.newObject();
  J9Stack stack(program);
  stack.runCompiled(program.compile({.method = caller.ram}), 8).pop(7);
  References expected{{"outgoing argument", first}, {"outgoing argument", last}};
  SECTION("a static call has them all on the stack") {
    stack.push({stale, stale, stale, first, stale, stale, last})
        .resolve(J9Stack::kStaticResolve, {0}, {0, caller.constantPool, 2});
  }
  SECTION("a virtual call has the first four that are not floating in saved registers") {
    stack.push({stale, stale, stale, stale, stale, stale, last})
        .resolve(J9Stack::kVirtualResolve, {0, 0, receiver, first, stale, stale},
                 {program.makeWords({caller.constantPool, 2})});
    expected = {
        {"outgoing argument", receiver}, {"outgoing argument", first}, {"outgoing argument", last}};
  }

  CHECK(referencesInPlanted(program, stack) == std::vector<References>{expected});
}

TEST_CASE("an object in a compiled frame is no reference, but its fields are", "[openj9][slots]") {
  J9Program program;
  const Record box = program.addClass({.name = "Box",
                                       .fields = {{"content", "LBox;"}},
                                       .referenceOffsets = {8},
                                       .lockOffset = 4,
                                       .backfillOffset = 12});
  const Address content = program.newObject();
  const J9Body body = program.compile({.method = program.addMethod({.name = "Demo.run()V"}).ram,
                                       .maps = {{.references = 0b1000}},
                                       .stackObjects = 0b1});
  J9Stack stack(program);
  stack.runCompiled(body, 8, {box, content});
  program.writeWord(stack.base() - 8, stack.base() - 32);

  CHECK(referencesInPlanted(program, stack.resolve(0)) ==
        std::vector<References>{{{"field of a stack object", content}}});
}

TEST_CASE("a frame with no map guesses from what its words point to", "[openj9][slots]") {
  J9Program program;
  const Address object = program.newObject();
  const J9Body body = program.compile(
      {.method = program.addMethod({.name = "Demo.run()V"}).ram, .maps = {{.offset = 0x40}}});
  J9Stack(program).runCompiled(body, 8, {object, object + 8, 42}).resolve(0).giveToNewThread("t");
  const auto session = program.open();
  Diagnostics diagnostics;

  auto slots = session->jvm().threads().slots(threadNamed(session->jvm(), "t"), diagnostics).at(0);

  std::erase_if(slots, [](const FrameSlot& slot) { return !slot.isReference || slot.value == 0; });
  REQUIRE(slots.size() == 1);
  CHECK(slots[0].value == object);
  CHECK(slots[0].guessed);
}

}  // namespace jddr::test
