#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {

TEST_CASE("a thread's flags give its state and what it waits for", "[openj9][threads]") {
  using enum ThreadState;
  const auto [flags, osFlags, state, kind] =
      GENERATE(table<uint64_t, uint64_t, ThreadState, WaitKind>(
          {{0, 0, runnable, WaitKind::none},
           {0x200, 0, blocked, WaitKind::monitorEnter},
           {0x100, 0, waiting, WaitKind::objectWait},
           {0x80100, 0, timedWaiting, WaitKind::objectWait},
           {0x80100, 1, blocked, WaitKind::monitorEnter},  // Notified.
           {0x20000, 0, waiting, WaitKind::parked},
           {0x400, 0, timedWaiting, WaitKind::sleeping}}));
  J9Program program;
  const Address blocker = program.newObject();
  J9Stack(program).giveToNewThread("worker").set(
      {{"publicFlags", flags},
       {"blockingEnterObject", blocker},
       {"osThread", program.make("J9Thread", {{"tid", 4242}, {"flags", osFlags}})}});
  const auto session = program.open();

  const Thread& thread = threadNamed(session->jvm(), "worker");

  CHECK(thread.nativeId == 4242);
  CHECK(thread.state == state);
  CHECK(thread.waitKind == kind);
  CHECK(thread.waitObject == (kind == WaitKind::none || kind == WaitKind::sleeping ? 0 : blocker));
}

TEST_CASE("a mounted virtual thread and its carrier have swapped stacks", "[openj9][threads]") {
  J9Program program;
  const Record continuationClass =
      program.addClass({.name = "jdk/internal/vm/Continuation",
                        .fields = {{"vmRef", "J"}, {"vthread", "Ljava/lang/Thread;"}},
                        .bytes = 24,
                        .referenceOffsets = {16},
                        .lockOffset = 4,
                        .backfillOffset = 20});
  continuationClass.set("initializeStatus", 1);
  const Address carrierObject = program.newThreadObject();
  const auto stackIn = [&](const std::string& name) {
    return J9Stack(program).interpret(program.addMethod({.name = "Demo." + name + "()V"}), 0);
  };
  const auto addContinuation = [&](Address structure) {
    const Address object = program.newObject(continuationClass, 24);
    program.write(object + 8, structure, 8);
    program.writeReference(object + 16, program.newVirtualThreadObject());
    return structure;
  };
  stackIn("mounted").giveToNewThread("carrier").set(
      {{"currentContinuation", addContinuation(stackIn("carry").toContinuation())},
       {"carrierThreadObject", carrierObject}});
  addContinuation(stackIn("parked").toContinuation());
  addContinuation(0);  // It has ended.
  const auto session = program.open();
  const Jvm& jvm = session->jvm();
  Work work;
  const auto topOf = [&](const Thread& thread) {
    return describeFrames(jvm, thread, work.diagnostics).at(0);
  };

  const std::vector<Thread> threads = jvm.threads().virtualThreads(work);

  const Thread& carrier = threadNamed(jvm, "carrier");
  CHECK(carrier.object == carrierObject);
  CHECK(topOf(carrier) == "Demo.carry:100 interpreted");
  REQUIRE(threads.size() == 2);
  CHECK(threads[0].carrier == carrier.address);
  CHECK(topOf(threads[0]) == "Demo.mounted:100 interpreted");
  CHECK(threads[1].carrier == 0);
  CHECK(topOf(threads[1]) == "Demo.parked:100 interpreted");
  CHECK(work.diagnostics.empty());
}

TEST_CASE("a thread is its carrier until the virtual one is mounted", "[openj9][threads]") {
  J9Program program;
  const Address carrier = program.newThreadObject();
  J9Stack(program).giveToNewThread("carrier").set(
      {{"threadObject", program.newObject()}, {"carrierThreadObject", carrier}});
  const auto session = program.open();

  CHECK(threadNamed(session->jvm(), "carrier").object == carrier);
  CHECK(session->jvm().takeDamage().complete());
}

TEST_CASE("a waiting thread that has lost its object is reported", "[openj9][damage]") {
  J9Program program;
  J9Stack(program).giveToNewThread("worker").set(
      {{"publicFlags", 0x400},
       {"threadObject", 0},
       {"carrierThreadObject", program.newThreadObject()}});
  const auto session = program.open();
  session->jvm().threads();

  CHECK_FALSE(session->jvm().takeDamage().complete());
}

TEST_CASE("a record of a monitor must belong to a frame", "[openj9][damage]") {
  J9Program program;
  const Record vmThread = J9Stack(program)
                              .interpret(program.addMethod({.name = "Demo.run()V"}), 0)
                              .giveToNewThread("worker");
  vmThread.set(
      "monitorEnterRecords",
      program.make("J9MonitorEnterRecord", {{"object", program.newObject()}, {"arg0EA", 4}}));
  const auto session = program.open();
  Diagnostics damage;

  describeFrames(session->jvm(), threadNamed(session->jvm(), "worker"), damage);

  REQUIRE(damage.size() == 1);
  CHECK_THAT(damage[0].message, containing("belongs to no frame"));
}

}  // namespace jddr::test
