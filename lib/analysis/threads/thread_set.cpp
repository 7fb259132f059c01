#include "analysis/threads/thread_set.h"

#include <fmt/format.h>

#include <array>
#include <unordered_set>

#include "base/text.h"
#include "jdk/thread_object.h"

namespace jddr {

ThreadSet::ThreadSet(const Jvm& jvm, bool withVirtual, Work& work)
    : jvm_(jvm), threads_(jvm.threads().all()), hasVirtual_(withVirtual) {
  work.diagnostics.attempt("the virtual threads", [&] {
    if (withVirtual)
      std::ranges::move(jvm.threads().virtualThreads(work), std::back_inserter(threads_));
  });
  for (size_t index = 0; index < threads_.size(); ++index) {
    const Thread& thread = threads_[index];
    if (thread.object != 0) indexByObject_.emplace(thread.object, index);
    if (thread.nativeId == 0) continue;
    const auto [known, isNew] = indexByNativeId_.emplace(thread.nativeId, index);
    if (thread.isVirtual && thread.carrier == threads_[known->second].address)
      known->second = index;
  }
}

const Thread* ThreadSet::byObject(Address object) const {
  const auto found = indexByObject_.find(object);
  return found == indexByObject_.end() ? nullptr : &threads_[found->second];
}

const Thread* ThreadSet::runningOn(uint64_t nativeId) const {
  if (const auto found = indexByNativeId_.find(nativeId); found != indexByNativeId_.end())
    return &threads_[found->second];
  const auto other = std::ranges::find(others_, nativeId, &Thread::nativeId);
  return other == others_.end() ? nullptr : &*other;
}

const Thread* ThreadSet::byAddress(Address address) const {
  const auto found = std::ranges::find(threads_, address, &Thread::address);
  if (found == threads_.end()) return nullptr;
  return found->nativeId == 0 ? &*found : runningOn(found->nativeId);
}

void ThreadSet::readMutexWaits(const Unwinder& unwinder, Diagnostics& diagnostics) {
  const std::vector<NativeThread>& natives = jvm_.memory().dump().threads;
  // A debugger outside the process's container numbers the threads otherwise than their mutexes do.
  if (std::ranges::none_of(natives, [&](const NativeThread& each) { return runningOn(each.id); }))
    return;
  for (const NativeThread& thread : natives)
    if (auto wait = findMutexWait(jvm_.memory(), unwinder, thread))
      mutexWaits_.emplace(thread.id, std::move(*wait));
  if (!mutexWaits_.empty()) others_ = findOtherThreads(jvm_, unwinder, diagnostics);
}

std::vector<Thread> findOtherThreads(const Jvm& jvm, const Unwinder& unwinder,
                                     Diagnostics& diagnostics) {
  std::vector<Thread> threads;
  attemptPart(diagnostics, "the VM's own threads",
              [&] { threads = jvm.activity(unwinder)->ownThreads(); });
  std::unordered_set<uint64_t> known;
  for (const Thread& thread : threads) known.insert(thread.nativeId);
  if (!jvm.info().starting)
    for (const Thread& thread : jvm.threads().all()) known.insert(thread.nativeId);
  const Dump& dump = jvm.memory().dump();
  for (const NativeThread& native : dump.threads) {
    // The only thread of a dump that OpenJ9 wrote is a child that it forked for that.
    if (known.contains(native.id) || (dump.threads.size() == 1 && !known.empty())) continue;
    // A dump does not have the kernel's names, so a thread goes by the function that it started in.
    std::string name = fmt::format("native thread {}", native.id);
    if (native.registers)
      for (const NativeFrame& frame : unwinder.unwind(*native.registers))
        if (!isInSystemLibrary(frame) && !frame.guessed && !frame.function.empty() &&
            frame.function != "_start")
          name = frame.function;
    threads.push_back(
        {.name = "<" + name + ">", .nativeId = native.id, .kind = ThreadKind::foreign});
  }
  return threads;
}

std::string ThreadSet::nameOf(Address object) const {
  if (const Thread* thread = byObject(object)) return thread->name;
  std::string text;
  Diagnostics unnamed;  // The address still names it.
  unnamed.attempt("name", [&] { text = threadNameAt(ObjectReader(jvm_), object); });
  return text.empty() ? "<" + hex(object) + ">" : text;
}

bool usesVirtualThreads(const Jvm& jvm) {
  constexpr OptionalJavaField kScheduler{{kVirtualThreadClass, "DEFAULT_SCHEDULER"}};
  try {  // Where the dump leaves doubt, it is safe to say yes: they are then looked for.
    if (findJdkClass(jvm.classes(), kCarrierThreadClass) == nullptr) return false;
    // OpenJ9's verifier loads that class in any program, but only use makes a scheduler.
    const auto scheduler = ObjectReader(jvm).getStatic(kScheduler);
    return !scheduler || scheduler->address() != 0;
  } catch (const CorruptData&) {
    return true;
  }
}

std::string_view nameOf(ThreadState state) {
  constexpr std::array kNames = {"NEW",     "RUNNABLE",      "BLOCKED",
                                 "WAITING", "TIMED_WAITING", "TERMINATED"};
  return kNames.at(static_cast<size_t>(state));
}

std::string_view nameOf(FrameType type) {
  constexpr std::array kNames = {"interpreted", "compiled", "inlined", "native", ""};
  return kNames.at(static_cast<size_t>(type));
}

std::string_view nameOf(ThreadKind kind) {
  constexpr std::array kNames = {"java", "vm", "gc", "compiler", "foreign"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string describeFrame(const Frame& frame) {
  std::string place = frame.file.empty() ? "Unknown Source" : frame.file;
  if (frame.type == FrameType::native) {
    place = "Native Method";
  } else if (frame.line && !frame.file.empty()) {
    place += fmt::format(":{}", *frame.line);
  }
  return fmt::format("{}.{}({})", frame.className, frame.method, place);
}

std::string classNameAt(const Jvm& jvm, Address address, Diagnostics& diagnostics) {
  std::string name;
  diagnostics.attempt("an object that a thread uses",
                      [&] { name = jvm.objects().objectAt(address).klass->name; });
  return name;
}

bool attemptPart(Diagnostics& diagnostics, std::string_view subject,
                 const std::function<void()>& part) {
  const std::string failure = fmt::format("cannot read {}", subject);
  try {
    return diagnostics.attempt(failure, part);
  } catch (const Unanswerable& cause) {
    diagnostics.add(failure + ": " + cause.what());
    return false;
  }
}

}  // namespace jddr
