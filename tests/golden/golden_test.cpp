#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "golden/transcript.h"
#include "support/catch.h"

namespace jddr::test {
namespace {

const std::map<std::string, GoldenDump>& goldenDumps() {
  static const std::map<std::string, GoldenDump> kDumps = {
      {"shop", shopDump(ShopFate::deadlocked)},
      {"shop-crashed", shopDump(ShopFate::crashed)},
      {"shop-out-of-memory", shopDump(ShopFate::outOfMemory)},
      {"shop-cut-short", shopDump(ShopFate::cutShort)},
      {"openj9", openJ9Dump(false)},
      {"openj9-crashed", openJ9Dump(true)},
      {"openj9-gencon", genconDump()},
      {"hotspot-25", hotSpotDump(false)},
      {"hotspot-8", hotSpotDump(true)},
      {"process", processDump()}};
  return kDumps;
}

std::set<std::filesystem::path> transcriptPaths() {
  std::set<std::filesystem::path> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(JDDR_SOURCE_DIR "/testdata/golden"))
    if (entry.is_regular_file()) paths.insert(entry.path());
  return paths;
}

const GoldenDump& dumpOfTranscript(const std::filesystem::path& path) {
  return goldenDumps().at(path.parent_path().filename());
}

}  // namespace

TEST_CASE("each answer is the one in its transcript", "[golden]") {
  const bool refreshing = std::getenv("JDDR_REFRESH_GOLDENS") != nullptr;
  for (const std::filesystem::path& path : transcriptPaths()) {
    std::vector<GoldenCase> cases = readTranscript(path);
    for (GoldenCase& golden : cases) {
      const std::string answers = answersOf(golden, dumpOfTranscript(path));
      if (refreshing) golden.answers = answers;
      INFO(path.string() << ": $ " << golden.command);
      INFO("To see the change, run scripts/refresh-goldens and then git diff");
      // From the first line that differs, as a whole case may fill many screens.
      const auto same = std::ranges::mismatch(answers, golden.answers).in1 - answers.begin();
      const size_t from = answers.substr(0, static_cast<size_t>(same)).rfind('\n') + 1;
      const size_t shown = static_cast<size_t>(same) - from + 200;
      CHECK(answers.substr(from, shown) == golden.answers.substr(from, shown));
    }
    if (refreshing) writeTranscript(path, cases);
  }
}

TEST_CASE("every command gives a whole answer in some transcript", "[golden]") {
  const auto session = goldenDumps().at("process").open();
  const auto jsonOf = [&](const std::string& line) {
    return nlohmann::json::parse(runCommand(*session, line + " --json").out);
  };
  std::set<std::string> unanswered;
  const nlohmann::json table = jsonOf("help");
  for (const auto& command : table.at("commands"))
    unanswered.insert(command.at("name").get<std::string>());
  REQUIRE(unanswered.contains("histo"));

  for (const std::filesystem::path& path : transcriptPaths()) {
    for (const GoldenCase& golden : readTranscript(path)) {
      if (!golden.isAnswered()) continue;
      for (const std::string& line : golden.lines(dumpOfTranscript(path))) {
        CAPTURE(line);
        const nlohmann::json help =
            jsonOf(line.substr(0, std::min(line.find(" -"), line.find(" >"))) + " --help");
        unanswered.erase(help.at("commands").at(0).at("name").get<std::string>());
      }
    }
  }

  CAPTURE(unanswered);
  CHECK(unanswered.empty());
}

}  // namespace jddr::test
