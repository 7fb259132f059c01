#pragma once

#include "commands/parsing.h"

namespace jddr {

/// By its name in any letter case, or null.
const Structure* structureCalled(const Context& context, std::string_view name);
/// The structure that OpenJ9's collector says is at `address`: `declared` or one derived from it.
const Structure& runtimeStructure(const Context& context, const Structure& declared,
                                  Address address);

Words structureNames(const Jvm& jvm);
/// "!j9class" and its kin.
Words structureCommands(const Jvm& jvm);

/// Whether a pointer to that type points into the Java heap.
bool isObjectType(std::string_view type);

/// "0x00000000FFE01234": as wide as the target's pointers, as DDR prints them.
std::string paddedAddress(const Context& context, Address address);
/// The command that shows what is at `address`: "!j9class 0x...", or "!j9x 0x..." for a type that
/// the dump does not describe.
std::string commandShowing(const Jvm& jvm, std::string_view type, Address address);
std::string commandShowingClass(const Jvm& jvm, const Class& klass);

}  // namespace jddr
