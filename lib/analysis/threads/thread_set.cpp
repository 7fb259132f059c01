#include "analysis/threads/thread_set.h"

#include <fmt/format.h>

#include "base/text.h"
#include "jdk/object_reader.h"

namespace jddr {

ThreadSet::ThreadSet(const Jvm& jvm, bool withVirtual, Work& work)
    : jvm_(jvm), threads_(jvm.threads().all()) {
  if (withVirtual)
    std::ranges::move(jvm.threads().virtualThreads(work), std::back_inserter(threads_));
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
  constexpr uint64_t kMaxNameCharacters = 4096;
  if (const Thread* thread = byObject(object)) return thread->name;
  std::string text;
  Diagnostics unnamed;  // The address still names it.
  unnamed.attempt("name", [&] {
    const ObjectReader reader(jvm_);
    const auto name = reader.follow(reader.at(object), "name");
    if (name && !name->klass->isArray()) text = reader.text(*name, kMaxNameCharacters);
  });
  return text.empty() ? "<" + hex(object) + ">" : text;
}

bool usesVirtualThreads(const Jvm& jvm) {
  if (jvm.classes().find(kCarrierThreadClass) == nullptr) return false;
  try {  // OpenJ9's verifier loads that class in any program, but only use makes a scheduler.
    const auto scheduler =
        ObjectReader(jvm).staticField("java.lang.VirtualThread", "DEFAULT_SCHEDULER");
    return !scheduler || scheduler->address() != 0;
  } catch (const CorruptData&) {
    return true;
  }
}

std::string_view nameOf(ThreadState state) {
  switch (state) {
    case ThreadState::unstarted: return "NEW";
    case ThreadState::runnable: return "RUNNABLE";
    case ThreadState::blocked: return "BLOCKED";
    case ThreadState::waiting: return "WAITING";
    case ThreadState::timedWaiting: return "TIMED_WAITING";
    case ThreadState::terminated: break;
  }
  return "TERMINATED";
}

std::string_view nameOf(FrameType type) {
  switch (type) {
    case FrameType::interpreted: return "interpreted";
    case FrameType::compiled: return "compiled";
    case FrameType::inlined: return "inlined";
    case FrameType::native: break;
  }
  return "native";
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
