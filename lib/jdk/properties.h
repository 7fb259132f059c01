#pragma once

#include <map>
#include <string>

#include "base/dump_text.h"
#include "jvm/jvm.h"

namespace jddr {

/// java.lang.System's properties, by name. Throws Unanswerable if the VM had not yet made them.
std::map<std::string, DumpText> systemPropertiesOf(const Jvm& jvm, Diagnostics& diagnostics);

}  // namespace jddr
