#pragma once

#include "commands/command.h"
#include "jdk/summary.h"

namespace jddr {

/// A reference is an address or null, and a char is its code.
Value valueOf(const JavaValue& value);

/// A field's type as in Java source.
std::string typeNameOf(const Field& field);

/// "bootstrap", or the loader's class and the name that it was given.
std::string describeLoader(const Jvm& jvm, const Loader& loader, Diagnostics& diagnostics);

/// The classes that a parameter names. Throws Unanswerable if there is none.
std::vector<const Class*> requireClasses(const Invocation& invocation, std::string_view parameter);

/// The same for a filter, where a name that matches nothing only earns a warning.
std::vector<const Class*> filterClasses(const Invocation& invocation, std::string_view parameter);

}  // namespace jddr
