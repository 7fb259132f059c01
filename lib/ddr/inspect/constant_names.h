#pragma once

#include "commands/inspect/c_value.h"
#include "commands/parsing.h"

namespace jddr {

/// The name of each bit of `flags` among the dump's constants that begin with `prefix`. Bits that
/// have none come last, as one number.
Words flagNames(const Context& context, std::string_view prefix, uint64_t flags);

/// An enumerator's name, or flags joined by " | ". Empty if the field is known as neither.
std::string constantNames(const Context& context, const Structure& owner,
                          const StructureField& field, const CValue& read);

}  // namespace jddr
