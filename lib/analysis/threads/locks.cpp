#include "analysis/threads/locks.h"

#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"

namespace jddr {

std::vector<Monitor> findLocks(const ThreadSet& threads, Diagnostics& diagnostics) {
  std::vector<Monitor> locks = threads.jvm().threads().monitors(diagnostics);
  if (threads.jvm().memory().dump().isLog()) return locks;  // It lists both kinds.
  std::ranges::move(findAwaitedSynchronizers(threads.jvm(), threads.all(), diagnostics),
                    std::back_inserter(locks));
  std::ranges::stable_sort(locks, {}, &Monitor::object);
  return locks;
}

void addUncontendedSynchronizers(const Jvm& jvm, Work& work, std::vector<Monitor>& locks) {
  std::unordered_set<Address> known;
  for (const Monitor& lock : locks)
    if (lock.kind == kSynchronizerKind) known.insert(lock.object);
  for (Monitor& lock : findHeldSynchronizers(jvm, work))
    if (!known.contains(lock.object)) locks.push_back(std::move(lock));
  std::ranges::stable_sort(locks, {}, &Monitor::object);
}

bool isUpgrade(const Wait& wait) {
  return wait.awaited == Awaited::readers && std::ranges::count(wait.holders, wait.thread) != 0;
}

// A search in depth, with a stack of its own: a cycle may have every thread in it.
std::vector<Deadlock> findCycles(const std::vector<Wait>& waits) {
  enum class Visit { none, onPath, done };
  std::unordered_map<const Thread*, size_t> indexOf;
  for (size_t index = 0; index < waits.size(); ++index)
    if (!isUpgrade(waits[index])) indexOf.emplace(waits[index].thread, index);
  std::vector<Visit> visits(waits.size());
  std::vector<size_t> holdersTried(waits.size());
  std::vector<Deadlock> cycles;
  for (size_t first = 0; first < waits.size(); ++first) {
    std::vector<size_t> path;
    if (visits[first] == Visit::none && !isUpgrade(waits[first])) path.push_back(first);
    while (!path.empty()) {
      const size_t last = path.back();
      visits[last] = holdersTried[last] < waits[last].holders.size() ? Visit::onPath : Visit::done;
      if (visits[last] == Visit::done) {
        path.pop_back();
        continue;
      }
      const auto next = indexOf.find(waits[last].holders[holdersTried[last]++]);
      if (next == indexOf.end() || visits[next->second] == Visit::done) continue;
      if (visits[next->second] == Visit::none) {
        path.push_back(next->second);
        continue;
      }
      // The threads before `next` wait on the cycle, but are not in it.
      const auto start = std::ranges::find(path, next->second);
      std::rotate(start, std::min_element(start, path.end()), path.end());
      Deadlock& cycle = cycles.emplace_back();
      for (const size_t each : std::span(start, path.end())) {
        const Wait& wait = waits[each];
        cycle.push_back({wait.thread, wait.lock, wait.awaited == Awaited::monitor, wait.awaited});
        visits[each] = Visit::done;
      }
      path.erase(start, path.end());
    }
  }
  return cycles;
}

std::vector<Deadlock> findDeadlocks(const ThreadSet& threads, Diagnostics& diagnostics) {
  return findCycles(findWaits(threads, diagnostics));
}

std::string describeCycle(const Deadlock& deadlock) {
  constexpr size_t kMaxNames = 6;
  std::string text;
  for (const DeadlockedThread& each :
       std::span(deadlock).first(std::min(deadlock.size(), kMaxNames)))
    text += fmt::format("\"{}\" -> ", labelOf(*each.thread));
  if (deadlock.size() > kMaxNames) text += withCommas(deadlock.size() - kMaxNames) + " more -> ";
  return text + fmt::format("\"{}\"", labelOf(*deadlock.front().thread));
}

}  // namespace jddr
