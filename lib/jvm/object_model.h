#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jvm/classes.h"
#include "types/context.h"

namespace jddr {

struct Object {
  Address address = 0;
  const Class* klass = nullptr;
  uint64_t bytes = 0;   ///< All that it occupies, with arraylet leaves and off-heap data.
  uint32_t length = 0;  ///< Of an array.
};

struct ObjectHeader {
  uint64_t word = 0;  ///< HotSpot's mark word, or OpenJ9's class slot with its flags.
  std::optional<int32_t> identityHash;  ///< If the program has asked for it.
  std::optional<unsigned> age;
  std::string lock;                ///< "unlocked", "thin", "inflated", "biased", "reserved", ...
  std::vector<std::string> flags;  ///< "moved", "remembered", "off-heap", ...
};

struct VmLayout {
  SlotEncoding references;
  SlotEncoding classPointers;
  unsigned alignment = 8;
  unsigned objectHeaderBytes = 0;
  unsigned arrayHeaderBytes = 0;  ///< Through the length, or to the data where the VM fixes that.
  bool compactHeaders = false;
  unsigned minimumFieldBytes = 1;
  /// Of a source that does not record the layout: how it was worked out, and what was chosen.
  std::string origin;
};

/// How the VM lays out one object. Thread-safe. Damage throws CorruptData.
class ObjectModel {
 public:
  virtual ~ObjectModel() = default;

  virtual const VmLayout& layout() const = 0;
  /// Where the elements of a contiguous array of that type start.
  virtual unsigned arrayBase(JavaType elementType) const = 0;

  /// The object that starts at `address`, or its copy if a collection has moved it.
  virtual Object objectAt(Address address) const = 0;
  virtual ObjectHeader header(const Object& object) const = 0;
  /// Appends the ranges that hold the array's elements, in order and without padding.
  virtual void arrayData(const Object& array, std::vector<AddressRange>& chunks) const = 0;
  /// The class that a java.lang.Class object stands for; null for a primitive type.
  virtual const Class* classOfMirror(const Object& mirror) const = 0;

  /// Turns the raw contents of heap slots into the addresses that the heap walk reports: expands,
  /// uncolours and follows forwarding. Never throws; a bad slot just decodes to a bad address.
  virtual void decodeSlots(std::span<uint64_t> slots) const = 0;
  /// The same for a full-width reference outside the heap: a handle, a stack slot, a VM field.
  virtual Address decodeHandle(uint64_t word) const = 0;
};

}  // namespace jddr
