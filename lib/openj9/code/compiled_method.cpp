#include "openj9/code/compiled_method.h"

#include <utility>

namespace jddr::openj9::code {
namespace {

/// TR_ByteCodeInfo::_callerIndex can name no more.
constexpr size_t kMaxInlinedSites = 4096;
/// In the last byte of a map's slot bits.
constexpr uint8_t kLiveMonitorsFollow = 0x80;
/// In place of a description of saved registers that holds for the whole method.
constexpr uint64_t kShrinkWrapped = 0xDEAD;

bool hasWideOffsets(const J9JITExceptionTablePointer& metadata) {
  if (const auto flag = JitConstants::JIT_METADATA_GC_MAP_32_BIT_OFFSETS(metadata.context()))
    return metadata.flags().anyBitsIn(*flag);
  return metadata.endPC() - metadata.startPC() >= UINT16_MAX;  // Before the flag was added.
}

std::optional<int> bciOf(const TR_ByteCodeInfoPointer& position) {
  const int bci = position._byteCodeIndex().value();
  return bci < 0 ? std::nullopt : std::optional(bci);
}

}  // namespace

CompiledMethod::CompiledMethod(const J9JITExceptionTablePointer& metadata)
    : metadata_(metadata),
      atlas_(metadata.gcStackAtlas()),
      linkage_(&linkageOf(metadata.context().target())),
      start_(metadata.startPC().value()),
      frameBytes_(uint64_t{metadata.totalFrameSize().as<uint16_t>()} *
                  metadata.context().wordSize()),
      argumentBytes_(uint64_t{metadata.slots().as<uint16_t>()} * metadata.context().wordSize()) {
  constexpr uint64_t kMaxCodeBytes = 1 << 28;
  if (metadata.endWarmPC().value() - start_ > kMaxCodeBytes)
    throw CorruptData(metadata.address(), "a compiled method's bounds are impossible");
  if (!atlas_.isNull()) readMaps();
}

void CompiledMethod::readMaps() {
  // The blob does not say when the maps lost that word; this field came one release later.
  if (metadata_.context().target().architecture == Architecture::s390x &&
      !J9JavaVMPointer::extendedRuntimeFlags2Offset(metadata_.context()))
    throw CorruptData(atlas_.address(),
                      "before OpenJ9 0.15 a stack map on s390x may have a word for the high "
                      "halves of registers, and such maps are not read");
  offsetBytes_ = linkage_->alignedMaps || hasWideOffsets(metadata_) ? 4 : 2;
  maskBytes_ = atlas_.numberOfMapBytes().value();
  Address next = atlas_.add(1).address() + maskBytes_;
  MapEntry entry;
  for (unsigned left = atlas_.numberOfMaps().value(); left != 0; --left) {
    entry.firstOffset = atlas_.memory().readUnsigned(next, offsetBytes_);
    const TR_ByteCodeInfoPointer position(atlas_.context(), next + offsetBytes_);
    entry.position = position.address();
    if (position._doNotProfile() != 0) {  // Here the bit means that the entry has no slots.
      next = position.add(1).address();
    } else {
      entry.stackMap = next;
      const Address slotBits = slotBitsOf(next);
      next = slotBits + maskBytes_ * (hasLiveMonitors(slotBits) ? 2 : 1);
    }
    maps_.push_back(entry);
  }
}

const CompiledMethod::MapEntry* CompiledMethod::entryAt(Address pc) const {
  // The call ends just before its return address. Only the first map may start at the pc itself.
  const uint64_t offset = pc - start_;
  const auto after = std::partition_point(
      maps_.begin(), maps_.end(), [&](const MapEntry& each) { return each.firstOffset < offset; });
  if (after != maps_.begin()) return &*std::prev(after);
  return after != maps_.end() && after->firstOffset == offset ? &*after : nullptr;
}

Address CompiledMethod::registerMapOf(Address stackMap) const {
  return stackMap + offsetBytes_ + 2 * sizeof(uint32_t);  // Past the position and the saves.
}

Address CompiledMethod::slotBitsOf(Address stackMap) const {
  const AddressSpace& memory = atlas_.memory();
  const Address registers = registerMapOf(stackMap);
  const Address after = registers + sizeof(uint32_t);
  const bool listsInternalPointers =
      (memory.read<uint32_t>(registers) & linkage_->internalPointerBit) != 0 &&
      !atlas_.internalPointerMap().isNull();
  return listsInternalPointers ? after + 1 + memory.read<uint8_t>(after) : after;
}

bool CompiledMethod::hasLiveMonitors(Address slotBits) const {
  return (atlas_.memory().read<uint8_t>(slotBits + maskBytes_ - 1) & kLiveMonitorsFollow) != 0;
}

Bytes CompiledMethod::maskAt(Address address) const {
  return atlas_.memory().bytes(address, maskBytes_);
}

std::vector<InlinedScope> CompiledMethod::scopesAt(Address pc) const {
  const Address outermost = metadata_.ramMethod().address();
  const MapEntry* entry = entryAt(pc);
  if (entry == nullptr) return {{outermost, std::nullopt, {}}};

  // A position's bci is in the method of the site that it names; that site has the caller's.
  std::vector<InlinedScope> scopes;
  TR_ByteCodeInfoPointer position(metadata_.context(), entry->position);
  const TR_InlinedCallSitePointer sites = metadata_.inlinedCalls();
  for (size_t depth = 0; !sites.isNull() && position._callerIndex() >= 0; ++depth) {
    if (depth == kMaxInlinedSites)
      throw CorruptData(sites.address(), "the inlined calls form a cycle");
    const TR_InlinedCallSitePointer site =
        sites.addOffset(position._callerIndex() * (sites.structureSize() + maskBytes_));
    const bool hasMonitors = site._byteCodeInfo()._isSameReceiver() != 0;  // Its meaning in a site.
    const bool isUnloaded = site._methodInfo().anyBitsIn(1);
    if (!isUnloaded) {
      scopes.push_back({site._methodInfo().address(), bciOf(position),
                        hasMonitors ? maskAt(site.add(1).address()) : Bytes()});
    }
    position = site._byteCodeInfo();
  }
  scopes.push_back({outermost, bciOf(position), maskAt(atlas_.add(1).address())});
  return scopes;
}

std::optional<StackMap> CompiledMethod::stackMapAt(Address pc) const {
  const MapEntry* entry = entryAt(pc);
  if (entry == nullptr || entry->stackMap == 0) return std::nullopt;
  StackMap map;
  map.registers = atlas_.memory().read<uint32_t>(registerMapOf(entry->stackMap));
  if (!atlas_.internalPointerMap().isNull()) map.registers &= ~linkage_->internalPointerBit;
  const Address slotBits = slotBitsOf(entry->stackMap);
  map.references = maskAt(slotBits);
  if (hasLiveMonitors(slotBits)) map.liveMonitors = maskAt(slotBits + maskBytes_);
  // Both side tables start by naming the prologue's map, at which they do not hold yet.
  const PointerPointer allocated = atlas_.stackAllocMap();
  if (!allocated.isNull() && allocated.at(0).address() != entry->stackMap)
    map.stackAllocated = maskAt(allocated.add(1).address());
  map.pinningOffsets = pinningOffsets(entry->stackMap);
  return map;
}

std::vector<int64_t> CompiledMethod::pinningOffsets(Address stackMap) const {
  const PointerPointer table = atlas_.internalPointerMap();
  if (table.isNull() || table.at(0).address() == stackMap) return {};
  // A length, the first slot's index and offset, then each array with its internal pointers.
  const I16Pointer first = I16Pointer::cast(table.add(1)).addOffset(linkage_->alignedMaps ? 2 : 1);
  U8Pointer cursor = U8Pointer::cast(first.add(2));
  std::vector<int64_t> offsets(cursor.at(0).value());
  cursor = cursor.add(1);
  for (int64_t& offset : offsets) {
    offset =
        (first.at(1) + IDATA(table.context().target(), cursor.at(0)).slotsToBytes()).as<int64_t>();
    cursor = cursor.add(2 + cursor.at(1));
  }
  return offsets;
}

size_t CompiledMethod::mappedArguments() const { return atlas_.numberOfParmSlots().value(); }

size_t CompiledMethod::mappedSlots() const {
  const int localBytes = std::max(0, -atlas_.localBaseOffset().value());
  return mappedArguments() + static_cast<size_t>(localBytes) / atlas_.context().wordSize();
}

Address CompiledMethod::mappedSlot(Address base, size_t bit) const {
  const UDATAPointer frame(atlas_.context(), base);
  const size_t arguments = mappedArguments();
  if (bit < arguments) return frame.addOffset(atlas_.parmBaseOffset()).add(bit).address();
  return frame.addOffset(atlas_.localBaseOffset()).add(bit - arguments).address();
}

void CompiledMethod::locateSavedRegisters(Address base, std::vector<Address>& locations) const {
  const unsigned word = metadata_.context().wordSize();
  const uint64_t description = metadata_.registerSaveDescription().value();
  if (lowBits(description >> 16, 16) == kShrinkWrapped)
    throw CorruptData(metadata_.address(),
                      "the method is shrink-wrapped, as OpenJ9 did until 0.10, and where such a "
                      "frame saves its registers is not read");
  uint64_t saved = lowBits(description, 16);
  Scalar offset = lowBits(description >> 16, 16);
  switch (linkage_->saves) {
    case Linkage::Saves::maskThenOffset: break;
    case Linkage::Saves::offsetThenMask:
      saved = description & 0xFFFF'0000;
      offset = lowBits(description, 16);
      break;
    case Linkage::Saves::power:
      saved = lowBits(description, 17) << 15;
      offset = lowBits(description >> 17, 15);
      break;
    case Linkage::Saves::pushed:
      if (metadata_.prologuePushes() == 0) return;
      offset = word * (metadata_.scalarTempSlots() + metadata_.objectTempSlots() +
                       metadata_.prologuePushes());
      break;
  }
  auto next = UDATAPointer(metadata_.context(), base).subOffset(offset);
  for (size_t number = 0; number < locations.size(); ++number)
    if ((saved >> number & 1) != 0) locations[number] = std::exchange(next, next.add(1)).address();
}

AddressRange warmCodeOf(const J9JITExceptionTablePointer& metadata) {
  return {metadata.startPC().value(), metadata.endWarmPC().value()};
}

AddressRange coldCodeOf(const J9JITExceptionTablePointer& metadata) {
  if (metadata.startColdPC() == 0) return {};
  return {metadata.startColdPC().value(), metadata.endPC().value()};
}

}  // namespace jddr::openj9::code
