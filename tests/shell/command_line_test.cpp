#include "shell/command_line.h"

#include "support/catch.h"
#include "support/dump_files.h"

namespace jddr::test {
namespace {

Request requestOf(const Words& words) {
  Settings settings;
  return parseCommandLine(words, settings);
}

}  // namespace

TEST_CASE("one answer takes its dump after the command, and options anywhere", "[shell]") {
  Settings settings;
  const Request request = parseCommandLine(
      {"--JSON", "HISTO", "--limit", "3", "core", "--sysroot=/r", "--memory-limit", "1m"},
      settings);
  CHECK(request.command == commandNamed("histo"));
  CHECK(request.dumpPath == "core");
  CHECK(request.arguments.count("--limit") == 3U);
  CHECK(request.openOptions.sysroot == "/r");
  CHECK(settings.format == Format::json);
  CHECK(settings.memoryLimitBytes == 1U << 20);
}

TEST_CASE("jdmpview's spellings also give one answer", "[shell]") {
  CHECK(requestOf({"info", "class", "core"}).command == commandNamed("info class"));
  const Request structure = requestOf({"!j9class", "core", "0x10"});
  CHECK(structure.dumpPath == "core");
  CHECK(structure.arguments.text("--type") == "j9class");
  CHECK(structure.arguments.text("ADDRESS") == "0x10");
}

TEST_CASE("a dump alone reads standard input, and -c gives lines", "[shell]") {
  CHECK_FALSE(requestOf({"core"}).lines);
  CHECK(requestOf({"core", "-c", "info", "-c", "histo --json"}).lines ==
        Words{"info", "histo --json"});
  CHECK(requestOf({"core", "histo", "--limit", "3"}).lines == Words{"histo --limit 3"});
}

TEST_CASE("jdmpview's flags work in either letter case", "[shell]") {
  const TestFolder folder;
  const std::string script = folder.write("script", "info heap\n");
  const Request request =
      requestOf({"-J-Xmx8g", "-CORE", "core", "-notemp", "-cmdFile", script, "-outfile",
                 folder.path() + "/out", "info", "class", "-sort:size"});
  CHECK(request.dumpPath == "core");
  CHECK(request.lines == Words{"info class -sort:size", "info heap"});
  CHECK(request.transcript.path == folder.path() + "/out");
  CHECK(request.echo);
  CHECK(requestOf({"-zip", "a.zip"}).dumpPath == "a.zip");
  CHECK(requestOf({"-version"}).version);
}

TEST_CASE("an -outfile that exists needs -append or -overwrite", "[shell]") {
  const TestFolder folder;
  const std::string out = folder.write("out", "kept");
  CHECK_THROWS_WITH(requestOf({"-core", "c", "-outfile", out}), containing("exists"));
  CHECK_THROWS_AS(requestOf({"-core", "c", "-outfile", out, "-append", "-overwrite"}), UsageError);
  CHECK(requestOf({"-core", "c", "-outfile", out, "-overwrite"}).transcript.overwrite);
  CHECK_FALSE(requestOf({"-core", "c", "-outfile", out, "-append"}).transcript.overwrite);
}

TEST_CASE("a script may have a byte-order mark, CRLF or bare CR, or be UTF-16", "[shell]") {
  using namespace std::string_view_literals;
  const TestFolder folder;
  const std::string_view bytes =
      GENERATE("\xEF\xBB\xBFq\r\n?"sv, "\xFF\xFEq\0\r\0\n\0?\0"sv, "\xFE\xFF\0q\0\n\0?"sv,
               "q\r?\r"sv, "\xFF\xFEq\0\r\0?\0"sv);
  CHECK(requestOf({"-core", "c", "-cmdFile", folder.write("script", bytes)}).lines ==
        Words{"q", "?"});
}

TEST_CASE("a script that is missing, a folder or binary is refused", "[shell]") {
  const TestFolder folder;
  const auto run = [](const std::string& path) { requestOf({"-core", "c", "-cmdFile", path}); };
  CHECK_THROWS_WITH(run(folder.path() + "/none"), containing("No such file"));
  CHECK_THROWS_WITH(run(folder.path() + "/"), containing("a folder"));
  CHECK_THROWS_WITH(run(folder.write("core", {"\177ELF\0", 5})), containing("binary"));
}

TEST_CASE("help needs no dump", "[shell]") {
  const Words words =
      GENERATE(Words{"help", "histo"}, Words{"histo", "--help"}, Words{"-h", "histo"});
  const Request request = requestOf(words);
  CHECK(request.command == commandNamed("help"));
  CHECK(request.arguments.all("COMMAND") == Words{"histo"});
}

TEST_CASE("wrong usage says what was likely meant", "[shell]") {
  CHECK_THROWS_WITH(requestOf({}), containing("usage:"));
  CHECK_THROWS_WITH(requestOf({"histo"}), containing("DUMP is missing"));
  CHECK_THROWS_WITH(requestOf({"hsito", "core"}), containing("did you mean 'histo'?"));
  CHECK_THROWS_WITH(requestOf({"histo", "core", "--jsno"}), containing("did you mean '--json'?"));
  CHECK_THROWS_WITH(requestOf({"--jsno", "core"}), containing("did you mean '--json'?"));
  CHECK_THROWS_WITH(requestOf({"histo", "core", "more"}),
                    containing("'more' is one argument too many"));
  CHECK_THROWS_AS(requestOf({"histo", "core", "--jobs", "0"}), UsageError);
  CHECK_THROWS_AS(requestOf({"histo", "core", "--json", "--csv"}), UsageError);
}

}  // namespace jddr::test
