#include "base/text.h"
#include "support/catch.h"
#include "support/openj9/j9_stack.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

struct CodeCommandsDump {
  CodeCommandsDump() {
    thread = J9Stack(program)
                 .interpret(method, 2, {object})
                 .runCompiled(body, 8)
                 .resolve(0)
                 .giveToNewThread("worker");
    session = program.open();
  }

  std::string answer(const std::string& line) {
    const CommandResult result = runCommand(*session, line);
    CHECK(result.errors.empty());
    return result.out;
  }

  J9Program program;
  Address object = program.newObject();
  // ldc, nop, aload0, ifnull, return.
  J9Method method = program.addMethod({.name = "a/Demo.run(I)V",
                                       .temporaries = 1,
                                       .bytecodes = {18, 2, 0, 42, 198, u16(-2), 172},
                                       .lines = {{3}},
                                       .variables = {{{8}, "kept"}},
                                       .constants = {"\"secret\""}});
  J9Body body = program.compile({.method = method.ram, .maps = {{0, {-1, 3}}}});
  Address thread = 0;
  std::unique_ptr<Session> session;
};

}  // namespace

TEST_CASE_METHOD(CodeCommandsDump, "!threads and !stackslots show frames and slots", "[ddr]") {
  CHECK_THAT(answer("!threads search 77"), containing("tid 0x4d (77) // (worker)"));
  const std::string stack = answer("!stackslots " + hex(thread));
  CHECK_THAT(stack, containing("JIT resolve frame"));
  CHECK_THAT(stack, containing("a/Demo.run(I)V  [JIT, bci 3, line 3]"));
  CHECK_THAT(stack, containing("O-Slot: local 0 (kept)"));
  CHECK_THAT(stack, containing("!j9object 0x0000000010000010  java.lang.Object"));
}

TEST_CASE_METHOD(CodeCommandsDump, "a method is found however its name is typed", "[ddr]") {
  const std::string name = GENERATE("run", "r*", "a/Demo.run", "a.Demo.run(I)V", "Demo.*(I");
  CHECK_THAT(answer("!methodforname " + name), containing("--> a/Demo.run(I)V\nFound 1 method"));
  CHECK_THAT(answer("!methodforname a/Demo.run(J)V"), containing("Found 0 methods"));
}

TEST_CASE_METHOD(CodeCommandsDump, "bytecodes are listed with constants and maps", "[ddr]") {
  const std::string listing = answer("!bytecodes " + hex(method.ram) + ",maps");
  CHECK_THAT(listing, containing("0 ldc 2 \"secret\"    // locals [1] stack []"));
  CHECK_THAT(listing, containing("4 ifnull 2    // locals [1] stack [11]"));
  CHECK_THAT(answer("!dumpromclass name:a/Demo --redact"), containing("ldc 2 (redacted)"));
  CHECK_THAT(answer("!localmap " + hex(method.bytecodes + 7)), containing("--> 0 <-- local 0"));
}

TEST_CASE_METHOD(CodeCommandsDump, "compiled code is listed and found by a pc", "[ddr]") {
  CHECK_THAT(answer("info jitm"), containing(hex(body.start)));
  CHECK_THAT(answer("!jitmetadatafrompc " + hex(body.start + 8)),
             containing("a/Demo.run(I)V, bci 3, line 3"));
}

TEST_CASE_METHOD(CodeCommandsDump, "what is not there is refused with the way out", "[ddr]") {
  const auto [line, status, message] = GENERATE(table<std::string, int, std::string>(
      {{"!stack 0x1230", 2, "see !threads"},
       {"!threads sideways", 2, "stackslots"},
       {"!threads search", 2, "thread id"},
       {"!monitors object", 2, "object ADDRESS"},
       {"!dumprommethod", 2, "give one of"},
       {"!bytecodes 0x1230", 3, "see !methodforname"},
       {"!localmap 0x1230", 3, "no method's bytecodes"},
       {"!j9vtables 0x1230", 3, "see !classforname"},
       {"!jitmetadatafrompc 0x1230", 3, "no compiled method"}}));

  const CommandResult result = runCommand(*session, line);

  CHECK(result.status == status);
  CHECK_THAT(result.errors, containing(message));
}

}  // namespace jddr::test
