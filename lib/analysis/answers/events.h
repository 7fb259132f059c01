#pragma once

#include "analysis/answers/inquiry.h"

namespace jddr::answers {

struct NamedEvent : Event {
  std::string threadName;  ///< Empty if it has no thread; an address if that has ended.
};

struct Events {
  std::vector<NamedEvent> events;  ///< Oldest first.
};

/// From the logs with `partOfLog` in their names. A `limit` keeps the newest.
Events events(const Inquiry& inquiry, std::string_view partOfLog = {}, uint64_t limit = 0);

}  // namespace jddr::answers
