#include "shell/filters.h"

#include "shell/line.h"
#include "shell/output.h"
#include "support/catch.h"

namespace jddr::test {
namespace {

constexpr std::string_view kAnimals = "ant 1\nBee 22\ncat *\n\ndog -5\neel 4\n";

/// Hands the text over a byte at a time, as no filter may count on whole lines.
std::string piped(const std::string& filters, std::string_view text = kAnimals) {
  std::vector<Filter> made;
  for (const Words& words : parseLine("any | " + filters).filters)
    made.push_back(makeFilter(words));
  std::string passed;
  const Sink sink = filtered(std::move(made), [&](std::string_view part) {
    passed += part;
    return true;
  });
  for (const char each : text) sink({&each, 1});
  return passed;
}

}  // namespace

TEST_CASE("grep matches as jdmpview's does", "[shell]") {
  CHECK(piped("grep ee") == "Bee 22\neel 4\n");
  CHECK(piped("grep bee").empty());
  CHECK(piped("GREP -i bEE") == "Bee 22\n");
  CHECK(piped("grep a*1") == "ant 1\n");
  CHECK(piped("grep -F *") == "cat *\n");
  CHECK(piped("grep \"[ant | dog]\"") == "ant 1\ndog -5\n");
  CHECK(piped("grep -5") == "dog -5\n");
  CHECK(piped("grep -v e") == "ant 1\ncat *\n\ndog -5\n");
  CHECK(piped("grep- e") == piped("grep -v e"));
  CHECK(piped(R"(grep -r "^\w+ \d{2}$")") == "Bee 22\n");
  CHECK(piped(R"(grep -r " [\d*]$")") == "ant 1\ncat *\neel 4\n");
}

TEST_CASE("grep passes each line around its matches once", "[shell]") {
  CHECK(piped("grep -A 1 ant") == "ant 1\nBee 22\n");
  CHECK(piped("grep +1 ant") == "ant 1\nBee 22\n");
  CHECK(piped("grep -1 cat") == "Bee 22\ncat *\n");
  CHECK(piped("grep +-1 Bee") == "ant 1\nBee 22\ncat *\n");
  CHECK(piped("grep -C 9 e") == kAnimals);
  CHECK(piped("grep -b Bee") == "ant 1\nBee 22\ncat *\n\n");
  CHECK(piped("grep -b eel") == "dog -5\neel 4\n");
}

TEST_CASE("the other filters cut lines and columns, and chain", "[shell]") {
  CHECK(piped("head -2") == "ant 1\nBee 22\n");
  CHECK(piped("charsFrom -i B") == "Bee 22\n");
  CHECK(piped("charsFrom -e 'e '") == "22\n");
  CHECK(piped("charsTo -include t") == "ant\ncat\n");
  CHECK(piped("charsTo -keep t", "ant\nbee\n") == "an\nbee\n");
  CHECK(piped("tokens -1,1", "a b c\n\n") == "c a\n");
  CHECK(piped("tokens 2..", "a b c\nd\n") == "b c\n");
  CHECK(piped("grep e | tokens 2 | head -n 1") == "22\n");
}

TEST_CASE("a wrong filter is refused before the command runs", "[shell]") {
  CHECK_THROWS_WITH(piped("gerp x"), containing("did you mean 'grep'"));
  const std::string filter = GENERATE("grep", "grep a b", "grep -r (", "grep -F -r x",
                                      "grep -A x y", "head x", "tokens a", "charsTo");
  CHECK_THROWS_AS(piped(filter), UsageError);
}

}  // namespace jddr::test
