#include "analysis/threads/thread_set.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "jdk/thread_object.h"

namespace jddr {

ThreadSet::ThreadSet(const Jvm& jvm, bool withVirtual, Work& work)
    : jvm_(jvm), threads_(jvm.threads().all()) {
  work.diagnostics.attempt("the virtual threads", [&] {
    if (withVirtual)
      std::ranges::move(jvm.threads().virtualThreads(work), std::back_inserter(threads_));
  });
  for (size_t index = 0; index < threads_.size(); ++index)
    if (threads_[index].object != 0) indexByObject_.emplace(threads_[index].object, index);
}

const Thread* ThreadSet::byObject(Address object) const {
  const auto found = indexByObject_.find(object);
  return found == indexByObject_.end() ? nullptr : &threads_[found->second];
}

const Thread* ThreadSet::runningOn(uint64_t nativeId) const {
  const Thread* found = nullptr;
  for (const Thread& thread : threads_) {
    const bool isMounted = found != nullptr && thread.isVirtual && thread.carrier == found->address;
    if (isMounted) return &thread;
    if (found == nullptr && nativeId != 0 && thread.nativeId == nativeId) found = &thread;
  }
  return found;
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
  constexpr std::array kNames = {"interpreted", "compiled", "inlined", "native"};
  return kNames.at(static_cast<size_t>(type));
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
