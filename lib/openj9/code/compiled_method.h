#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/target.h"
#include "structures/openj9/jit.h"

namespace jddr::openj9::code {

/// How compiled code calls and saves on one CPU. The VM has this in code and describes none of it:
/// see runtime/oti/stackwalk.h, runtime/util/jitregs.c and MethodMetaData.c. Sizes are in slots.
struct Linkage {
  /// How a method's registerSaveDescription says what its prologue saved, and where.
  enum class Saves { pushed, maskThenOffset, offsetThenMask, power };

  /// By the JIT's number for each, which is also its place in a saved set.
  std::vector<std::string_view> registers;
  std::vector<unsigned> argumentRegisters;
  /// In the order in which a J2I frame keeps them.
  std::vector<unsigned> preservedRegisters;
  std::string_view javaStackPointer;
  Saves saves = Saves::maskThenOffset;

  // What the glue between compiled code and a helper pushes.
  unsigned dataResolveSlots = 0;
  unsigned slotsBeforeDataResolveSaves = 0;
  unsigned recompilationSlots = 0;
  unsigned staticResolveSlots = 0;
  unsigned virtualResolveSlots = 0;

  bool hasFloatArgumentRegisters = true;
  /// 32-bit x86: a helper's parameters are on the stack, and a callee pops its arguments.
  bool calleePops = false;
  bool registerMapStartsHigh = false;
  bool alignedMaps = false;
  uint32_t internalPointerBit = 0x8000'0000;
};

/// Throws Unanswerable for a CPU that OpenJ9 has no compiler for.
const Linkage& linkageOf(const Target& target);

/// One method of those that are active at a pc.
struct InlinedScope {
  Address method = 0;
  std::optional<int> bci;
  Bytes monitorMask;  ///< Which of StackMap::liveMonitors it entered.
};

/// What a frame holds at a pc. Bit i of each mask is for CompiledMethod::mappedSlot(i).
struct StackMap {
  uint32_t registers = 0;
  Bytes references;
  Bytes liveMonitors;
  Bytes stackAllocated;  ///< An object starts at the slot.
  /// From the frame's base. Each holds an array that the code has a pointer into.
  std::vector<int64_t> pinningOffsets;
};

inline bool hasBit(Bytes mask, size_t bit) {
  return bit / 8 < mask.size() && (mask[bit / 8] >> bit % 8 & 1) != 0;
}

/// The J9JITExceptionTable of one compiled body, as runtime/compiler/runtime/MethodMetaData.c
/// reads it. Each `pc` is a return address. Damage throws CorruptData.
class CompiledMethod {
 public:
  explicit CompiledMethod(const J9JITExceptionTablePointer& metadata);

  const J9JITExceptionTablePointer& metadata() const { return metadata_; }
  /// From the stack pointer to the frame's base, where the return address is.
  uint64_t frameBytes() const { return frameBytes_; }
  uint64_t argumentBytes() const { return argumentBytes_; }

  /// Innermost first. The last is the compiled method itself; unloaded methods are left out.
  std::vector<InlinedScope> scopesAt(Address pc) const;
  std::optional<StackMap> stackMapAt(Address pc) const;

  /// The arguments' bits come first.
  size_t mappedArguments() const;
  size_t mappedSlots() const;
  Address mappedSlot(Address base, size_t bit) const;
  /// Sets, by register number, where the frame keeps its caller's registers.
  void locateSavedRegisters(Address base, std::vector<Address>& locations) const;

 private:
  struct MapEntry {
    uint64_t firstOffset = 0;  ///< Of the code that it describes.
    Address position = 0;      ///< A TR_ByteCodeInfo.
    Address stackMap = 0;      ///< This entry, or the last one before it that has slots.
  };

  void readMaps();
  const MapEntry* entryAt(Address pc) const;
  Address registerMapOf(Address stackMap) const;
  Address slotBitsOf(Address stackMap) const;
  bool hasLiveMonitors(Address slotBits) const;
  Bytes maskAt(Address address) const;
  std::vector<int64_t> pinningOffsets(Address stackMap) const;

  J9JITExceptionTablePointer metadata_;
  J9JITStackAtlasPointer atlas_;
  const Linkage* linkage_;
  Address start_;
  uint64_t frameBytes_;
  uint64_t argumentBytes_;
  unsigned offsetBytes_ = 0;
  unsigned maskBytes_ = 0;
  std::vector<MapEntry> maps_;
};

AddressRange warmCodeOf(const J9JITExceptionTablePointer& metadata);
/// Empty if the body is in one piece.
AddressRange coldCodeOf(const J9JITExceptionTablePointer& metadata);

}  // namespace jddr::openj9::code
