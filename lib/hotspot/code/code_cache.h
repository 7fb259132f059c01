#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jvm/jvm.h"
#include "types/context.h"

namespace jddr::hotspot::execution {

/// One allocation in the code cache.
struct CodeBlob {
  enum class Kind { stub, compiledMethod, nativeWrapper, upcallStub };

  Kind kind = Kind::stub;
  std::string_view name;
  AddressRange range;  ///< From its header.
  AddressRange code;
  uint64_t frameBytes = 0;    ///< With the return address; 0 if it builds no frame of a fixed size.
  Address frameComplete = 0;  ///< Where its prologue ends; 0 if unknown.
  Address oopMaps = 0;

  Address address() const { return range.start; }
  bool isMethod() const { return kind == Kind::compiledMethod || kind == Kind::nativeWrapper; }
};

/// Where the VM keeps the code that it generates.
class CodeCache {
 public:
  explicit CodeCache(const Context& context);

  bool contains(Address address) const { return heapAt(address) != nullptr; }
  std::optional<CodeBlob> blobAt(Address address) const;

  AddressRange interpreter() const { return interpreter_; }
  /// Where a Java method returns to if C++ called it.
  Address callStubReturn() const { return callStubReturn_; }

 private:
  struct Heap {
    AddressRange range;
    Address segmentMap = 0;
    unsigned segmentShift = 0;
  };

  const Heap* heapAt(Address address) const;

  const Context& context_;
  std::vector<Heap> heaps_;
  AddressRange interpreter_;
  Address callStubReturn_ = 0;
};

/// The generated code, the Method or the bytecodes that hold `address`.
std::optional<CodeLocation> locateCode(const Jvm& jvm, const CodeCache& cache, Address address);

/// Searches a sorted table in the dump: the first index whose key is `wanted` or more, or `count`.
template <class KeyAt>
uint64_t firstAtLeast(uint64_t count, int64_t wanted, const KeyAt& keyAt) {
  uint64_t low = 0;
  while (low < count) {
    const uint64_t middle = low + (count - low) / 2;
    if (keyAt(middle) < wanted) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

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
