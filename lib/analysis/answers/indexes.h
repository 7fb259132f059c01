#pragma once

#include "analysis/answers/inquiry.h"

namespace jddr::answers {

struct Indexes {
  enum class Action { written, listed, removed };

  Action action = Action::listed;
  std::string folder;
  std::vector<IndexFile> files;
};

/// Stores what is slow to compute of a dump, where later sessions with these options find it.
Indexes writeIndex(const std::string& dump, OpenOptions options, Work& work);

/// That dump's, or with an empty `dump` all.
Indexes listIndexes(const std::string& dump, const OpenOptions& options);
Indexes removeIndex(const std::string& dump, const OpenOptions& options);

}  // namespace jddr::answers
