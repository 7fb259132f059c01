#include "report/writers.h"

#include <cmath>
#include <sstream>

#include "support/catch.h"

namespace jddr {
namespace {

Report reportOfNames(std::vector<std::string> names, size_t textRows = SIZE_MAX) {
  Table table = Table::of({"free_bytes", "name"}, std::move(names),
                          [](const std::string& name) -> Table::Row {
                            return {-1200, name};
                          });
  table.textRows = textRows;
  Report report;
  report.table("rows", std::move(table));
  return report;
}

}  // namespace

TEST_CASE("JSON has the common keys, and is whole where text is cut", "[report]") {
  const Report report = reportOfNames({"a", "b"}, 1);
  Diagnostics diagnostics;
  diagnostics.add(0x10, "lost");
  std::ostringstream json;
  std::ostringstream text;

  writeJson(json, report, diagnostics);
  writeText(text, report, false);

  CHECK(
      json.str() ==
      R"({"schema_version":1,"complete":false,"diagnostics":[{"message":"lost","address":"0x10"}],)"
      R"("rows":[{"free_bytes":-1200,"name":"a"},{"free_bytes":-1200,"name":"b"}]})"
      "\n");
  CHECK(text.str() ==
        "Free bytes  Name\n"
        "    -1,200  a\n"
        "(1 of 2 rows; --limit N shows more, --limit 0 all)\n");
}

TEST_CASE("text from a dump stays text in every format", "[report]") {
  std::ostringstream csv;
  writeCsv(csv, reportOfNames({"=1+1", "a,\"b\"\n"}));

  CHECK(csv.str() == "free_bytes,name\n-1200,'=1+1\n-1200,\"a,\"\"b\"\"\\n\"\n");
  CHECK(printable("\x1b[2J\xff\u00e9\xc2\x9b") == "\\u001b[2J\\xff\u00e9\\u009b");
  CHECK_THAT(toJson("</script>"), !test::containing("<"));
  CHECK(toJson("\xff") == "\"\\ufffd\"");
  CHECK(toJson(std::nan("")) == "\"NaN\"");
}

TEST_CASE("an answer with no table is refused as CSV", "[report]") {
  std::ostringstream csv;
  CHECK_THROWS_AS(writeCsv(csv, Report()), UsageError);
}

}  // namespace jddr
