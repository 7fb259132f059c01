#include "analysis/answers/events.h"

#include <set>

#include "analysis/threads/thread_set.h"
#include "base/text.h"

namespace jddr::answers {

Events events(const Inquiry& inquiry, std::string_view partOfLog, uint64_t limit) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  const Jvm& jvm = inquiry.session.jvmOrLog("the events", diagnostics);
  const auto activity = jvm.activity(unwinderOf(inquiry));
  std::unordered_map<Address, std::string> names{{0, ""}};
  attemptPart(diagnostics, "the names of the threads", [&] {
    for (const Thread& thread : activity->ownThreads()) names.emplace(thread.address, thread.name);
    if (!jvm.info().starting)
      for (const Thread& thread : jvm.threads().all()) names.emplace(thread.address, thread.name);
  });

  Events answer;
  std::set<std::string> logs;
  for (Event& event : activity->events(diagnostics)) {
    logs.insert(event.log);
    if (!matchesWildcard("*" + toLower(partOfLog) + "*", toLower(event.log))) continue;
    const std::string& name =
        names.try_emplace(event.thread, "<" + hex(event.thread) + ">").first->second;
    answer.events.push_back({std::move(event), name});
  }
  if (answer.events.empty() && !logs.empty())
    diagnostics.warn(fmt::format("no log with events has '{}' in its name; these have some: {}",
                                 partOfLog, fmt::join(logs, ", ")));
  std::ranges::stable_sort(answer.events, {}, &Event::seconds);
  if (limit != 0 && limit < answer.events.size())
    answer.events.erase(answer.events.begin(), answer.events.end() - static_cast<ptrdiff_t>(limit));
  return answer;
}

}  // namespace jddr::answers
