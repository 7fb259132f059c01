#pragma once

#include "shell/filters.h"

namespace jddr {

/// grep with jdmpview's options. `words` follow its name.
Filter makeGrep(const Words& words);

}  // namespace jddr
