#pragma once

#include "commands/command.h"

namespace jddr {

// The parts of jdmpviewCommands().

/// Spellings that only pass their arguments to one of our own commands.
Commands jdmpviewForwardingCommands();
Commands ddrForwardingCommands();
/// The process, the machine and the VM.
Commands processViewCommands();
Commands classViewCommands();
Commands objectViewCommands();

/// The classes that an argument stands for: by a pattern, or by an address that begins with 0x.
/// Throws Unanswerable if there is none.
std::vector<const Class*> classesOfArgument(const Invocation& call, std::string_view name);

}  // namespace jddr
