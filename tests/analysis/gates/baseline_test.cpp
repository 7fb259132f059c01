#include "analysis/gates/baseline.h"

#include "support/catch.h"

namespace jddr {
namespace {

std::string savedHistogram(const std::string& bytes = "48", const std::string& more = "") {
  return "{" + more + R"("classes": [{"name": "Leaf", "instances": 3, "bytes": )" + bytes +
         "}],\r\n"
         R"("total": {"instances": 3, "bytes": 48}})"
         "\r\n\r\n";
}

std::string asPowerShellSavesIt(std::string_view ascii) {
  std::string text = "\xFF\xFE";
  for (const char each : ascii) text += {each, '\0'};
  return text;
}

TEST_CASE("a baseline reads the same however it was saved", "[gates]") {
  const std::string text = GENERATE(
      savedHistogram(), "\xEF\xBB\xBF" + savedHistogram(), asPowerShellSavesIt(savedHistogram()),
      savedHistogram("4.8e1"), savedHistogram("\"48\""), "// release 1.2\n" + savedHistogram());

  const Baseline baseline = parseBaseline(text, "base.json");

  REQUIRE(baseline.histogram.rows.size() == 1);
  CHECK(baseline.histogram.rows[0].name == "Leaf");
  CHECK(baseline.histogram.rows[0].tally == Tally{3, 48});
  CHECK(baseline.histogram.total == Tally{3, 48});
  CHECK(baseline.hasEveryClass);
}

TEST_CASE("a baseline whose rows were cut is known by its total", "[gates]") {
  CHECK_FALSE(parseBaseline(savedHistogram("16"), "base.json").hasEveryClass);
}

TEST_CASE("what is no whole histogram is refused, with the cause", "[gates]") {
  const auto refuses = [](const std::string& text, const std::string& cause) {
    CHECK_THROWS_AS(parseBaseline(text, "base.json"), UsageError);
    CHECK_THROWS_WITH(parseBaseline(text, "base.json"),
                      test::containing("base.json") && test::containing(cause));
  };

  refuses("", "histo DUMP --json");
  refuses("Instances  Bytes  Name\n", "line 1");
  refuses(savedHistogram().substr(0, 40), "line 1");
  refuses("[]", "no JSON object");
  refuses(R"({"threads": []})", "no list 'classes'");
  refuses(R"({"classes": [7]})", "no 'name'");
  refuses(R"({"classes": [{"name": "A", "instances_delta": 1}]})", "A has no 'instances'");
  refuses(R"({"classes": []})", "no 'total'");
  refuses(savedHistogram("-48"), "'bytes' of Leaf");
  refuses(savedHistogram("1.5"), "'bytes' of Leaf");
  refuses(savedHistogram("null"), "'bytes' of Leaf");
  refuses(savedHistogram("48", R"("complete": false,)"), "partial");
  refuses(savedHistogram("48", R"("filtered": true,)"), "--class");
  CHECK_THROWS_WITH(readBaseline("/absent/base.json"), test::containing("No such file"));
  CHECK_THROWS_WITH(readBaseline("/"), test::containing("Is a directory"));
}

}  // namespace
}  // namespace jddr
