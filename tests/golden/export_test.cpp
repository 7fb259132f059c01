#include "golden/dumps/golden_dump.h"
#include "jvm/heap_walk.h"
#include "support/opened_file.h"

namespace jddr::test {

TEST_CASE("a dump and its export give the same answers", "[golden]") {
  const GoldenDump golden = shopDump(ShopFate::deadlocked);
  const bool isLiveOnly = GENERATE(false, true);
  const std::unique_ptr<Session> process = golden.open();
  const OpenedFile exported("");
  REQUIRE(runCommand(*process, "export --hprof " + exported.path + (isLiveOnly ? " --live" : ""))
              .status == 0);

  std::vector<std::string> lines{"histo --retained", "dominators", "leaks"};
  if (!isLiveOnly) lines.emplace_back("histo");
  Work work;
  forEachObject(process->jvm(), work,
                std::vector<bool>(process->jvm().classes().all().size(), true),
                [&](const HeapObject& each) {
                  if (!isLiveOnly) lines.push_back("path " + hex(each.address));
                  return true;
                });
  for (const std::string& line : lines)
    CHECK(exported.json(line) == nlohmann::json::parse(runCommand(*process, line + " --json").out));
}

}  // namespace jddr::test
