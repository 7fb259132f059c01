#pragma once

#include "commands/inspect/c_value.h"
#include "commands/invocation.h"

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

}  // namespace jddr
