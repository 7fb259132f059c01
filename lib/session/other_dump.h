#pragma once

#include <functional>
#include <string>

#include "session/session.h"

namespace jddr {

/// Opens another dump for the length of `use`. Its diagnostics and errors begin with its path.
void withOtherDump(const std::string& path, const OpenOptions& options, Work& work,
                   const std::function<void(Session&)>& use);

}  // namespace jddr
