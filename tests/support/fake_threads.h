#pragma once

#include <nlohmann/json.hpp>

#include "support/fake_jvm.h"
#include "support/run_command.h"

namespace jddr::test {

/// A FakeJvm with threads and locks. Threads are named by their index in `threads`.
class ThreadedJvm : public FakeJvm {
 public:
  ThreadedJvm() {
    defineClass("java.lang.Thread", {{"name"}});
    defineClass("java.util.concurrent.locks.AbstractOwnableSynchronizer",
                {{"exclusiveOwnerThread"}});
    defineClass(kSync, {{"state", "I"}}, "java.util.concurrent.locks.AbstractOwnableSynchronizer");
  }

  static Frame frameAt(const std::string& className, const std::string& method, int line) {
    return {.className = className,
            .method = method,
            .descriptor = "()V",
            .file = className + ".java",
            .line = line,
            .bci = 3};
  }

  size_t addThread(const std::string& name, std::vector<Frame> stack = {}) {
    const size_t index = threads.size();
    threads.push_back({.name = name,
                       .javaId = static_cast<int64_t>(index + 1),
                       .nativeId = 100 + index,
                       .priority = 5,
                       .address = 0x9000'0000 + 0x100 * index,
                       .object = newObject("java.lang.Thread")});
    set(threads.back().object, "name", newString(name));
    frames[threads.back().address] = std::move(stack);
    return index;
  }

  /// Returns the monitor's object.
  Address blockOnMonitor(size_t waiter, size_t owner) {
    const Address object = newObject("java.lang.Object");
    monitors.push_back({object, "inflated", threads[owner].object, 1, {threads[waiter].object}});
    return wait(waiter, ThreadState::blocked, WaitKind::monitorEnter, object);
  }

  /// Returns the ReentrantLock's synchronizer.
  Address parkOnLock(size_t waiter, size_t owner) {
    const Address sync = newObject(kSync);
    set(sync, "exclusiveOwnerThread", threads[owner].object);
    set(sync, "state", 2);
    return wait(waiter, ThreadState::waiting, WaitKind::parked, sync);
  }

  Address wait(size_t waiter, ThreadState state, WaitKind kind, Address object) {
    threads[waiter].state = state;
    threads[waiter].waitKind = kind;
    return threads[waiter].waitObject = object;
  }

  CommandResult run(const std::string& line) const { return runCommand(*open(), line); }
  nlohmann::json json(const std::string& line) const {
    return nlohmann::json::parse(run(line + " --json").out);
  }

  static constexpr const char* kSync = "java.util.concurrent.locks.ReentrantLock$Sync";
};

}  // namespace jddr::test
