#pragma once

#include "analysis/answers/threads.h"
#include "analysis/threads/incident.h"
#include "analysis/threads/places.h"
#include "native/disassembler.h"

namespace jddr {

/// The session's incident, without hidden frames.
const Incident& incidentOf(const Inquiry& inquiry);

/// The words of whoever gave up, with the place in the VM's source. It may be empty.
DumpText messageOf(const Incident& incident);

/// One sentence: "Crashed with SIGSEGV (SEGV_MAPERR) at 0x1230 in thread "main"."
DumpText describeIncident(const Incident& incident);

namespace answers {

struct Cause : Incident {
  NativeStack nativeStack;  ///< Only of a crash: another cause's shows how the dump was written.
  LockClasses lockClasses;
  std::string addressNote;  ///< What the fault's address likely is.
};

Cause cause(const Inquiry& inquiry, const Incident& incident);

struct StackWord {
  Address address = 0;
  uint64_t value = 0;
  std::string note;  ///< What it points to.
};

struct Crash : Cause {
  unsigned pointerBytes = 8;
  std::vector<std::string> registerNotes;  ///< What each of the fault's registers points to.
  std::vector<Instruction> instructions;
  std::vector<StackWord> stackWords;  ///< From the fault's stack pointer up.
};

Crash crash(const Inquiry& inquiry);

struct WhatIs {
  Address address = 0;
  std::vector<Place> places;
};

WhatIs whatis(const Inquiry& inquiry, Address address);

}  // namespace answers
}  // namespace jddr
