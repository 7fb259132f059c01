#include "shell/line.h"

#include "support/catch.h"

namespace jddr::test {

TEST_CASE("blank lines and comments have no command", "[shell]") {
  const std::string text = GENERATE("", " \t\r", "# it's a note", "#note", "  //note", "\xC2\xA0");
  CHECK(parseLine(text).command.empty());
}

TEST_CASE("quotes group a word and hide operators", "[shell]") {
  CHECK(parseLine(R"(find "a | b" '> "c"' x"y z" "")").command ==
        Words{"find", "a | b", "> \"c\"", "xy z", ""});
  CHECK(parseLine(R"(find "\d \" C:\x")").command == Words{"find", R"(\d " C:\x)"});
}

TEST_CASE("an arrow or a comparison inside a word is no redirection", "[shell]") {
  const Line line = parseLine("objects vm->mainThread --where size>5");
  CHECK(line.command == Words{"objects", "vm->mainThread", "--where", "size>5"});
  CHECK_FALSE(line.redirection);
}

TEST_CASE("a pointer pasted with its note runs without the note", "[shell]") {
  CHECK(parseLine("!j9class 0x10 // it's java/lang/Object | x").command ==
        Words{"!j9class", "0x10"});
  CHECK(parseLine("histo\xC2\xA0--live # all").command == Words{"histo", "--live"});
  CHECK(parseLine("find http://host").command == Words{"find", "http://host"});
}

TEST_CASE("filters and a redirection follow the command", "[shell]") {
  const Line line = parseLine("threads|grep -i main | head >>'my file'");
  CHECK(line.command == Words{"threads"});
  CHECK(line.filters == std::vector<Words>{{"grep", "-i", "main"}, {"head"}});
  CHECK(line.redirection.value_or(Redirection()).path == "my file");
  CHECK(line.redirection.value_or(Redirection()).append);
}

TEST_CASE("a malformed line is a usage error", "[shell]") {
  const std::string text =
      GENERATE("find 'open", "| grep x", "info |", "info >", "info > a b", "info > a | grep x");
  CHECK_THROWS_AS(parseLine(text), UsageError);
}

}  // namespace jddr::test
