#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "hotspot/code/code_cache.h"
#include "hotspot/code/method.h"
#include "hotspot/gc/zgc/stack_colors.h"
#include "hotspot/stacks/frame_layout.h"
#include "jdk/object_reader.h"
#include "types/pointers.h"

namespace jddr::hotspot::execution {

/// What all stacks of one VM share, and what has been read for them so far. Thread-safe.
class Runtime {
 public:
  explicit Runtime(const Jvm& dumpedJvm);

  /// Throws CorruptData if there is no method at `address`.
  const Method& method(Address address) const;
  const ReferenceMap& references(const Method& method, unsigned bci) const;

  Address word(Address base, int64_t index = 0) const { return memory.readWord(slot(base, index)); }
  /// These two wrap as the target's pointers do.
  Address slot(Address base, int64_t index) const {
    return UDATAPointer(context, base).add(index).address();
  }
  Address past(Address base, Scalar bytes) const {
    return VoidPointer(context, base).addOffset(bytes).address();
  }
  /// The object that a full-width slot outside the heap refers to. `color` is of StackColors.
  Address objectIn(Address slot, uint16_t color = 0) const;
  Address objectOf(uint64_t word, uint16_t color) const;
  StackColors colorsOf(Address javaThread) const;
  Address narrowObjectIn(Address slot) const;
  /// The object that starts at `address`, for a value that may be anything.
  std::optional<Object> probe(Address address) const;

  const Jvm& jvm;
  const Context& context;
  const AddressSpace& memory;
  const unsigned wordBytes;
  const FrameLayout& layout;
  const CodeCache code;
  const Classes& classes;
  const ObjectModel& objects;
  const ObjectReader reader;
  const Class* const threadClass;  ///< java.lang.Thread; null if the dump lacks it.

 private:
  AddressRange reservedHeap_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, Method> methods_;
  mutable std::map<std::pair<Address, unsigned>, ReferenceMap> referenceMaps_;
};

}  // namespace jddr::hotspot::execution
