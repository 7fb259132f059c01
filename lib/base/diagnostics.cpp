#include "base/diagnostics.h"

#include <algorithm>

namespace jddr {

void Diagnostics::record(Diagnostic diagnostic) {
  complete_ = complete_ && !diagnostic.partial;
  if (entries_.size() == kMaxEntries) {
    ++unlisted_;
  } else if (std::ranges::find(entries_, diagnostic) == entries_.end()) {
    entries_.push_back(std::move(diagnostic));
  }
}

void Diagnostics::merge(const Diagnostics& other) {
  for (const Diagnostic& diagnostic : other) record(diagnostic);
  unlisted_ += other.unlisted_;
  complete_ = complete_ && other.complete_;
}

}  // namespace jddr
