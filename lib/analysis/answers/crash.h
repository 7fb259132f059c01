#pragma once

#include "analysis/answers/threads.h"
#include "analysis/threads/incident.h"
#include "analysis/threads/places.h"
#include "native/disassembler.h"

namespace jddr {

/// The session's incident, without hidden frames.
const Incident& incidentOf(const Inquiry& inquiry);

/// One sentence: "Crashed with SIGSEGV (SEGV_MAPERR) at 0x1230 in thread "main"."
DumpText describeIncident(const Incident& incident);

namespace answers {

struct Cause : Incident {
  NativeStack nativeStack;  ///< Only of a crash: another cause's shows how the dump was written.
  LockClasses lockClasses;
};

Cause cause(const Inquiry& inquiry, const Incident& incident);

struct Crash : Cause {
  unsigned pointerBytes = 8;
  std::string addressNote;                 ///< What the fault's address likely is.
  std::vector<std::string> registerNotes;  ///< What each of the fault's registers points to.
  std::vector<Instruction> instructions;
};

Crash crash(const Inquiry& inquiry);

struct WhatIs {
  Address address = 0;
  std::vector<Place> places;
};

WhatIs whatis(const Inquiry& inquiry, Address address);

}  // namespace answers
}  // namespace jddr
