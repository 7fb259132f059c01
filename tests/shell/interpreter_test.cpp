#include "shell/interpreter.h"

#include <fstream>
#include <sstream>

#include "shell/progress_display.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/fake_jvm.h"

namespace jddr::test {
namespace {

struct ScriptedShell {
  ExitStatus run(const Words& lines, const Settings& settings = {}, const Terminal& terminal = {}) {
    out.str("");
    errors.str("");
    return Interpreter(workspace, settings, out, errors, terminal).runLines(lines, false);
  }

  std::unique_ptr<Session> openAsFile() {
    vm.newString("text");
    Dump dump = vm.image.toDump();
    dump.path = folder.write("core", "the dump");
    return vm.open(std::move(dump));
  }

  std::string contentsOf(const std::string& name) const {
    std::ifstream in(folder.path() + "/" + name);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  TestFolder folder;
  FakeJvm vm;
  std::unique_ptr<Session> session = openAsFile();
  Workspace workspace{*session};
  std::ostringstream out;
  std::ostringstream errors;
};

}  // namespace

TEST_CASE("a script goes on after an error, and its worst status wins", "[shell]") {
  using enum ExitStatus;
  ScriptedShell shell;
  CHECK(shell.run({"nonsense", "hexdump 0", "print 2"}) == unanswerable);
  CHECK_THAT(shell.out.str(), containing("(2)"));
  CHECK(worseOf(partial, complete) == partial);
  CHECK(worseOf(partial, failed) == failed);
  CHECK(worseOf(usage, partial) == usage);
  CHECK(worseOf(interrupted, unanswerable) == interrupted);
}

TEST_CASE("quit ends a script", "[shell]") {
  ScriptedShell shell;
  CHECK(shell.run({"QUIT", "nonsense"}) == ExitStatus::complete);
}

TEST_CASE("with --json each command writes one line, even one that fails", "[shell]") {
  ScriptedShell shell;
  shell.run({"histo", "", "# note", "nonsense", "find 'open", "help"}, {.format = Format::json});
  CHECK(std::ranges::count(shell.out.str(), '\n') == 4);
  CHECK_THAT(shell.out.str(),
             containing(R"("complete":false,"diagnostics":[{"message":"there is no command)"));
}

TEST_CASE("an option on a line holds for that line only", "[shell]") {
  ScriptedShell shell;
  shell.run({"print 1 --json", "print 2"});
  CHECK_THAT(shell.out.str(), containing("}\n0x0000000000000002 (2)\n"));
}

TEST_CASE("> replaces a file and >> adds to it, but a failed command leaves it alone", "[shell]") {
  ScriptedShell shell;
  const std::string path = shell.folder.write("out", "old\n");
  shell.run({"print 1 > " + path, "print 2 | tokens 2 >> " + path, "hexdump 0 > " + path});
  CHECK(shell.contentsOf("out") == "0x0000000000000001 (1)\n(2)\n");
  CHECK(shell.out.str().empty());
}

TEST_CASE("nothing is ever written over the dump", "[shell]") {
  ScriptedShell shell;
  std::filesystem::create_symlink(shell.folder.path() + "/core", shell.folder.path() + "/link");
  const std::string path = shell.folder.path() + "/" + GENERATE("core", "link", "./core");
  CHECK(shell.run({"info > " + path}) == ExitStatus::usage);
  CHECK(shell.run({"info >> " + path}) == ExitStatus::usage);
  CHECK(shell.run({"set logging file " + path, "set logging on"}) == ExitStatus::usage);
  CHECK(shell.contentsOf("core") == "the dump");
}

TEST_CASE("an answer that cannot be written is an error", "[shell]") {
  ScriptedShell shell;
  CHECK(shell.run({"help > /dev/full"}) == ExitStatus::unanswerable);
  CHECK(shell.run({"help > " + shell.folder.path() + "/no/file"}) == ExitStatus::usage);
}

TEST_CASE("the log has the lines, their answers and their errors", "[shell]") {
  ScriptedShell shell;
  shell.run({"set logging file " + shell.folder.path() + "/log", "set logging on", "print 7",
             "hsito", "set logging off", "print 8"});
  const std::string log = shell.contentsOf("log");
  CHECK_THAT(log,
             containing("> print 7\n0x0000000000000007 (7)\n> hsito\njddr: there is no command"));
  CHECK_THAT(log, !containing("(8)"));
}

TEST_CASE("history lists lines and runs one again", "[shell]") {
  ScriptedShell shell;
  shell.run({"print 5", "print 6"});
  shell.run({"history 1", "history -r 0"});
  CHECK(shell.out.str() == "Number  Line\n     1  print 6\n> print 5\n0x0000000000000005 (5)\n");
  CHECK(shell.run({"history -r 99"}) == ExitStatus::usage);
}

TEST_CASE("a script runs another, but not without end", "[shell]") {
  ScriptedShell shell;
  CHECK(shell.run({"run " + shell.folder.write("once", "print 3\r\n")}) == ExitStatus::complete);
  CHECK_THAT(shell.out.str(), containing("(3)"));
  const std::string again = "run " + shell.folder.path() + "/again";
  shell.folder.write("again", again + "\n" + again + "\n" + again + "\n");
  CHECK(shell.run({again}) == ExitStatus::usage);
  CHECK_THAT(shell.errors.str(), containing("scripts run one another"));
}

TEST_CASE("a dump that cannot be opened leaves the last one open, until it is closed", "[shell]") {
  ScriptedShell shell;
  CHECK(shell.run({"open " + shell.folder.path() + "/none"}) == ExitStatus::unanswerable);
  CHECK(shell.run({"histo", "close"}) == ExitStatus::complete);
  CHECK(shell.run({"histo"}) == ExitStatus::unanswerable);
  CHECK_THAT(shell.errors.str(), containing("no dump is open"));
}

TEST_CASE("damage marks only the commands that use the dump, and --quiet hides only its text",
          "[shell]") {
  FakeJvm vm;
  Dump dump = vm.image.toDump();
  dump.damage.add("the file is cut short");
  const auto session = vm.open(std::move(dump));
  Workspace workspace(*session);
  std::ostringstream out;
  std::ostringstream errors;
  Interpreter interpreter(workspace, {}, out, errors);
  CHECK(interpreter.runLine("histo --quiet") == ExitStatus::partial);
  CHECK(interpreter.runLine("pwd") == ExitStatus::complete);
  CHECK(errors.str().empty());
  CHECK(interpreter.runLine("histo") == ExitStatus::partial);
  CHECK(errors.str() == "jddr: the file is cut short\n");
}

TEST_CASE("colour goes to the terminal, and not through a filter or into a file", "[shell]") {
  ScriptedShell shell;
  shell.run({"histo"}, {}, {.colour = true});
  CHECK_THAT(shell.out.str(), containing("\x1b[1m"));
  shell.run({"histo | grep Class", "histo > " + shell.folder.path() + "/out"}, {},
            {.colour = true});
  CHECK_THAT(shell.out.str() + shell.contentsOf("out"), !containing("\x1b"));
}

TEST_CASE("--verbose logs each step to standard error", "[shell]") {
  ScriptedShell shell;
  shell.run({"find text --verbose"});
  CHECK_THAT(shell.errors.str(), containing(" ms: Searching memory\n") && containing(" ms: done"));
}

TEST_CASE("the progress bar fits its line", "[shell]") {
  CHECK(formatProgress("Walking", 1, 10, 80) == "Walking [###                           ] 10%");
  CHECK_THAT(formatProgress("Walking", 11, 10, 80), containing("#] 100%"));
  CHECK(formatProgress("Walking", 5, 0, 80) == "Walking");
  CHECK(formatProgress("Walking", 1, 10, 12).size() == 11);
}

}  // namespace jddr::test
