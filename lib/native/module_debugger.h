#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "memory/address_space.h"

namespace jddr {

struct NativeSymbol {
  AddressRange range;
  std::string_view name;  ///< As the linker knows it.
};

/// The unwind tables and symbols of the process's ELF modules, through libdw. They come from the
/// dump's own copy of a module, or from a file with the same build-id, and never from the network.
class ModuleDebugger {
 public:
  /// Returns false to stop. `isCaller` says that `pc` is a return address.
  using Visitor = std::function<bool(const Registers& frame, bool isCaller)>;

  explicit ModuleDebugger(const AddressSpace& memory);
  ~ModuleDebugger();

  bool hasUnwindTable(Address pc) const;
  /// Visits the callers of `frame` in turn, with only their `pc`, `sp` and `fp`.
  void forEachCaller(const Registers& frame, bool isCaller, const Visitor& visit) const;
  /// The function or variable that holds `address`, or null.
  const NativeSymbol* symbolAt(Address address) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A loaded module put back in the order of its ELF file, with no sections: enough for its unwind
/// tables and exported symbols. Empty if it is no ELF file, or the dump lacks its read-only parts.
std::vector<char> rebuildElfFile(const AddressSpace& memory, const Module& module);

/// One step up a 64-bit Windows stack, by the unwind data in the dump's copy of the module. Nothing
/// if the dump lacks that, or it is no such module. The outermost frame's caller has a `pc` of 0.
std::optional<Registers> windowsCallerOf(const AddressSpace& memory, const Registers& frame,
                                         bool isCaller);

/// The function that holds `address`, if a 64-bit Windows module exports it and has its bounds.
std::optional<NativeSymbol> windowsSymbolAt(const AddressSpace& memory, Address address);

}  // namespace jddr
