#include "openj9/openj9.h"
#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {
namespace {

/// main() has called outer(), compiled, which has called a compiled inner().
struct RunningProgram {
  RunningProgram() {
    stack.interpret(main, 3);
    thread = stack.giveToNewThread("busy").set("publicFlags", 0x20);
    stack.runCompiled(outer, 8).runCompiled(inner, 0x30);
  }

  std::vector<std::string> walk(const std::optional<Registers>& registers) {
    Dump dump = program.finish();
    dump.threads = {{77, registers}};
    Session session(std::move(dump), [](const auto& memory) { return openj9::findJvm(memory); });
    return describeFrames(session.jvm(), threadNamed(session.jvm(), "busy"), diagnostics);
  }

  J9Program program;
  J9Method main = program.addMethod({.name = "Demo.main()V"});
  J9Body outer = program.compile({.method = program.addMethod({.name = "Demo.outer()V"}).ram});
  J9Body inner = program.compile({.method = program.addMethod({.name = "Demo.inner()V"}).ram,
                                  .maps = {{0, {-1, 1}}, {0x20, {-1, 2}}}});
  J9Stack stack{program};
  Address thread = 0;
  Diagnostics diagnostics;
};

}  // namespace

TEST_CASE_METHOD(RunningProgram, "a thread in compiled code is walked from its registers",
                 "[openj9][stacks]") {
  Registers registers{.pc = inner.start + 0x20, .sp = stack.sp()};
  SECTION("in the body") {}
  SECTION("with the frame not built") { registers.sp = stack.base(); }
  SECTION("in glue code that it called") {
    registers = {.pc = 0x2000'0900, .sp = stack.push({inner.start + 0x25, 1, 2}).sp()};
  }
  SECTION("in a helper on the C stack, which that glue called") {
    program.at("J9VMThread", thread)
        .set({{"sp", stack.push({inner.start + 0x25, 1, 2}).sp()}, {"literals", 0}});
    registers = {.pc = 0x2000'0900, .sp = 0x7fff'0000};
  }

  CHECK(walk(registers) == std::vector<std::string>{"Demo.inner:102 compiled guessed",
                                                    "Demo.outer:100 compiled",
                                                    "Demo.main:103 interpreted"});
  CHECK(diagnostics.empty());
}

TEST_CASE_METHOD(RunningProgram, "an old return address to the interpreter is not believed",
                 "[openj9][stacks]") {
  // The frame is a slot short, so the place for a return address is in the caller's frame.
  const Address sp = stack.base() - 8;
  program.writeWord(sp, J9Program::kInterpreterReturnPc);

  CHECK(walk(Registers{.pc = inner.start + 4, .sp = sp}).size() == 3);
}

TEST_CASE_METHOD(RunningProgram, "the interpreter's pc is taken from a register",
                 "[openj9][stacks]") {
  CHECK(walk(Registers{.pc = 0x2000'0900, .sp = 0x7000, .all = {{"r12", main.bytecodes + 9}}}) ==
        std::vector<std::string>{"Demo.main:109 interpreted guessed"});
}

TEST_CASE("a running interpreter's frame is found on the C stack", "[openj9][stacks]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method leaf = program.addMethod({.name = "Demo.leaf()V"});
  J9Stack stack(program);
  stack.interpret(program.addMethod({.name = "Demo.main()V"}), 3);
  const Record thread = stack.giveToNewThread("busy").set("publicFlags", 0x20);
  const Address interpreter =
      program.makeWords({program.javaVm(), thread, stack.interpret(leaf, 7).base(), leaf.ram});
  const Record entry = program.make("J9VMEntryLocalStorage");
  REQUIRE(entry > interpreter);
  thread.set("entryLocalStorage", entry);
  const auto session = program.open();
  Diagnostics diagnostics;

  CHECK(describeFrames(session->jvm(), threadNamed(session->jvm(), "busy"), diagnostics) ==
        std::vector<std::string>{"Demo.leaf:0 interpreted guessed",
                                 "Demo.main:103 interpreted guessed"});
}

TEST_CASE_METHOD(RunningProgram, "with no registers a running thread's stack is a stated guess",
                 "[openj9][stacks]") {
  SECTION("from what the interpreter saved") {}
  SECTION("from its last call of compiled code") {
    program.at("J9VMThread", thread).set({{"pc", 5}, {"literals", 0}, {"sp", stack.sp()}});
  }

  CHECK(walk(std::nullopt) == std::vector<std::string>{"Demo.main:103 interpreted guessed"});
  REQUIRE(diagnostics.size() == 1);
  CHECK_THAT(diagnostics[0].message, containing("is a guess"));
}

TEST_CASE_METHOD(RunningProgram, "a thread in a JNI call is not running, whatever its flag says",
                 "[openj9][stacks]") {
  program.at("J9VMThread", thread).set("inNative", 1);

  CHECK(walk(std::nullopt) == std::vector<std::string>{"Demo.main:103 interpreted"});
}

}  // namespace jddr::test
