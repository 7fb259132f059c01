#include "shell/command_table.h"

#include <set>

#include "base/text.h"
#include "commands/common_options.h"
#include "ddr/jdmpview/missing_commands.h"
#include "shell/line.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/run_command.h"

namespace jddr::test {

TEST_CASE("no two commands share a spelling", "[commands]") {
  std::set<std::string> seen;
  for (const std::string& spelling : commandSpellings()) {
    CAPTURE(spelling);
    CHECK(spelling == toLower(spelling));
    CHECK(seen.insert(spelling).second);
  }
}

TEST_CASE("each command's example is a right use of that command", "[commands]") {
  for (const CommandGroup& group : commandTable()) {
    for (const Command& command : group.commands) {
      CAPTURE(command.name, command.example);
      Words words = parseLine(command.example).command;
      extractOptions(answerOptions(), words);
      const CommandCall call = requireCall(words);
      CHECK(call.command == &command);
      CHECK_NOTHROW(call.parse());
    }
  }
}

TEST_CASE("no command has an option that the shell would take for its own", "[commands]") {
  std::set<std::string> taken = {"DUMP"};
  for (const auto* options : {&answerOptions(), &programOptions()})
    for (const Parameter& option : *options)
      for (const std::string& spelling : splitAt(',', option.name)) taken.insert(spelling);
  for (const CommandGroup& group : commandTable())
    for (const Command& command : group.commands)
      for (const Parameter& parameter : command.parameters)
        for (const std::string& spelling : splitAt(',', parameter.name)) {
          CAPTURE(command.name, spelling);
          CHECK_FALSE(taken.contains(spelling));
        }
}

TEST_CASE("a command that we lack says so, and names one that we have", "[commands]") {
  for (const MissingCommand& missing : missingCommands()) {
    CAPTURE(missing.name, missing.nearest);
    CHECK(commandNamed(missing.nearest) != nullptr);
    CHECK_THROWS_WITH(requireCall({std::string(missing.name)}),
                      containing("the nearest command is '" + std::string(missing.nearest) + "'"));
  }
}

TEST_CASE("a DDR command may be typed without its mark, unless one of ours has that name",
          "[commands]") {
  CHECK(requireCall({"FindVM"}).command == commandNamed("!findvm"));
  CHECK(requireCall({"whatis"}).command != commandNamed("!whatis"));
}

TEST_CASE("help explains a command however it is asked for", "[commands]") {
  FakeJvm vm;
  const auto session = vm.open();
  const std::string line = GENERATE("help !j9x", "!J9X help", "!j9x 0x10 --help", "? j9x");
  const CommandResult result = runCommand(*session, line);
  CHECK(result.status == 0);
  CHECK_THAT(result.out, containing("Example: !j9x "));
}

TEST_CASE("a slip in a command of two words is corrected", "[commands]") {
  CHECK_THROWS_WITH(requireCall({"set", "loging", "on"}),
                    containing("did you mean 'set logging'?"));
  CHECK_THROWS_WITH(requireCall({"info", "clas"}).parse(),
                    containing("did you mean 'info class'?"));
  CHECK_THROWS_WITH(requireCall({"zzzzzz"}), containing("'help' lists the commands"));
}

}  // namespace jddr::test
