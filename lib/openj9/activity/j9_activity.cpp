#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "openj9/activity/trace.h"
#include "openj9/containers/containers.h"
#include "openj9/parts.h"
#include "openj9/stacks/threads.h"
#include "structures/openj9/activity.h"
#include "structures/openj9/ras.h"

namespace jddr::openj9 {
namespace activity {
namespace {

class J9Activity : public Activity {
 public:
  explicit J9Activity(const Jvm& jvm)
      : jvm_(jvm), context_(jvm.context()), vm_(context_, jvm.anchor()) {}

  DumpCause dumpCause(Diagnostics& diagnostics) const override {
    return stacks::readDumpCause(jvm_, diagnostics);
  }

  // The thread library lists them, with no names.
  std::vector<Thread> ownThreads() const override {
    if (jvm_.info().starting || jvm_.threads().all().empty()) return {};
    std::unordered_set<uint64_t> listed{0};
    for (const Thread& thread : jvm_.threads().all()) listed.insert(thread.nativeId);
    const auto pool = vmThread(jvm_.threads().all().front()).osThread().library().thread_pool();
    std::vector<Thread> threads;
    forEachInPool(J9PoolPointer::cast(pool), [&](VoidPointer element) {
      const auto thread = J9ThreadPointer::cast(element);
      if (!listed.insert(thread.tid().value()).second) return;
      threads.push_back(
          {.name = fmt::format("<J9Thread {:#x}>", thread.address()),
           .nativeId = thread.tid().value(),
           .address = thread.address(),
           .kind = kindOfThread(context_, thread.address()).value_or(ThreadKind::vm)});
    });
    return threads;
  }

  std::optional<Compilation> compilationOn(const Thread& thread) const override {
    const auto compiled = vmThread(thread).jitMethodToBeCompiled();
    if (!compiled || compiled->isNull()) return std::nullopt;
    const code::Method& method = stacks::J9Threads::of(jvm_).code().method(compiled->address());
    Compilation found{method.className(), method.name(), method.descriptor()};
    std::string internalName = found.className;
    std::ranges::replace(internalName, '.', '/');
    found.exclusion =
        fmt::format("-Xjit:exclude={{{}.{}{}}}", internalName, found.method, found.descriptor);
    return found;
  }

  // A dump agent takes exclusive access too, so a finished stop counts only for a collection.
  Safepoint safepoint() const override {
    if (!isStopping()) {
      if (!jvm_.info().collecting) return {};
      return {Safepoint::State::stopped, "a garbage collection"};
    }
    Safepoint found{Safepoint::State::stopping};
    for (const Thread& thread : jvm_.threads().all()) {
      const J9VMThreadPointer own = vmThread(thread);
      if (own.publicFlags().allBitsIn(Pauses::J9_PUBLIC_FLAGS_VM_ACCESS(context_) |
                                      Pauses::J9_PUBLIC_FLAGS_HALT_THREAD_EXCLUSIVE(context_)) &&
          (!own.inNative() || own.inNative() == 0))
        found.stillRunning.push_back(thread.address);
    }
    // All of OpenJ9's code has yield points, so threads that are still executing will stop soon.
    if (std::ranges::all_of(found.stillRunning, [&](Address each) { return isExecuting(each); }))
      found.seconds = 0;
    return found;
  }

  GcLocker gcLocker() const override {
    GcLocker found;
    if (!isStopping()) return found;
    for (const Thread& thread : jvm_.threads().all())
      if (vmThread(thread).jniCriticalDirectCount() != 0) found.holders.push_back(thread.address);
    const auto requester = vm_.omrVM().exclusiveVMAccessStats().requester();
    if (!found.holders.empty() && !requester.isNull())
      found.stalled.push_back(requester._language_vmthread().address());
    return found;
  }

  std::vector<Event> events(Diagnostics& diagnostics) const override {
    const std::vector<Tracepoint> points = readTrace(jvm_, diagnostics);
    const TraceFormats formats(jvm_.memory());
    if (points.empty()) {
      diagnostics.warn("the VM kept no trace, as with -Xtrace:none");
    } else if (formats.empty()) {
      diagnostics.warn(
          "tracepoints are given by number: their words are in the JDK's lib/J9TraceFormat.dat, "
          "and --sysroot says where that JDK is");
    }
    std::vector<Event> all;
    all.reserve(points.size());
    for (auto point = points.rbegin(); point != points.rend(); ++point)
      all.push_back({point->component, point->seconds, point->thread, formats.describe(*point)});
    return all;
  }

  Surroundings surroundings() const override {
    const auto record = ras::J9JavaVMPointer::cast(vm_).j9ras();
    Surroundings found{.processors = record.cpus().value(),
                       .memoryBytes = record.physicalBytes().value()};
    if (!vm_.gcExtensions().isNull())
      if (const auto usable = vm_.gcExtensions().usablePhysicalMemory())
        found.usableMemoryBytes = usable->value();
    const int64_t started = record.startTimeMillis().value_or(I64(0)).value();
    const int64_t dumped = record.dumpTimeMillis().value_or(I64(0)).value();
    if (started > 0 && dumped >= started && stacks::dumpingThreadId(jvm_) != 0) {
      found.uptimeSeconds = static_cast<double>(dumped - started) / 1000;
    } else if (UtTraceBufferPointer::exists(context_)) {
      Diagnostics reportedWithTheEvents;
      found.uptimeIsLeast = true;
      for (const Tracepoint& point : readTrace(jvm_, reportedWithTheEvents))
        found.uptimeSeconds = std::max(found.uptimeSeconds.value_or(0), point.seconds);
    }
    return found;
  }

 private:
  J9VMThreadPointer vmThread(const Thread& thread) const { return {context_, thread.address}; }

  /// Not asleep in the C library, as far as its registers show.
  bool isExecuting(Address address) const {
    const uint64_t id = J9VMThreadPointer(context_, address).osThread().tid().value();
    const NativeThread* thread = findNativeThread(jvm_.memory().dump(), id);
    if (thread == nullptr || !thread->registers) return false;
    const Module* module = jvm_.memory().moduleAt(thread->registers->pc);
    return module == nullptr || toLower(module->name()).find("j9") != std::string::npos;
  }

  bool isStopping() const {
    const UDATA state = vm_.exclusiveAccessState();
    return state != Pauses::J9_XACCESS_NONE(context_) &&
           state != Pauses::J9_XACCESS_EXCLUSIVE(context_);
  }

  const Jvm& jvm_;
  const Context& context_;
  J9JavaVMPointer vm_;
};

}  // namespace
}  // namespace activity

std::optional<ThreadKind> kindOfThread(const Context& context, Address osThread) {
  using activity::ThreadCategories;
  const auto category = activity::J9ThreadPointer(context, osThread).category();
  if (!category) return std::nullopt;
  if (category->bits() == ThreadCategories::J9THREAD_CATEGORY_SYSTEM_GC_THREAD(context))
    return ThreadKind::gc;
  if (category->bits() == ThreadCategories::J9THREAD_CATEGORY_SYSTEM_JIT_THREAD(context))
    return ThreadKind::compiler;
  return std::nullopt;
}

std::unique_ptr<Activity> readActivity(const Jvm& jvm, const Unwinder& /*unwinder*/) {
  return std::make_unique<activity::J9Activity>(jvm);
}

}  // namespace jddr::openj9
