#include "report/excerpts.h"

#include <unordered_map>

#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kLongestFoldedTurn = 64;
constexpr size_t kFewestFoldedLines = 8;

/// How many times in a row the `turn` lines from `first` stand.
size_t countTurns(const std::vector<std::string_view>& lines, size_t first, size_t turn) {
  size_t end = first + turn;
  while (end < lines.size() && lines[end] == lines[end - turn]) ++end;
  return (end - first) / turn;
}

std::string patternOf(std::string_view message) {
  std::string pattern;
  bool isQuoted = false, inNumber = false;
  for (const char each : message) {
    const auto letter = static_cast<unsigned char>(each);
    isQuoted = isQuoted != (each == '"');
    inNumber =
        std::isdigit(letter) != 0 || (inNumber && (std::isalnum(letter) != 0 || each == ','));
    if (!isQuoted && !inNumber) pattern += each;
  }
  return pattern;
}

}  // namespace

std::string cutAt(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return std::string(text);
  size_t end = maxBytes;
  while ((static_cast<uint8_t>(text[end]) & 0xC0) == 0x80 && end > 0) --end;  // In a character.
  return std::string(text.substr(0, end)) + "...";
}

std::vector<std::string> foldedLinesOf(const Report& report, size_t maxLines) {
  std::vector<std::string_view> lines;
  for (const Report::Block& block : report.blocks()) {
    const auto* line = std::get_if<Report::Line>(&block);
    const size_t start = line == nullptr ? std::string::npos : line->text.find_first_not_of("\t ");
    if (start != std::string::npos) lines.push_back(std::string_view(line->text).substr(start));
  }
  std::vector<std::string> kept;
  for (size_t first = 0; first < lines.size();) {
    size_t turn = 1, turns = 1;
    for (size_t tried = 1; tried <= kLongestFoldedTurn && turns == 1; ++tried) {
      if (first + tried >= lines.size()) break;
      const size_t count = countTurns(lines, first, tried);
      if (count >= 3 && (count - 1) * tried >= kFewestFoldedLines)
        std::tie(turn, turns) = std::pair(tried, count);
    }
    for (size_t index = 0; index < turn; ++index) kept.emplace_back(lines[first + index]);
    if (turns > 1)
      kept.push_back(fmt::format("... a recursion: the {} above, {} times", countOf(turn, "line"),
                                 withCommas(turns)));
    first += turn * turns;
  }
  if (kept.size() <= maxLines) return kept;
  const auto head = static_cast<ptrdiff_t>(maxLines - maxLines / 4);
  const std::string note = fmt::format("... {} left out", countOf(kept.size() - maxLines, "line"));
  kept.insert(kept.erase(kept.begin() + head, kept.end() - static_cast<ptrdiff_t>(maxLines / 4)),
              note);
  return kept;
}

std::vector<CountedDiagnostic> foldedDiagnostics(const Diagnostics& diagnostics) {
  // A part that is lacking says why in its own place, and mostly for the same reason.
  constexpr std::string_view kLacking = "the report lacks '";
  std::vector<CountedDiagnostic> folded;
  std::unordered_map<std::string, size_t> indexes;
  for (Diagnostic each : diagnostics) {
    if (each.message.starts_with(kLacking)) each.message.erase(0, each.message.find("': ") + 3);
    const auto [index, isNew] = indexes.try_emplace(patternOf(each.message), folded.size());
    if (isNew) folded.push_back({each});
    CountedDiagnostic& first = folded[index->second];
    if (first.message != each.message || first.address != each.address) ++first.count;
    first.partial = first.partial || each.partial;
  }
  std::stable_partition(folded.begin(), folded.end(),
                        [](const Diagnostic& each) { return each.partial; });
  return folded;
}

}  // namespace jddr
