#include <random>
#include <set>

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_threads.h"

namespace jddr {
namespace {

using test::containing;
using Cycles = std::vector<std::vector<std::string>>;

/// Threads named "0", "1", and so on.
struct NumberedThreads : test::ThreadedJvm {
  explicit NumberedThreads(size_t count) {
    for (size_t index = 0; index < count; ++index) addThread(std::to_string(index));
  }

  Cycles cycles(const std::string& options = "") const {
    Cycles found;
    const nlohmann::json answer = json("deadlocks " + options);
    for (const auto& deadlock : answer["deadlocks"]) found.push_back(deadlock["threads"]);
    return found;
  }
};

TEST_CASE("a deadlock may run through monitors and synchronizers", "[locks]") {
  NumberedThreads fake(4);
  fake.blockOnMonitor(0, 2);  // It waits on the cycle, but is not in it.
  fake.blockOnMonitor(1, 2);
  fake.parkOnLock(2, 3);
  fake.blockOnMonitor(3, 1);

  CHECK(fake.cycles() == Cycles{{"1", "2", "3"}});
  CHECK(fake.run("deadlocks").status == 0);
  CHECK_THAT(fake.run("threads").out, containing("Found one Java-level deadlock:"));
}

TEST_CASE("waiting is no deadlock", "[locks]") {
  NumberedThreads fake(2);
  fake.blockOnMonitor(0, 1);

  SECTION("for a thread that runs") {}
  SECTION("for a thread in Object.wait()") {
    fake.wait(1, ThreadState::waiting, WaitKind::objectWait, fake.blockOnMonitor(1, 0));
  }
  SECTION("for a monitor that the thread has just won") { fake.blockOnMonitor(1, 1); }
  SECTION("for a thread that is parked on something with no owner") {
    fake.wait(1, ThreadState::waiting, WaitKind::parked, fake.newObject("java.lang.Object"));
  }
  CHECK(fake.cycles().empty());
  CHECK(fake.run("deadlocks").out == "Found no deadlock.\n");
}

TEST_CASE("a thread parked on a lock that it holds is deadlocked alone", "[locks]") {
  NumberedThreads fake(1);
  fake.parkOnLock(0, 0);

  CHECK(fake.cycles() == Cycles{{"0"}});
}

TEST_CASE("the deadlocked threads are those whose waits lead back to them", "[locks]") {
  constexpr size_t kCount = 12;
  std::mt19937 random(GENERATE(range(0U, 25U)));
  NumberedThreads fake(kCount + 1);
  std::vector<size_t> owners(kCount + 1, kCount);  // The last thread runs.
  for (size_t waiter = 0; waiter < kCount; ++waiter) {
    owners[waiter] = (waiter + 1 + random() % kCount) % (kCount + 1);
    random() % 2 == 0 ? fake.blockOnMonitor(waiter, owners[waiter])
                      : fake.parkOnLock(waiter, owners[waiter]);
  }
  std::set<std::string> expected;
  for (size_t first = 0; first < kCount; ++first)
    for (size_t step = 0, next = owners[first]; step < kCount; ++step, next = owners[next])
      if (next == first) expected.insert(std::to_string(first));

  std::multiset<std::string> found;
  for (const auto& cycle : fake.cycles()) found.insert(cycle.begin(), cycle.end());

  CHECK(found == std::multiset(expected.begin(), expected.end()));
}

TEST_CASE("a damaged park blocker costs only its own thread", "[locks]") {
  NumberedThreads fake(3);
  fake.parkOnLock(0, 1);
  fake.parkOnLock(1, 0);
  fake.wait(2, ThreadState::waiting, WaitKind::parked, 0xBAD0);

  CHECK(fake.cycles() == Cycles{{"0", "1"}});
  CHECK(fake.run("deadlocks").status == 4);
  CHECK_THAT(fake.run("deadlocks").errors, containing("what \"2\" is parked on"));
}

TEST_CASE("deadlocks says so when it leaves virtual threads out", "[locks]") {
  NumberedThreads fake(2);
  fake.defineClass("jdk.internal.misc.CarrierThread");
  fake.parkOnLock(0, 1);
  fake.parkOnLock(1, 0);
  fake.virtualThreads.push_back(fake.threads.back());
  fake.threads.pop_back();

  CHECK_THAT(fake.run("deadlocks").errors, containing("add --virtual"));
  CHECK(fake.cycles("--virtual") == Cycles{{"0", "1"}});
  CHECK(fake.run("check --no-deadlocks").status == 1);
}

TEST_CASE("a lock has its owner, even one that has ended, and its waiters", "[locks]") {
  NumberedThreads fake(3);
  fake.defineClass("AbstractQueuedSynchronizer$ConditionObject", {{"this$0"}});
  const Address sync = fake.parkOnLock(0, 2);
  const Address condition = fake.newObject("AbstractQueuedSynchronizer$ConditionObject");
  fake.set(condition, "this$0", sync);
  fake.wait(1, ThreadState::waiting, WaitKind::parked, condition);
  fake.threads.pop_back();

  const nlohmann::json locks = fake.json("locks")["locks"];

  REQUIRE(locks.size() == 1);
  CHECK(locks[0]["object"] == hex(sync));
  CHECK(locks[0]["class"] == fake.kSync);
  CHECK(locks[0]["owner"] == "2");
  CHECK(locks[0]["entries"] == 2);
  CHECK(locks[0]["waiters"] == nlohmann::json{"0", "1"});
  CHECK(locks[0]["waiting"] == nlohmann::json{"1"});
}

TEST_CASE("a held lock that nobody wants is found by a heap walk", "[locks]") {
  NumberedThreads fake(2);
  fake.parkOnLock(0, 1);
  fake.set(fake.newObject(fake.kSync), "exclusiveOwnerThread", fake.threads[0].object);
  fake.newObject(fake.kSync);

  CHECK(fake.json("locks")["locks"].size() == 1);
  CHECK(fake.json("locks --all")["locks"].size() == 2);
}

}  // namespace
}  // namespace jddr
