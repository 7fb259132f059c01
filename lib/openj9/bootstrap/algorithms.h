#pragma once

#include "types/context.h"

namespace jddr::openj9 {

/// Throws Unanswerable, with its name, if the VM has a newer version of an algorithm than is known.
void requireKnownAlgorithms(const Context& context);

}  // namespace jddr::openj9
