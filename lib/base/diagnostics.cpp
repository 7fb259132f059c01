#include "base/diagnostics.h"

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

void Diagnostics::merge(const Diagnostics& other) {
  for (const Diagnostic& diagnostic : other) record(diagnostic);
  unlisted_ += other.unlisted_;
  complete_ = complete_ && other.complete_;
}

}  // namespace jddr
