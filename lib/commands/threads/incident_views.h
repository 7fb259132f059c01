#pragma once

#include "analysis/threads/incident.h"
#include "commands/command.h"

namespace jddr {

/// Null, with a diagnostic, if the dump has a VM that cannot be read.
const Jvm* readableJvm(const Invocation& invocation);

/// The session's incident, without hidden frames.
const Incident& incidentOf(const Invocation& invocation);

/// Sets the keys `crash` and `cause`.
void setIncidentKeys(const Invocation& invocation, const Incident& incident);

/// One sentence: "Crashed with SIGSEGV (SEGV_MAPERR) at 0x1230 in thread "main"."
std::string describeIncident(const Incident& incident);

/// The guilty thread's native frames, and then its Java frames.
void writeGuiltyThread(const Invocation& invocation, const Incident& incident, size_t maxFrames);

}  // namespace jddr
