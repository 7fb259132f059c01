#pragma once

#include "hotspot/vm_structs.h"

namespace jddr::hotspot::recovery {

/// libjvm's variables as they were when it had been loaded, made from its file. For x86-64.
class LibraryData {
 public:
  /// Throws Unanswerable if the file is not at hand. What the dump has of them is given up if it
  /// `isOverwritten`.
  LibraryData(const AddressSpace& memory, const Module& module, bool isOverwritten);

  /// All of the library's writable memory.
  AddressRange range() const { return range_; }
  uint64_t word(Address address) const;
  /// Gives the dump what it lacks of `part`, which the VM never changes.
  void restore(AddressRange part) const;
  /// Gives the dump what it takes to read vmStructs.
  void restoreStructureTables() const;
  /// Where `text` first stands among the library's constants, or 0.
  Address findConstant(std::string_view text) const;
  Address exported(std::string_view name) const;

 private:
  void relocate();
  void applyConstantStores();
  void store(Address address, uint64_t value);

  const AddressSpace& memory_;
  const Module& module_;
  uint64_t bias_ = 0;
  AddressRange range_;
  AddressRange dynamic_;
  std::vector<AddressRange> readOnly_;
  std::shared_ptr<std::vector<uint8_t>> bytes_;
};

}  // namespace jddr::hotspot::recovery
