#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "memory/address_space.h"
#include "types/structure_table.h"

namespace jddr {

/// The names under which releases describe something, separated by spaces. Generated code keeps
/// one static instance for each accessor; its address is the key to the binding.
struct MemberNames {
  enum class Kind { structure, field, constant };

  Kind kind;
  std::string_view structures;  ///< Empty for a constant that may be anywhere.
  std::string_view members;     ///< One that is spelt `Type::name` belongs to that type.
};

/// What one dump says of a MemberNames.
struct Binding {
  const Structure* structure = nullptr;
  const StructureField* field = nullptr;
  FieldType type;
  std::optional<uint64_t> constant;

  bool found() const { return structure != nullptr || constant.has_value(); }
};

/// How a heap slot holds a reference or a class: `base + (slot << shift)`, with 0 for null.
struct SlotEncoding {
  unsigned bytes = 0;
  Address base = 0;
  unsigned shift = 0;

  Address decode(uint64_t slot) const { return slot == 0 ? 0 : base + (slot << shift); }
};

/// One dump's memory and structures: what every pointer refers to. Thread-safe once bootstrapped.
class Context {
 public:
  Context(const AddressSpace& memory, StructureTable structures);
  ~Context();

  const AddressSpace& memory() const { return memory_; }
  const Target& target() const { return memory_.target(); }
  unsigned wordSize() const { return target().pointerSize; }
  const StructureTable& structures() const { return structures_; }

  /// Searches the structure table on the first call only.
  const Binding& bind(const MemberNames& names) const;
  /// Like bind(), but throws Unanswerable, with the name, if this VM does not describe it.
  const Binding& require(const MemberNames& names) const;

  /// Records that an answer rests on `what`, a structure that the VM does not describe and that
  /// was recognised by its contents. `info` and --verbose show the phrase to the user.
  void noteRecognised(std::string_view what) const;
  /// Those noted so far, sorted, without repeats.
  std::vector<std::string> recognised() const;

  /// Full words until the VM's bootstrap says otherwise.
  SlotEncoding objectReferences;
  SlotEncoding classReferences;
  /// The dump lacks the VM's own variables, and only some of them were put back.
  bool lostItsVariables = false;
  AddressRange rebuiltVariables;  ///< Those that were put back where the VM does not describe them.

 private:
  class Bindings;

  const AddressSpace& memory_;
  StructureTable structures_;
  std::unique_ptr<Bindings> bindings_;
  mutable std::mutex recognisedMutex_;
  mutable std::set<std::string, std::less<>> recognised_;
};

}  // namespace jddr
