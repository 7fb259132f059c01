#pragma once

#include <elfutils/libdw.h>

#include "native/module_debugger.h"
#include "native/unwinder.h"

namespace jddr {

/// What DWARF's location expressions are evaluated in.
struct DwarfFrame {
  const AddressSpace& memory;
  const ModuleDebugger& debugger;
  const NativeFrame& frame;
  Address callerSp = 0;  ///< 0 if unknown.
  uint64_t bias = 0;
  Dwarf_Die function;  ///< The one that owns the frame, into which others may be inlined.
};

/// The parameters of the frame's function, or of one that was inlined into it.
std::vector<NativeArgument> readArguments(const DwarfFrame& context, Dwarf_Die function);

}  // namespace jddr
