#include "base/diagnostics.h"

#include <map>
#include <set>
#include <utility>

namespace jddr {

void Diagnostics::record(Diagnostic diagnostic) {
  complete_ = complete_ && !diagnostic.partial;
  if (entries_.size() == kMaxEntries) {
    ++unlisted_;
  } else if (std::ranges::find(entries_, diagnostic) == entries_.end()) {
    entries_.push_back(std::move(diagnostic));
  }
}

void Diagnostics::addDamage(std::string_view subject, const CorruptData& damage) {
  // A value that is out of range is found with no address at hand.
  record({damage.address() == 0 ? std::nullopt : std::optional(damage.address()),
          std::string(subject) + ": " + damage.what()});
}

void Diagnostics::foldByCause() {
  constexpr size_t kFew = 3;
  constexpr std::string_view kMark = "the memory at 0x";
  const auto causeOf = [&](const Diagnostic& each) {
    const size_t mark = each.partial ? each.message.rfind(kMark) : std::string::npos;
    const size_t start =
        mark == std::string::npos ? mark : each.message.find(' ', mark + kMark.size());
    return start == std::string::npos ? std::string() : each.message.substr(start);
  };
  std::map<std::string, size_t> counts;
  for (const Diagnostic& each : entries_) ++counts[causeOf(each)];
  std::set<std::string> given;
  std::map<std::string, size_t> indexByWarning;
  for (Diagnostic& each : std::exchange(entries_, {})) {
    if (const size_t colon = each.message.rfind(": ");
        !each.partial && colon != std::string::npos &&
        each.message.find(' ', colon + 2) == std::string::npos) {
      const auto [same, isNew] =
          indexByWarning.emplace(each.message.substr(0, colon), entries_.size());
      if (!isNew) {
        entries_[same->second].message += "," + each.message.substr(colon + 1);
        continue;
      }
    }
    const std::string cause = causeOf(each);
    const bool folds = !cause.empty() && counts[cause] > kFew;
    if (folds && !given.insert(cause).second) continue;
    if (folds)
      each.message += " (and " + std::to_string(counts[cause] - 1) + " more with this cause)";
    entries_.push_back(std::move(each));
  }
}

void Diagnostics::merge(const Diagnostics& other) {
  for (const Diagnostic& diagnostic : other) record(diagnostic);
  unlisted_ += other.unlisted_;
  complete_ = complete_ && other.complete_;
}

}  // namespace jddr
