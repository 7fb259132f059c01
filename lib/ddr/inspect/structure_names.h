#pragma once

#include "commands/inspect/structure_lookup.h"

namespace jddr {

/// "!j9class" and its kin.
Words structureCommands(const Jvm& jvm);

/// "0x00000000FFE01234": as wide as the target's pointers, as DDR prints them.
std::string paddedAddress(const Context& context, Address address);
/// The command that shows what is at `address`: "!j9class 0x...", or "!j9x 0x..." for a type that
/// the dump does not describe.
std::string commandShowing(const Jvm& jvm, std::string_view type, Address address);
std::string commandShowingClass(const Jvm& jvm, const Class& klass);

}  // namespace jddr
