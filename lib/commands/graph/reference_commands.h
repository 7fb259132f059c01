#pragma once

#include "commands/command.h"

namespace jddr {

/// roots, referrers and path.
Commands referenceCommands();

}  // namespace jddr
