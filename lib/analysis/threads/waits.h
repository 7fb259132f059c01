#pragma once

#include "analysis/threads/thread_set.h"

namespace jddr {

/// What a thread waits for, where it is known who must give that up.
enum class Awaited {
  monitor,
  synchronizer,
  readers,      ///< It wants a write lock.
  firstWriter,  ///< It wants a read lock, and is queued behind a writer.
  initialization,
  threadEnd,
  mutex,
};

struct Wait {
  const Thread* thread = nullptr;
  Awaited awaited = Awaited::monitor;
  Address lock = 0;
  std::vector<const Thread*> holders;  ///< It cannot go on until every one of them does.
  std::string endedHolder;             ///< The name of one that has ended.
};

/// At most one for each thread, in the set's order.
std::vector<Wait> findWaits(const ThreadSet& threads, Diagnostics& diagnostics);

/// "Bank.debit(Bank.java:12)": its innermost frame outside the JDK, or the C library.
std::string placeOf(const ThreadSet& threads, const Thread& thread, Diagnostics& diagnostics);

/// `"a" waits at Bank.debit(Bank.java:12) for the monitor <0x...> (a Bank), held by "b"`.
/// `holder` is null for the one that has ended.
std::string describeWait(const ThreadSet& threads, const Wait& wait, const Thread* holder,
                         Diagnostics& diagnostics);

}  // namespace jddr
