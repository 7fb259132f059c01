#pragma once

#include <unordered_map>

#include "jdk/object_reader.h"

// The JDK's thread pools, and Tomcat's copy of them. Damage throws CorruptData.
namespace jddr {

struct ThreadPool {
  uint64_t workers = 0;
  bool mayGrow = false;  ///< A later task may start another worker.
  std::vector<Address> queued;
};

/// The ThreadPoolExecutor that `object` is a worker of; nothing if it is no worker.
std::optional<Object> poolOfWorker(const ObjectReader& reader, const Object& object);
ThreadPool readThreadPool(const ObjectReader& reader, const Object& pool);

/// Whether a thread that is parked on such an object waits for a task's end.
bool isTaskBlocker(const Class& klass);

/// The blockers that the queued tasks lead to. The value is true where running the task is what
/// completes the blocker, and false where the task only has it at hand.
std::unordered_map<Address, bool> blockersBehind(const ObjectReader& reader,
                                                 const ThreadPool& pool);

/// How many carriers the scheduler of that jdk.internal.misc.CarrierThread keeps running.
uint64_t parallelismOf(const ObjectReader& reader, Address carrier);

}  // namespace jddr
