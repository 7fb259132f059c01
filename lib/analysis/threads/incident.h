#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jvm/jvm.h"
#include "native/unwinder.h"

namespace jddr {

/// Why a dump was written, and what the guilty thread was doing.
struct Incident {
  DumpCause cause;
  std::optional<Thread> thread;  ///< Nothing if the guilty thread is no Java thread.
  std::vector<Frame> frames;
  std::vector<NativeFrame> nativeFrames;  ///< From the fault, not from its handler.

  bool isCrash() const { return cause.kind == DumpCause::Kind::crash; }
};

/// Asks the VM. With none, or one that cannot say, it goes by the dump file and the signal frames.
Incident findIncident(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                      Work& work);

/// The frame that is most likely to blame: the first outside the C library and the VM's error
/// reporting, unless that is a guess. Null if there is no frame.
const NativeFrame* culpritOf(const std::vector<NativeFrame>& frames);
/// The first frame outside the JDK, or else the first. Null if there is no frame.
const Frame* culpritOf(const std::vector<Frame>& frames);

/// "SIGSEGV (SEGV_MAPERR) at 0x1230".
std::string describeFault(const Fault& fault);

/// "Crash.write": with nothing that differs between runs, as a hidden class's address does.
std::string stableNameOf(const Frame& frame);

/// A name for a crash or an OutOfMemoryError that is the same across runs and load addresses:
/// "SIGSEGV in libcrash.so!store_answer from Crash.writeInC". Empty for a dump that was asked for.
DumpText signatureOf(const Incident& incident);

}  // namespace jddr
