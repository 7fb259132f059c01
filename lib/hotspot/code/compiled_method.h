#pragma once

#include <optional>
#include <vector>

#include "hotspot/code/code_cache.h"

namespace jddr::hotspot::execution {

/// One of the methods that are active at a pc: the compiled method, or one inlined into it.
struct Scope {
  Address method = 0;
  int bci = 0;  ///< -1 while a synchronized method takes or gives up its lock.
  // Positions in the debugging information; 0 for none.
  uint32_t locals = 0;
  uint32_t operands = 0;
  uint32_t monitors = 0;
};

/// Where the compiler left a local, an operand or a monitor's object.
struct ScopeValue {
  enum class Kind {
    absent,  ///< Dead, or an object that escape analysis took apart.
    primitive,
    reference,
    narrowReference,
    primitiveConstant,
    referenceConstant,
  };

  Kind kind = Kind::absent;
  Place place;
  unsigned bytes = 0;     ///< Of a primitive.
  uint64_t constant = 0;  ///< A primitive's value, or the address of a reference's slot.
};

/// An nmethod's debugging information.
class CompiledMethod {
 public:
  CompiledMethod(const Context& context, const CodeBlob& blob);

  Address method() const { return method_; }
  /// The slots of the objects that the code refers to.
  AddressRange constants() const { return constants_; }

  /// If the frame waits to be deoptimized, where it keeps the pc that `pc` replaced.
  std::optional<Address> originalPcSlot(Address pc, Address sp) const;
  bool describes(Address pc) const;
  /// Innermost first. Between two records, those of the next; the method alone if there is none.
  std::vector<Scope> scopesAt(Address pc) const;

  std::vector<ScopeValue> values(uint32_t position) const;
  /// The objects of a scope's monitors, outermost first, without those that were optimized away.
  std::vector<ScopeValue> lockedObjects(uint32_t position) const;

 private:
  struct Record {
    Address pc = 0;
    uint32_t scope = 0;
  };

  std::optional<Record> recordFrom(Address pc) const;

  const Context& context_;
  CodeBlob blob_;
  Address method_ = 0;
  AddressRange constants_;
  Address metadata_ = 0;
  Address scopes_ = 0;
  AddressRange records_;
};

}  // namespace jddr::hotspot::execution
