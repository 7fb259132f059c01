#pragma once

#include "commands/invocation.h"

namespace jddr {

/// Raw memory, one VM's own structures, and jdmpview's and DDR's spellings.
const std::vector<CommandGroup>& ddrCommandGroups();
/// Every name and alias in those groups.
std::vector<std::string> ddrSpellings();

/// The table's one entry for `!j9class`, `!j9vmthread` and every other structure of a dump.
constexpr std::string_view kStructureCommand = "!<structure>";

// The parts of those groups.

Commands nativeMemoryCommands();
Commands allocationCommands();
Commands structureViewCommands();
Commands searchCommands();
Commands memoryViewCommands();
Command markmapCommand();
/// The remembered set, the string, monitor and tag tables, and Java's modules.
Commands vmTableCommands();
/// Region descriptors, segments, pools and hash tables.
Commands vmContainerCommands();
/// Spellings that give the answer of one of our own commands.
Commands jdmpviewForwardingCommands();
Commands ddrForwardingCommands();
/// The process, the machine and the VM.
Commands processViewCommands();
Commands classViewCommands();
Commands objectViewCommands();

// What several of them share.

/// Raw memory holds strings and arrays, so with --redact this throws UsageError.
void refuseIfRedacted(const Invocation& call);
/// As `hexdump` does.
void showHexdump(const Invocation& call, Address start, uint64_t bytes);
/// As `struct` does.
void showStructureAt(const Invocation& call, const Structure& structure, Address base);
/// As `!j9statics` does.
void showStatics(const Invocation& call, const Class& klass);

/// The classes that an argument stands for: by a pattern, or by an address that begins with 0x.
/// Throws Unanswerable if there is none.
std::vector<const Class*> classesOfArgument(const Invocation& call, std::string_view name);
/// The name of the class of the object at `address`; null if there is no such object.
Value classNameAt(const Jvm& jvm, Address address);

/// This layer alone reads a VM's own structures for a user, and so alone asks which VM it is.
inline bool isOpenJ9(const Jvm& jvm) { return jvm.kind() == VmKind::openj9; }
/// Throws Unanswerable if the dump holds the other VM.
const Jvm& requireOpenJ9(const Invocation& invocation);

}  // namespace jddr
