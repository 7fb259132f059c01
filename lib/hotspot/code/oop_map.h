#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotspot/code/code_cache.h"

namespace jddr::hotspot::execution {

/// Where compiled code keeps a value.
struct Place {
  bool inRegister = false;
  /// The register's number in the VM, or the distance in bytes from the frame's stack pointer.
  uint64_t position = 0;

  bool operator==(const Place&) const = default;
};

/// What a compiled frame or a stub holds at one pc.
struct OopMap {
  struct Reference {
    Place place;
    bool narrow = false;
  };
  struct SavedRegister {
    uint64_t number = 0;
    Place place;
  };

  std::vector<Reference> references;
  std::vector<SavedRegister> savedRegisters;  ///< The caller's.
};

/// Nothing unless `pc` is a safepoint.
std::optional<OopMap> findOopMap(const Context& context, const CodeBlob& blob, Address pc);

/// The name of a register by its number in the VM.
std::string registerName(const Context& context, uint64_t number);

}  // namespace jddr::hotspot::execution
