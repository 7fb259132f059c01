#include "native/unwinder.h"
#include "openj9/activity/trace.h"
#include "support/catch.h"
#include "support/openj9/j9_stack.h"
#include "support/openj9/j9_trace.h"

namespace jddr::test {
namespace {

struct OpenedVm {
  explicit OpenedVm(J9Vm& vm) : session(vm.open()) {}

  std::unique_ptr<Session> session;
  Unwinder unwinder{session->memory()};
  std::unique_ptr<Activity> activity = session->jvm().activity(unwinder);
};

}  // namespace

TEST_CASE("a ring of tracepoints is read back across its end and its clock's carry",
          "[openj9][trace]") {
  J9Vm vm(GENERATE(from_range(kAllJ9Machines)));
  J9TraceRing ring(vm, vm.mainThread());
  const std::string longText(300, 'x');
  for (uint32_t number = 0; number < 100; ++number) ring.add("j9vm", number, number * 0.5);
  ring.add("j9mm(j9gc)", 395, 60, longText);
  Diagnostics diagnostics;

  const std::vector<Event> events = OpenedVm(vm).activity->events(diagnostics);

  REQUIRE(events.size() > 30);
  REQUIRE(events.size() < 100);
  for (size_t back = 1; back < events.size(); ++back) {
    const Event& event = events[events.size() - 1 - back];
    CHECK(event.message.unredacted() == "j9vm." + std::to_string(100 - back));
    CHECK(std::abs(event.seconds - static_cast<double>(100 - back) * 0.5) < 1e-6);
  }
  CHECK(events.back().log == "j9mm");
  CHECK(events.back().thread == vm.mainThread());
  CHECK(events.back().message.unredacted() == "j9mm.395 " + longText);
  CHECK(events.back().message.redacted() == "j9mm.395");
  CHECK(diagnostics.complete());
}

TEST_CASE("a failed assertion is its thread's last tracepoint of that form", "[openj9][trace]") {
  J9Vm vm(GENERATE(from_range(kAllJ9Machines)));
  J9TraceRing ring(vm, vm.mainThread());
  ring.add("j9mm", 107, 1,
           std::string("/src/gc/Marking.cpp") + '\0' + ring.packed(281, 4) + "((false))" + '\0');
  ring.add("j9dmp", 9, 2, std::string("a/later/one.c") + '\0' + "with other arguments" + '\0');
  const auto session = vm.open();
  DumpCause own;
  DumpCause other;

  openj9::activity::readFailedAssertion(session->jvm(), vm.mainThread(), own);
  openj9::activity::readFailedAssertion(session->jvm(), vm.mainThread() + 256, other);

  CHECK(own.message.redacted() == "** ASSERTION FAILED ** j9mm.107: ((false))");
  CHECK(own.sourceFile == "Marking.cpp");
  CHECK(own.sourceLine == 281);
  CHECK(other.message.empty());
}

TEST_CASE("a compiler thread names its method, and the option that excludes it",
          "[openj9][activity]") {
  J9Program program;
  program.define("J9VMThread", "void* jitMethodToBeCompiled");
  program.define("J9Thread", "U32 category");
  program.defineConstants("J9Consts", {{"J9THREAD_CATEGORY_SYSTEM_JIT_THREAD", 5}});
  J9Stack(program).giveToNewThread("JIT").set(
      {{"jitMethodToBeCompiled", program.addMethod({.name = "shop/Till.serve(I)V"}).ram},
       {"osThread", program.make("J9Thread", {{"category", 5}})}});
  const OpenedVm opened(program);
  const Thread& thread = threadNamed(opened.session->jvm(), "JIT");

  const Compilation found = opened.activity->compilationOn(thread).value_or(Compilation());

  CHECK(thread.kind == ThreadKind::compiler);
  CHECK(found.className == "shop.Till");
  CHECK(found.exclusion == "-Xjit:exclude={shop/Till.serve(I)V}");
}

TEST_CASE(
    "a request for exclusive access waits for those that run Java or are in a critical region",
    "[openj9][activity]") {
  constexpr uint64_t kHaltedWithAccess = 0x21;
  const bool isPending = GENERATE(true, false);
  J9Program program;
  program.define("J9VMThread", "UDATA jniCriticalDirectCount");
  program.define("OMR_VMThread", "void* _language_vmthread");
  program.define("OMR_ExclusiveVMAccessStats", "void* requester");
  program.define("OMR_VM", "OMR_ExclusiveVMAccessStats exclusiveVMAccessStats");
  const Address running =
      J9Stack(program).giveToNewThread("running").set("publicFlags", kHaltedWithAccess);
  const Address critical =
      J9Stack(program)
          .giveToNewThread("critical")
          .set(
              {{"publicFlags", kHaltedWithAccess}, {"inNative", 1}, {"jniCriticalDirectCount", 1}});
  const Record omrVm = program.make("OMR_VM");
  omrVm.embedded("exclusiveVMAccessStats")
      .set("requester",
           program.make("OMR_VMThread", {{"_language_vmthread", program.mainThread()}}));
  program.javaVm().set({{"omrVM", omrVm}, {"exclusiveAccessState", isPending ? 1 : 2}});
  const OpenedVm opened(program);
  const auto ifPending = [&](Address thread) {
    return std::vector<Address>(isPending ? 1 : 0, thread);
  };

  CHECK(opened.activity->safepoint().stillRunning == ifPending(running));
  CHECK(opened.activity->gcLocker().holders == ifPending(critical));
  CHECK(opened.activity->gcLocker().stalled == ifPending(program.mainThread()));
}

TEST_CASE("a thread that waits on a class's lock waits for the thread in its status",
          "[openj9][threads]") {
  constexpr uint64_t kWaiting = 0x100;
  J9Program program;
  const Address mirror = program.newObject();
  program.addClass({.name = "shop/Slow"})
      .set({{"classObject", mirror}, {"initializeStatus", program.mainThread()}});
  const Address lock = program.newObject(
      program.addSmallClass("java/lang/J9VMInternals$ClassInitializationLock", "theClass"));
  program.writeReference(lock + program.slotBytes(), mirror);
  J9Stack(program).giveToNewThread("waiter").set(
      {{"publicFlags", kWaiting}, {"blockingEnterObject", lock}});
  const auto session = program.open();

  const Thread& thread = threadNamed(session->jvm(), "waiter");

  CHECK(thread.awaitedClass == "shop.Slow");
  CHECK(thread.initializer == program.mainThread());
}

TEST_CASE("each call into Java is placed among the native frames", "[openj9][threads]") {
  J9Program program;
  const J9Method run = program.addMethod({.name = "Demo.run()V"});
  const J9Method inC = program.addMethod(
      {.name = "Demo.inC()V", .modifiers = J9MethodSpec::kStatic | J9MethodSpec::kNative});
  J9Stack(program).interpret(run, 0).callNative(inC).callIn().interpret(run, 0).giveToNewThread(
      "worker");
  const auto session = program.open();
  const Jvm& jvm = session->jvm();

  const std::vector<NativeEntry> entries = jvm.threads().nativeEntries(threadNamed(jvm, "worker"));

  REQUIRE(entries.size() == 2);
  CHECK(entries[0].frames == 1);
  CHECK(entries[1].frames == 3);
}

}  // namespace jddr::test
