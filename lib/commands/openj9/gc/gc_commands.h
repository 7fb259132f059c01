#pragma once

#include "commands/command.h"

namespace jddr {

Commands openj9GcCommands();

Command markmapCommand();
/// The remembered set, the string, monitor and tag tables, and Java's modules.
Commands vmTableCommands();
/// Region descriptors, segments, pools and hash tables.
Commands vmContainerCommands();

/// The name of the class of the object at `address`; null if there is no such object.
Value classNameAt(const Jvm& jvm, Address address);

}  // namespace jddr
