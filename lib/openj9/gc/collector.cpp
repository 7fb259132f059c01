#include "openj9/gc/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "openj9/vm.h"

namespace jddr::openj9::gc {

MM_GCExtensionsPointer extensionsOf(const Jvm& jvm) {
  const VoidPointer extensions = vmOf(jvm).gcExtensions();
  if (extensions.isNull()) throw Unanswerable("the VM had not yet started its collector");
  return MM_GCExtensionsPointer::cast(extensions);
}

Policy policyOf(const Jvm& jvm) {
  const Context& context = jvm.context();
  const uint64_t number = vmOf(jvm).omrVM().gcPolicy().value();
  if (number == GcConstants::OMR_GC_POLICY_GENCON(context)) return Policy::gencon;
  if (number == GcConstants::OMR_GC_POLICY_OPTTHRUPUT(context)) return Policy::optthruput;
  if (number == GcConstants::OMR_GC_POLICY_OPTAVGPAUSE(context)) return Policy::optavgpause;
  if (number == GcConstants::OMR_GC_POLICY_BALANCED(context)) return Policy::balanced;
  if (number == GcConstants::OMR_GC_POLICY_METRONOME(context)) return Policy::metronome;
  if (number == GcConstants::OMR_GC_POLICY_NOGC(context)) return Policy::nogc;
  throw Unanswerable("OpenJ9's GC policy number {} is not supported", number);
}

std::string_view nameOf(Policy policy) {
  constexpr std::array kNames = {"optthruput", "optavgpause", "gencon",
                                 "balanced",   "metronome",   "nogc"};
  return kNames.at(static_cast<size_t>(policy));
}

bool hasNursery(const Jvm& jvm) { return extensionsOf(jvm).scavengerEnabled().value_or(false); }

AddressRange tenureRange(const Jvm& jvm) {
  if (!hasNursery(jvm)) return {};
  return extensionsOf(jvm)._tenureBase().extent(extensionsOf(jvm)._tenureSize());
}

bool isCollecting(const Jvm& jvm) {
  const MM_GCExtensionsPointer extensions = extensionsOf(jvm);
  if (const VoidPointer collector = extensions.gcExclusiveAccessThreadId(); !collector.isNull()) {
    // It claims the collection first, and may then wait behind the thread that takes the dump.
    const uint64_t queued =
        GcConstants::J9_PUBLIC_FLAGS_QUEUED_FOR_EXCLUSIVE(jvm.context()).value_or(0);
    bool waits = false;
    Diagnostics reportedWithThreads;
    forEachThread(jvm, "state", reportedWithThreads, [&](J9VMThreadPointer thread) {
      if (thread.omrVMThread().address() == collector.address())
        waits = thread.publicFlags().anyBitsIn(queued);
    });
    if (!waits) return true;
  }
  // In both collectors' enumerations of phases, the first is the idle one.
  if (policyOf(jvm) == Policy::metronome) return extensions.realtimeGC()._gcPhase() != 0;
  return hasNursery(jvm) && extensions.concurrentScavenger().value_or(false) &&
         extensions.scavenger()._concurrentPhase().value_or(0) != 0;
}

bool isCompacting(const Jvm& jvm, Diagnostics& damage) {
  bool compacting = false;
  const auto state = GcConstants::OMRVMSTATE_GC_COMPACT(jvm.context());
  if (state && isCollecting(jvm))
    forEachThread(jvm, "state", damage, [&](J9VMThreadPointer thread) {
      compacting = compacting || thread.omrVMThread().vmState() == *state;
    });
  return compacting;
}

bool hasCompacted(const Jvm& jvm) {
  const auto global = extensionsOf(jvm).globalGCStats();
  const auto last = global ? global->compactStats() : std::nullopt;
  return last && (last->_movedObjects() != 0 || last->_fixupObjects() != 0);
}

bool isMarkingConcurrently(const Jvm& jvm) {
  const MM_GCExtensionsPointer extensions = extensionsOf(jvm);
  if (!extensions.concurrentMark().value_or(false)) return false;
  return MM_ConcurrentGCPointer::cast(extensions._globalCollector())._stats()._executionMode() >
         GcConstants::CONCURRENT_OFF(jvm.context()).value_or(1);
}

bool runsJava(J9VMThreadPointer thread) {
  // With atomic-free JNI, a thread in native code keeps its flag.
  const auto inNative = thread.inNative();
  return thread.publicFlags().anyBitsIn(GcConstants::J9_PUBLIC_FLAGS_VM_ACCESS(thread.context())) &&
         (!inNative || *inNative == 0);
}

std::vector<uint64_t> wordsInUse(const Jvm& jvm) {
  // Enough for a write barrier that waits for a lock.
  constexpr uint64_t kTopWords = 128;
  const AddressSpace& memory = jvm.memory();
  std::vector<uint64_t> words;
  Diagnostics reportedWithThreads;
  forEachThread(jvm, "state", reportedWithThreads, [&](J9VMThreadPointer thread) {
    if (!runsJava(thread)) return;
    const NativeThread* native = findNativeThread(memory.dump(), thread.osThread().tid().value());
    if (native == nullptr || !native->registers) return;
    for (const Register& each : native->registers->all) words.push_back(each.value);
    for (uint64_t index = 0; index < kTopWords; ++index) {
      const Address slot = native->registers->sp + index * memory.target().pointerSize;
      if (const auto word = memory.tryReadWord(slot)) words.push_back(*word);
    }
  });
  std::ranges::sort(words);
  return words;
}

void forEachThread(const Jvm& jvm, std::string_view subject, Diagnostics& damage,
                   const std::function<void(J9VMThreadPointer)>& visit) {
  damage.attempt("the list of threads ends early", [&] {
    forEachVmThread(javaVm(jvm), [&](openj9::J9VMThreadPointer thread) {
      damage.attempt(fmt::format("cannot read a thread's {}", subject),
                     [&] { visit(J9VMThreadPointer::cast(thread)); });
    });
  });
}

}  // namespace jddr::openj9::gc
