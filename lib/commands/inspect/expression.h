#pragma once

#include "commands/inspect/c_value.h"
#include "commands/parsing.h"

namespace jddr {

/// The value of an address expression: C's `+ - *`, `&`, casts, `->`, `.` and `[]`, on numbers,
/// `vm` and `TYPE::name`. The first number is hexadecimal; later ones are decimal unless they have
/// 0x. Sums count bytes and wrap at the target's word. Only names need a JVM.
/// The result may refer to the text of `expression`.
/// Throws UsageError for a wrong expression, and CorruptData where the dump lacks what it reads.
CValue evaluate(Session& session, std::string_view expression);

/// The names that may follow `path`, which ends in "->" or "::".
Words membersAfter(Session& session, std::string_view path);

}  // namespace jddr
