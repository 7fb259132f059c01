#include "jdk/executors.h"

#include <deque>
#include <unordered_set>

#include "jdk/collections.h"

namespace jddr {
namespace {

constexpr std::string_view kFutureTaskClass = "java.util.concurrent.FutureTask";
constexpr std::string_view kCompletableClass = "java.util.concurrent.CompletableFuture";
constexpr uint64_t kMaxQueuedTasks = 100'000;
constexpr size_t kMaxObjectsBehindTasks = 1'000'000;
constexpr int kMaxStepsFromTask = 4;

std::vector<Address> tasksIn(const ObjectReader& reader, const Object& queue) {
  std::vector<Address> tasks;
  if (const auto contents = readCollection(reader, queue, kMaxQueuedTasks)) {
    for (const Collection::Entry& entry : contents->entries) tasks.push_back(entry.value);
    return tasks;
  }
  for (const std::string_view name : {"items", "queue"})
    if (const auto array = reader.follow(queue, name); array && array->klass->isArray())
      for (const JavaValue& task : reader.elements(*array, 0, kMaxQueuedTasks))
        if (task.address() != 0) tasks.push_back(task.address());
  return tasks;
}

bool isBoundless(const ObjectReader& reader, const Object& queue) {
  const auto capacity = reader.field(queue, "capacity");
  if (!capacity) return reader.field(queue, "queue").has_value();  // A heap of tasks, which grows.
  return capacity->integer() == INT32_MAX && queue.klass->name.starts_with("java.");
}

/// The links by which finishing a task finishes what depends on it.
bool completes(const Class& holder, const Field& field) {
  if (holder.name.starts_with(kCompletableClass))
    return field.name == "dep" || field.name == "stack" || field.name == "next";
  return holder.name.ends_with("$QueueingFuture") && field.name == "task";
}

}  // namespace

std::optional<Object> poolOfWorker(const ObjectReader& reader, const Object& object) {
  constexpr JavaField kPoolOfWorker{{}, "this$0"};
  if (!object.klass->name.ends_with(".ThreadPoolExecutor$Worker")) return std::nullopt;
  return reader.follow(object, kPoolOfWorker);
}

ThreadPool readThreadPool(const ObjectReader& reader, const Object& pool) {
  constexpr JavaField kControl{{}, "ctl"}, kAtomicValue{{}, "value"}, kQueue{{}, "workQueue"};
  constexpr JavaField kCoreSize{{}, "corePoolSize"}, kMaximumSize{{}, "maximumPoolSize"};
  constexpr unsigned kWorkerCountBits = 29;
  const auto control = reader.follow(pool, kControl);
  const auto queue = reader.follow(pool, kQueue);
  if (!control || !queue) throw CorruptData(pool.address, "a thread pool lacks its parts");
  const uint64_t workers = lowBits(reader.get(*control, kAtomicValue).bits, kWorkerCountBits);
  const bool isFull = workers >= reader.get(pool, kMaximumSize).bits ||
                      (workers >= reader.get(pool, kCoreSize).bits && isBoundless(reader, *queue));
  return {workers, !isFull, tasksIn(reader, *queue)};
}

bool isTaskBlocker(const Class& klass) {
  return klass.extends(kFutureTaskClass) ||
         klass.name == "java.util.concurrent.CountDownLatch$Sync" ||
         klass.name == "java.util.concurrent.CompletableFuture$Signaller";
}

std::unordered_map<Address, bool> blockersBehind(const ObjectReader& reader,
                                                 const ThreadPool& pool) {
  // Steps that complete are free and go first, so an object is met by those if it can be.
  std::deque<std::pair<Address, int>> pending;
  for (const Address task : pool.queued) pending.emplace_back(task, 0);
  std::unordered_set<Address> seen{0};
  std::unordered_map<Address, bool> blockers;
  while (!pending.empty() && seen.size() < kMaxObjectsBehindTasks) {
    const auto [address, steps] = pending.front();
    pending.pop_front();
    if (!seen.insert(address).second) continue;
    const Class& klass = *reader.at(address).klass;
    if (isTaskBlocker(klass)) blockers.emplace(address, steps == 0);
    if (klass.isArray() || klass.extends("java.lang.Thread")) continue;
    for (const Field& field : reader.classes().fields(klass).instance) {
      if (field.type != JavaType::reference || field.hidden) continue;
      if (completes(klass, field)) {
        pending.emplace_front(reader.read(address, field).address(), steps);
      } else if (steps < kMaxStepsFromTask) {
        pending.emplace_back(reader.read(address, field).address(), steps + 1);
      }
    }
  }
  return blockers;
}

uint64_t parallelismOf(const ObjectReader& reader, Address carrier) {
  constexpr JavaField kScheduler{"java.util.concurrent.ForkJoinWorkerThread", "pool"};
  constexpr JavaField kParallelism{"java.util.concurrent.ForkJoinPool", "parallelism"};
  const auto scheduler = reader.follow(reader.at(carrier), kScheduler);
  return scheduler ? reader.get(*scheduler, kParallelism).bits : 0;
}

}  // namespace jddr
