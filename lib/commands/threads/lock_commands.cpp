#include <fmt/format.h>

#include "base/text.h"
#include "commands/threads/stack_views.h"
#include "commands/threads/thread_commands.h"

namespace jddr {
namespace {

ThreadSet threadsForLocks(const Invocation& invocation) {
  const bool withVirtual = invocation.arguments.has(kVirtualOption.name);
  if (!withVirtual && usesVirtualThreads(invocation.jvm()))
    invocation.work.diagnostics.warn(
        "the program also uses virtual threads, which were not examined; add --virtual");
  return {invocation.jvm(), withVirtual, invocation.work};
}

void writeLock(const StackWriter& writer, const ThreadSet& threads, const Monitor& lock) {
  Report& report = writer.report;
  report.line(fmt::format("{}, {}", writer.describeLock(lock.object), lock.kind), Style::heading);
  if (lock.owner != 0) {
    report.line(fmt::format("  held by \"{}\"{}", threads.nameOf(lock.owner),
                            lock.entries > 1 ? fmt::format(", {} times", lock.entries) : ""));
  }
  for (const Address thread : lock.blocked)
    report.line(fmt::format("  wanted by \"{}\"", threads.nameOf(thread)));
  for (const Address thread : lock.waiting)
    report.line(fmt::format("  waited on by \"{}\"", threads.nameOf(thread)));
  report.line();
}

Value lockValue(const ThreadSet& threads, const Monitor& lock, Diagnostics& diagnostics) {
  const auto names = [&](const std::vector<Address>& objects) {
    return Value::listOf(objects, [&](Address object) { return threads.nameOf(object); });
  };
  std::vector<Address> waiters = lock.blocked;
  waiters.insert(waiters.end(), lock.waiting.begin(), lock.waiting.end());
  return Value::Record{
      {"object", Value::Hex{lock.object}},
      {"class", Value::textOrNull(classNameAt(threads.jvm(), lock.object, diagnostics))},
      {"owner", lock.owner == 0 ? Value() : Value(threads.nameOf(lock.owner))},
      {"waiters", names(waiters)},
      {"kind", lock.kind},
      {"entries", lock.entries},
      {"blocked", names(lock.blocked)},
      {"waiting", names(lock.waiting)}};
}

void runLocks(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.work.diagnostics;
  const uint64_t limit = invocation.arguments.count(kLimitOption.name).value_or(0);
  const ThreadSet threads = threadsForLocks(invocation);
  std::vector<Monitor> locks = findLocks(threads, diagnostics);
  if (invocation.arguments.has("--all"))
    addUncontendedSynchronizers(threads.jvm(), invocation.work, locks);
  std::ranges::stable_sort(locks, std::greater(), [](const Monitor& lock) {
    return std::pair(lock.owner != 0, lock.blocked.size());
  });
  const std::string total = countOf(locks.size(), "lock");
  if (limit != 0 && limit < locks.size()) locks.resize(limit);

  invocation.report.set("locks", Value::listOf(locks, [&](const Monitor& lock) {
                          return lockValue(threads, lock, diagnostics);
                        }));
  const StackWriter writer{threads.jvm(), invocation.report, diagnostics};
  for (const Monitor& lock : locks) writeLock(writer, threads, lock);
  invocation.report.line(total + " held or waited for.");
}

void runDeadlocks(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.work.diagnostics;
  Report& report = invocation.report;
  const ThreadSet threads = threadsForLocks(invocation);
  const std::vector<Deadlock> deadlocks = findDeadlocks(threads, diagnostics);
  report.set("deadlocks", deadlocksValue(threads, deadlocks, diagnostics));

  const StackWriter writer{threads.jvm(), report, diagnostics};
  for (const Deadlock& deadlock : deadlocks) {
    writer.deadlock(deadlock);
    for (const DeadlockedThread& each : deadlock) {
      writer.heading(*each.thread);
      writer.frames(visibleFrames(threads.jvm().threads().frames(*each.thread, diagnostics)),
                    each.thread);
      report.line();
    }
  }
  report.line(deadlocks.empty() ? "Found no deadlock."
                                : "Found " + countOf(deadlocks.size(), "deadlock") + ".");
}

}  // namespace

Command locksCommand() {
  return {"locks",
          "Monitors and java.util.concurrent locks, with their owners and waiters",
          {{"--all", "", "Walk the heap for java.util.concurrent locks that nobody waits for"},
           kVirtualOption,
           kLimitOption},
          "locks",
          runLocks};
}

Command deadlocksCommand() {
  return {"deadlocks",
          "Cycles of threads that wait for each other's locks",
          {kVirtualOption},
          "deadlocks",
          runDeadlocks};
}

}  // namespace jddr
