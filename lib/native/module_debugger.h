#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "memory/address_space.h"

struct Dwarf;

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

  explicit ModuleDebugger(const AddressSpace& memory, std::string debugFolder = {});
  ~ModuleDebugger();

  bool hasUnwindTable(Address pc) const;
  /// Visits the callers of `frame` in turn, with the registers that a call preserves.
  void forEachCaller(const Registers& frame, bool isCaller, const Visitor& visit) const;
  /// The function or variable that holds `address`, or null.
  const NativeSymbol* symbolAt(Address address) const;
  /// A scalar, a variable of up to 8 bytes, is found much sooner.
  std::optional<NativeSymbol> findSymbol(const Module& module,
                                         const std::function<bool(std::string_view name)>& isWanted,
                                         bool isScalar = false) const;
  /// The DWARF of the module that holds `pc`, or null. `bias` is added to the addresses in it.
  Dwarf* dwarfAt(Address pc, uint64_t& bias) const;
  /// By its number in DWARF.
  std::optional<uint64_t> registerOf(const Registers& frame, unsigned number) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a module's .gnu_debuglink says. The name is empty if it has none.
struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

/// The module's separate debug file, or an empty path. It is sought by build-id and by name: in
/// `debugFolder`, under the sysroot, beside the module and in /usr/lib/debug. A file counts only if
/// its build-id is the module's or, where there is none, its checksum is the link's.
std::string findDebugFile(const AddressSpace& memory, const Module& module, const DebugLink& link,
                          const std::string& debugFolder);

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
