#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jvm/jvm.h"
#include "native/unwinder.h"

namespace jddr {

/// An error that came after the crash, mostly while the VM was reporting that.
struct LaterError {
  CrashKind kind = CrashKind::unknown;
  Fault fault;
  std::string place;  ///< "libjvm.so!os::print_location"; may be empty.
};

/// Why a dump was written, and what the guilty thread was doing.
struct Incident {
  DumpCause cause;
  std::optional<Thread> thread;  ///< Nothing if the guilty thread is not the VM's.
  std::vector<Frame> frames;
  std::vector<NativeFrame> nativeFrames;  ///< From the fault, not from its handler.
  /// How many of those only raise or report the error. 0 if that would be all of them.
  size_t plumbingFrames = 0;
  std::vector<LaterError> later;
  std::optional<Compilation> compiling;
  Safepoint safepoint;
  std::vector<std::string> unstoppedThreads;  ///< The names of Safepoint::stillRunning.
  bool vmWasStarting = false;
  bool sentByItself = false;  ///< Of a sent signal.

  /// The dump has lost part of what would name the trouble, so its signature starts with "unknown".
  bool isUncertain = false;

  bool isCrash() const { return cause.kind == DumpCause::Kind::crash; }
};

/// Asks the VM. With none, or one that cannot say, it goes by the dump file and the signal frames.
Incident findIncident(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                      Work& work);

/// Sets the kind, message and native frames of a crash, and the later errors, from the guilty
/// thread's signals and the C library, where the VM has not set them.
void explainCrash(const AddressSpace& memory, const Unwinder& unwinder, Incident& incident);

/// The same for a crash that a log tells of, whose frames are set already.
void explainLoggedCrash(const AddressSpace& memory, Incident& incident);

/// "native_oom".
std::string_view nameOf(CrashKind kind);

/// Adds to a thread's innermost native frames those that called its Java frames, and sets
/// NativeFrame::javaFrames.
void addNativeCallers(const Jvm& jvm, const Unwinder& unwinder, const Thread& thread,
                      std::vector<NativeFrame>& frames);

/// The frame that is most likely to blame: the first outside the C library and the VM's error
/// reporting, unless that is a guess. Null if there is no frame.
const NativeFrame* culpritOf(const std::vector<NativeFrame>& frames);
/// The first frame outside the JDK, or else the first. Null if there is no frame.
const Frame* culpritOf(const std::vector<Frame>& frames);

/// "SIGSEGV (SEGV_MAPERR) at 0x1230".
std::string describeFault(const Fault& fault);

/// "Crash.write": with nothing that differs between runs, as a hidden class's address does.
std::string stableNameOf(const Frame& frame);
/// "libcrash.so!store_answer", or with no symbol "libcrash.so+0x1115".
std::string stableNameOf(const NativeFrame& frame);

/// A name for a crash or an OutOfMemoryError that is the same across runs and load addresses:
/// "SIGSEGV in libcrash.so!store_answer from Crash.writeInC". Empty for a dump that was asked for.
DumpText signatureOf(const Incident& incident);

}  // namespace jddr
