#include "base/text.h"
#include "support/catch.h"
#include "support/fake_threads.h"

namespace jddr {
namespace {

using test::containing;
using test::ThreadedJvm;

/// "main" holds the monitor that "worker-1" wants; "worker-2" and "worker-3" run the same code.
struct WorkerPool : ThreadedJvm {
  WorkerPool() {
    Frame adapter = frameAt("Main$$Lambda$1/0x0800", "run", 0);
    adapter.hidden = true;
    addThread("main", {frameAt("Main", "serve", 12), adapter, frameAt("Main", "main", 4)});
    addThread("worker-1", {frameAt("Worker", "enter", 30)});
    for (const char* name : {"worker-2", "worker-3"})
      addThread(name, {frameAt("Worker", "spin", 41)});
    lock = blockOnMonitor(1, 0);
    stackOf(0)[0].lockedObjects = {lock};
  }

  std::vector<Frame>& stackOf(size_t thread) { return frames[threads[thread].address]; }

  std::string namesWith(const std::string& options) const {
    std::string names;
    const nlohmann::json answer = json("threads " + options);
    for (const auto& thread : answer["threads"]) names += thread["name"].get<std::string>() + " ";
    return names;
  }

  Address lock = 0;
};

TEST_CASE("threads are written as jstack writes them", "[threads]") {
  const WorkerPool pool;
  const std::string lock = "<0x00000000" + hex(pool.lock).substr(2) + "> (a java.lang.Object)\n";

  const std::string text = pool.run("threads").out;

  CHECK(text.starts_with("Full thread dump "));
  CHECK_THAT(text, containing("\"main\" #1 prio=5 tid=0x0000000090000000 nid=0x64 runnable\n"
                              "   java.lang.Thread.State: RUNNABLE\n"
                              "\tat Main.serve(Main.java:12)\n\t- locked " +
                              lock + "\tat Main.main(Main.java:4)\n\n"));
  CHECK_THAT(text, containing("nid=0x65 waiting for monitor entry\n"
                              "   java.lang.Thread.State: BLOCKED (on object monitor)\n"
                              "\tat Worker.enter(Worker.java:30)\n\t- waiting to lock " +
                              lock));
}

TEST_CASE("a frame's JSON has its place, and null for what the class does not say", "[threads]") {
  WorkerPool pool;
  pool.stackOf(1) = {
      {.className = "Os", .method = "read", .descriptor = "()I", .type = FrameType::native}};

  const nlohmann::json threads = pool.json("threads")["threads"];

  CHECK(threads[0]["frames"][0]["line"] == 12);
  CHECK(threads[0]["frames"][0]["type"] == "interpreted");
  CHECK(threads[1]["state"] == "BLOCKED");
  CHECK(threads[1]["frames"][0]["file"].is_null());
  CHECK(threads[1]["frames"][0]["line"].is_null());
  CHECK_THAT(pool.run("threads").out, containing("\tat Os.read(Native Method)\n"));
}

TEST_CASE("hidden frames are shown on request, and their locks always", "[threads]") {
  WorkerPool pool;
  std::swap(pool.stackOf(0)[0].lockedObjects, pool.stackOf(0)[1].lockedObjects);

  CHECK(pool.json("threads --hidden")["threads"][0]["frames"].size() == 3);
  CHECK(pool.json("threads")["threads"][0]["frames"][1]["locked"][0] == hex(pool.lock));
}

TEST_CASE("a guessed frame looks guessed", "[threads]") {
  WorkerPool pool;
  pool.stackOf(2)[0].guessed = true;

  CHECK_THAT(pool.run("threads").out, containing("(Worker.java:41) [guessed]\n"));
  CHECK_THAT(pool.run("threads --detail").out,
             containing("(Worker.java:41) [interpreted, bci 3, guessed]\n"));
}

TEST_CASE("threads are filtered by name, state, method and id, in any letter case", "[threads]") {
  const WorkerPool pool;

  CHECK(pool.namesWith("--name WORKER") == "worker-1 worker-2 worker-3 ");
  CHECK(pool.namesWith("--name *-3 --name main") == "main worker-3 ");
  CHECK(pool.namesWith("--name worker --state runnable") == "worker-2 worker-3 ");
  CHECK(pool.namesWith("--state timed-waiting").empty());
  CHECK(pool.namesWith("--method Worker.enter") == "worker-1 ");
  CHECK(pool.namesWith("--id 0x66") == "worker-2 ");
  CHECK(pool.namesWith("--name worker --limit 1") == "worker-1 ");
  CHECK(pool.run("threads --state asleep").status == 2);
}

TEST_CASE("threads with one stack fold into a group, largest first", "[threads]") {
  const WorkerPool pool;

  const nlohmann::json groups = pool.json("threads --group")["groups"];

  REQUIRE(groups.size() == 3);
  CHECK(groups[0]["threads"] == nlohmann::json{"worker-2", "worker-3"});
  CHECK_THAT(pool.run("threads --group").out,
             containing("2 threads, RUNNABLE: \"worker-2\", \"worker-3\"\n\tat Worker.spin"));
}

TEST_CASE("virtual threads are listed on request, and mentioned otherwise", "[threads]") {
  WorkerPool pool;
  pool.defineClass("jdk.internal.misc.CarrierThread");
  pool.virtualThreads.push_back({.name = "fibre", .isVirtual = true});

  CHECK(pool.namesWith("--virtual").ends_with("fibre "));
  CHECK(pool.namesWith("").ends_with("worker-3 "));
  CHECK_THAT(pool.run("threads").out, containing("--virtual shows them"));
}

TEST_CASE("virtual threads are not mentioned for a class that was only loaded", "[threads]") {
  WorkerPool pool;
  pool.defineClass("jdk.internal.misc.CarrierThread");
  pool.defineClass("java.lang.VirtualThread", {{.name = "DEFAULT_SCHEDULER", .isStatic = true}});

  CHECK_THAT(pool.run("threads").out, !containing("--virtual"));
}

TEST_CASE("a thread's name cannot forge a frame or colour a terminal", "[threads]") {
  ThreadedJvm fake;
  fake.addThread("a\n\tat Forged.frame\x1b[31m");

  CHECK_THAT(fake.run("threads").out, containing(R"("a\n\tat Forged.frame\u001b[31m" #1)"));
}

TEST_CASE("frame shows a thread's slots with what they refer to", "[threads]") {
  WorkerPool pool;
  const Address secret = pool.newString("hunter2");
  pool.slots[pool.threads[0].address] = {
      {}, {}, {{"local 0", "password", 0x7000, secret, true}, {"local 1", "port", 0x7008, 8080}}};

  const std::string text = pool.run("frame main 1").out;

  CHECK_THAT(text, containing("#1 Main.main(Main.java:4)"));
  CHECK_THAT(text, containing("password = " + hex(secret) + " java.lang.String \"hunter2\""));
  CHECK_THAT(text, containing("port = 0x1f90 (8080)"));
  CHECK_THAT(pool.run("frame main --redact").out, !containing("hunter2"));
  CHECK_THAT(pool.run("frame main --redact --json").out, !containing("hunter2"));
}

TEST_CASE("frame takes a thread by any of its names, and refuses a doubtful one", "[threads]") {
  WorkerPool pool;
  pool.addThread("main");

  const std::string name = GENERATE("worker-1", "Worker-1", "2", "101", "0x65", "0x90000100");
  CHECK(pool.json("frame " + name)["thread"] == "worker-1");
  CHECK_THAT(pool.run("frame main").errors, containing("2 threads match 'main'"));
  CHECK_THAT(pool.run("frame nobody").errors, containing("no thread has"));
  CHECK_THAT(pool.run("frame worker-1 1").errors, containing("has 1 frame"));
}

}  // namespace
}  // namespace jddr
