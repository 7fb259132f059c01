#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>

#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kMaxSuggestions = 3;
constexpr unsigned kMaxEdits = 2;
constexpr size_t kShortestPrefix = 3;

// Slips of the finger rank before longer names that begin with what was typed.
std::optional<size_t> rankOfSuggestion(const std::string& typed, const std::string& candidate) {
  const unsigned edits = llvm::StringRef(typed).edit_distance(candidate, true, kMaxEdits);
  if (edits <= kMaxEdits && edits * 2 <= typed.size()) return edits;
  if (typed.size() >= kShortestPrefix && candidate.starts_with(typed)) return candidate.size();
  return std::nullopt;
}

}  // namespace

std::string didYouMean(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string lowered = toLower(typed);
  std::map<size_t, std::set<std::string>> byRank;
  for (const std::string& candidate : candidates)
    if (const auto rank = rankOfSuggestion(lowered, toLower(candidate)))
      byRank[*rank].insert(candidate);
  if (byRank.empty()) return {};
  std::vector<std::string> nearest(byRank.begin()->second.begin(), byRank.begin()->second.end());
  nearest.resize(std::min(nearest.size(), kMaxSuggestions));
  return fmt::format("; did you mean '{}'?", fmt::join(nearest, "' or '"));
}

}  // namespace jddr
