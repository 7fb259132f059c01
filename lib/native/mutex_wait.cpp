#include "memory/probing.h"
#include "native/c_runtime.h"

namespace jddr {
namespace {

/// The register that still holds a sleeping system call's first argument.
std::string_view futexRegisterOf(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64: return "rdi";
    case Architecture::x86: return "ebx";
    case Architecture::aarch64: return "x0";
    default: return {};
  }
}

}  // namespace

// A pthread_mutex_t begins with its futex, which is 2 while it has waiters, then a count, then the
// owner. Other locks have such a futex too, so the frames must say that it is a mutex.
std::optional<MutexWait> findMutexWait(const AddressSpace& memory, const Unwinder& unwinder,
                                       const NativeThread& thread) {
  if (!thread.registers) return std::nullopt;
  const Address mutex =
      thread.registers->named(futexRegisterOf(memory.target().architecture)).value_or(0);
  const uint32_t owner = probeInt(memory, mutex + 8);
  // The owner of a mutex that processes share may be in another one.
  constexpr uint32_t kShared = 128;
  const uint32_t kind = probeInt(memory, mutex + (memory.target().pointerSize == 8 ? 16 : 12));
  if (probeInt(memory, mutex) != 2 || owner == 0 || (kind & kShared) != 0) return std::nullopt;
  bool isLocking = false;
  for (const NativeFrame& frame : unwinder.unwind(*thread.registers)) {
    if (!isInSystemLibrary(frame))
      return isLocking ? std::optional(MutexWait{mutex, owner, frame}) : std::nullopt;
    isLocking = isLocking || frame.function.ends_with("pthread_mutex_lock");
  }
  return std::nullopt;
}

}  // namespace jddr
