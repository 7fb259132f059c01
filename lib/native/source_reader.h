#pragma once

#include "native/module_debugger.h"
#include "native/unwinder.h"

namespace jddr {

/// Reads what DWARF says of a frame. Not thread-safe.
class SourceReader {
 public:
  SourceReader(const AddressSpace& memory, const ModuleDebugger& debugger);
  ~SourceReader();

  /// Appends the frames that were inlined into `frame`, innermost first, and then the frame itself,
  /// each with its line and arguments. `callerSp` is 0 if it is unknown.
  void expand(const NativeFrame& frame, Address callerSp, std::vector<NativeFrame>& frames);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jddr
