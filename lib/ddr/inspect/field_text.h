#pragma once

#include "commands/inspect/expression.h"
#include "commands/invocation.h"
#include "commands/parsing.h"

namespace jddr {

/// A value as the shell shows it.
struct FieldText {
  std::string text;  ///< A number, or the command that opens a pointer.
  Value value;
  std::string note;  ///< A constant's name, or what a pointer points to.

  std::string withNote() const { return note.empty() ? text : text + " // " + note; }
};

/// As DDR prints it: "0x0000002A (42)", "!j9class 0x...".
FieldText describeCValue(const Invocation& call, const CValue& read);

/// What is at `address`, if it is a string, a class, a method or an object. Never throws.
std::string nameOfPointee(const Invocation& call, std::string_view type, Address address);

/// The VM's own spelling of a class: "java/lang/String", "[B".
std::string internalNameOf(const Class& klass);

/// The name of each bit of `flags` among the dump's constants that begin with `prefix`. Bits that
/// have none come last, as one number.
Words flagNames(const Context& context, std::string_view prefix, uint64_t flags);

/// An enumerator's name, or flags joined by " | ". Empty if the field is known as neither.
std::string constantNames(const Context& context, const Structure& owner,
                          const StructureField& field, const CValue& read);

/// "!j9class" and its kin.
Words structureCommands(const Jvm& jvm);

/// "0x00000000FFE01234": as wide as the target's pointers, as DDR prints them.
std::string paddedAddress(const Context& context, Address address);
/// The command that shows what is at `address`: "!j9class 0x...", or "!j9x 0x..." for a type that
/// the dump does not describe.
std::string commandShowing(const Jvm& jvm, std::string_view type, Address address);
std::string commandShowingClass(const Jvm& jvm, const Class& klass);

}  // namespace jddr
