#include "analysis/threads/wait_graph.h"

#include <map>
#include <set>
#include <unordered_set>

#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kMaxDrawnThreads = 8;

class WaitGraphMaker {
 public:
  WaitGraphMaker(const Hang& hang, const ThreadSet& threads, Diagnostics& diagnostics)
      : hang_(hang),
        threads_(threads),
        diagnostics_(diagnostics),
        members_(hang.threads.begin(), hang.threads.end()) {}

  WaitGraph make(const std::vector<Wait>& waits) {
    for (const Thread* thread : hang_.threads) partyOf(thread);
    addArrowsWithoutLocks();
    std::map<size_t, std::vector<const Wait*>> behind;
    for (const Wait& wait : waits) {
      const bool isMember = members_.contains(wait.thread);
      if (isMember && !wait.endedHolder.empty())
        addArrow(partyOf(wait.thread), otherParty(wait.endedHolder + ", ended"), awaitedIn(wait));
      for (const Thread* holder : wait.holders) {
        if (isMember) {
          const size_t from = partyOf(wait.thread), to = partyOf(holder);
          if (from != to || graph_.parties[from].thread != nullptr)
            addArrow(from, to, awaitedIn(wait));
        } else if (members_.contains(holder)) {
          behind[partyOf(holder)].push_back(&wait);
        }
      }
    }
    for (const auto& [holder, waiters] : behind) addBystanders(holder, waiters);
    return std::move(graph_);
  }

 private:
  /// Past the first few, one party stands for all.
  size_t partyOf(const Thread* thread) {
    if (const auto known = indexes_.find(thread); known != indexes_.end()) return known->second;
    if (indexes_.size() == kMaxDrawnThreads) {
      const size_t rest = std::max(members_.size(), kMaxDrawnThreads) - kMaxDrawnThreads;
      return otherParty(rest == 0 ? "other threads" : countOf(rest, "more thread"));
    }
    graph_.parties.push_back({thread, labelOf(*thread), placeOf(threads_, *thread, diagnostics_)});
    if (hasJavaState(*thread))
      graph_.parties.back().frames = threads_.jvm().threads().frames(*thread, diagnostics_);
    return indexes_[thread] = graph_.parties.size() - 1;
  }

  size_t otherParty(const std::string& label) {
    const auto [known, isNew] = others_.try_emplace(label, graph_.parties.size());
    if (isNew) graph_.parties.push_back({.label = label});
    return known->second;
  }

  void addArrow(size_t from, size_t to, std::string awaited = {}) {
    if (drawn_.emplace(from, to).second) graph_.arrows.push_back({from, to, std::move(awaited)});
  }

  void addArrowsWithoutLocks() {
    using enum Hang::Kind;
    if (hang_.kind == deadlock || hang_.kind == lockUpgrade || hang_.kind == deadOwner) return;
    const size_t hub = otherParty(hang_.kind == starvedPool ? "the pool's queued tasks"
                                  : hang_.kind == safepoint ? "the VM"
                                  : hang_.kind == gcLocker  ? "a collection"
                                                            : "other virtual threads");
    for (size_t index = 0; index < hang_.threads.size(); ++index) {
      const size_t party = partyOf(hang_.threads[index]);
      if (hang_.kind == pinnedCarriers) {
        addArrow(hub, party, "its carrier");
      } else if (index < hang_.awaitedByVm) {
        addArrow(hub, party);
      } else {
        addArrow(party, hub);
      }
    }
  }

  void addBystanders(size_t holder, const std::vector<const Wait*>& waiters) {
    const Wait& first = *waiters.front();
    size_t party = graph_.parties.size();
    if (waiters.size() == 1 && indexes_.size() < kMaxDrawnThreads) {
      party = partyOf(first.thread);
    } else {
      graph_.parties.push_back({.label = countOf(waiters.size(), "other thread")});
    }
    const bool wantOne =
        std::ranges::all_of(waiters, [&](const Wait* each) { return each->lock == first.lock; });
    addArrow(party, holder, wantOne ? awaitedIn(first) : "");
  }

  std::string awaitedIn(const Wait& wait) const {
    const auto lock = [&](const std::string& kind) {
      return kind + " " + classNameAt(threads_.jvm(), wait.lock, diagnostics_);
    };
    switch (wait.awaited) {
      case Awaited::monitor: return lock("monitor");
      case Awaited::synchronizer: return lock("lock");
      case Awaited::readers: return "write lock";
      case Awaited::firstWriter: return "read lock";
      case Awaited::initialization: return "initialization of " + wait.thread->awaitedClass;
      case Awaited::threadEnd: return "join";
      case Awaited::mutex: break;
    }
    return "pthread mutex";
  }

  const Hang& hang_;
  const ThreadSet& threads_;
  Diagnostics& diagnostics_;
  std::unordered_set<const Thread*> members_;
  std::map<const Thread*, size_t> indexes_;
  std::map<std::string, size_t> others_;
  std::set<std::pair<size_t, size_t>> drawn_;
  WaitGraph graph_;
};

}  // namespace

WaitGraph waitGraphOf(const Hang& hang, const ThreadSet& threads, const std::vector<Wait>& waits,
                      Diagnostics& diagnostics) {
  return WaitGraphMaker(hang, threads, diagnostics).make(waits);
}

}  // namespace jddr
