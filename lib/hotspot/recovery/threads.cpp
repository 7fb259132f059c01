#include <set>

#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/java_threads.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot::recovery {
namespace {

/// Each has a virtual table of the VM's, and leads to the id of a thread in the core's notes.
std::set<Address> findLiveThreads(const Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  const uint64_t osOffset = execution::JavaThreadPointer::_osthreadOffset(context);
  const uint64_t baseOffset = execution::JavaThreadPointer::_stack_baseOffset(context);
  const uint64_t idOffset = execution::OSThreadPointer::_thread_idOffset(context);
  std::set<uint64_t> ids;
  for (const NativeThread& each : rebuilder.memory.dump().threads) ids.insert(each.id);
  std::set<Address> threads;
  rebuilder.scan(rebuilder.library.range(), [&](Address object, uint64_t) {
    if (ids.contains(probeInt(rebuilder.memory, rebuilder.word(object + osOffset) + idOffset)) &&
        findByAddress(rebuilder.memory.dump().segments, rebuilder.word(object + baseOffset) - 1) !=
            nullptr)
      threads.insert(object);
  });
  return threads;
}

/// Until JDK 11 they are linked. The head is the one that leads to most, and to nothing else.
std::vector<Address> longestChain(const Rebuilder& rebuilder, const std::set<Address>& live,
                                  uint64_t nextOffset) {
  std::set<Address> heads = live;
  for (const Address thread : live) heads.erase(rebuilder.word(thread + nextOffset));
  std::vector<Address> longest;
  for (Address thread : heads) {
    std::vector<Address> chain;
    for (; live.contains(thread) && chain.size() <= live.size();
         thread = rebuilder.word(thread + nextOffset))
      chain.push_back(thread);
    if (thread == 0 && chain.size() > longest.size()) longest = std::move(chain);
  }
  return longest;
}

/// The VM makes a new array whenever a thread starts or ends, and a stale one is shorter or has a
/// thread that has ended.
std::vector<Address> longestArray(const Rebuilder& rebuilder, const std::set<Address>& live) {
  std::vector<Address> longest;
  Address covered = 0;
  rebuilder.scan({*live.begin(), *live.rbegin() + 1}, [&](Address first, uint64_t) {
    if (first == covered) {
      covered += 8;
      return;
    }
    std::vector<Address> run;
    Address slot = first;
    for (; live.contains(rebuilder.word(slot)) && run.size() <= live.size(); slot += 8)
      run.push_back(rebuilder.word(slot));
    if (!run.empty()) covered = first + 8;
    if (rebuilder.word(slot) == 0 && run.size() > longest.size() &&
        std::set(run.begin(), run.end()).size() == run.size())
      longest = std::move(run);
  });
  return longest;
}

}  // namespace

std::vector<Address> rebuildThreads(Rebuilder& rebuilder) {
  const Context& context = rebuilder.context;
  const std::set<Address> live = findLiveThreads(rebuilder);
  const auto first = JavaThreadPointer::firstEA(context);
  std::vector<Address> threads;
  if (!live.empty())
    threads =
        first ? longestChain(rebuilder, live, JavaThreadPointer::_nextOffset(context).value_or(0))
              : longestArray(rebuilder, live);
  // The other way: the list must have every thread that is plainly Java's.
  const Address table = rebuilder.virtualTableOf("JavaThread");
  const std::set<Address> listed(threads.begin(), threads.end());
  if (threads.empty() || std::ranges::any_of(live, [&](Address each) {
        return rebuilder.word(each) == table && !listed.contains(each);
      }))
    throw Unanswerable("the VM's list of threads is lost too");
  if (const auto count = JavaThreadPointer::countEA(context))
    rebuilder.set(count->address(), threads.size(), 4);
  if (first) {
    rebuilder.set(first->address(), threads.front());
    return threads;
  }
  std::vector<uint64_t> list(ThreadsListPointer::_threadsOffset(context) / 8 +
                             ThreadsListPointer::_lengthOffset(context) / 8 + 1);
  list[ThreadsListPointer::_threadsOffset(context) / 8] = rebuilder.keepWords(threads);
  list[ThreadsListPointer::_lengthOffset(context) / 8] =
      threads.size() << ThreadsListPointer::_lengthOffset(context) % 8 * 8;
  rebuilder.set(ThreadsListPointer::currentEA(context).address(), rebuilder.keepWords(list));
  return threads;
}

}  // namespace jddr::hotspot::recovery
