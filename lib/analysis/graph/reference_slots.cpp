#include "analysis/graph/reference_slots.h"

#include <map>

namespace jddr {

HeapBytes::HeapBytes(const Jvm& jvm) : jvm_(jvm) {
  if (jvm.store() != nullptr) return;
  for (const Region& region : jvm.heap().regions()) {
    for (const Span& span : region.spans) {
      const Address start = span.range.start;
      if (!windows_.empty() && start < windows_.back().range.end) continue;
      const Bytes bytes = jvm.memory().bytesFrom(start);
      if (!bytes.empty()) windows_.push_back({{start, start + bytes.size()}, bytes.data()});
    }
  }
}

ReferenceSlots::ReferenceSlots(const Jvm& jvm)
    : classes_(jvm.classes()),
      model_(jvm.objects()),
      store_(jvm.store()),
      file_(store_ != nullptr ? store_->file().data() : nullptr),
      bytes_(jvm),
      slotBytes_(jvm.storedForm().referenceBytes),
      byteOrder_(jvm.storedForm().byteOrder) {
  std::map<decltype(Layout().key()), uint32_t> known;
  for (const Class& klass : classes_.all()) {
    Layout layout{Kind::damaged};  // That matters only if an instance is read.
    Diagnostics().attempt({}, [&] { layout = layOut(klass); });
    const auto [entry, isNew] = known.emplace(layout.key(), static_cast<uint32_t>(layouts_.size()));
    if (isNew) layouts_.push_back(std::move(layout));
    layoutIndexes_.push_back(entry->second);
  }
}

ReferenceSlots::Layout ReferenceSlots::layOut(const Class& klass) {
  if (store_ != nullptr && store_->listsReferences())
    return {.kind = klass.kind == ClassKind::primitiveArray ? Kind::none : Kind::listed};
  if (klass.isArray())
    return {.kind = klass.kind == ClassKind::objectArray ? Kind::elements : Kind::none};
  Layout layout;
  std::vector<uint32_t> weak;
  for (const Field& field : classes_.fields(klass).instance) {
    if (field.type != JavaType::reference) continue;
    if (isQueueLink(field)) referenceNextOffset_ = field.offset;
    const bool isWeak = isWeakField(field);
    if (field.untraced && !isReferent(field)) continue;
    if (field.offset > UINT32_MAX - slotBytes_) return {.kind = Kind::damaged};
    (isWeak ? weak : layout.offsets).push_back(field.offset);
    if (layout.endOffset == 0) layout.firstOffset = field.offset;
    layout.endOffset = std::max(layout.endOffset, field.offset + slotBytes_);
  }
  layout.strongCount = static_cast<uint32_t>(layout.offsets.size());
  layout.offsets.insert(layout.offsets.end(), weak.begin(), weak.end());
  if (layout.offsets.empty()) return layout;
  if (store_ != nullptr) layout.placeInRecord = store_->placeInRecord(klass, layout.firstOffset);
  layout.kind = klass.strength == ReferenceStrength::finalizer ? Kind::finalizer : Kind::fields;
  return layout;
}

void ReferenceSlots::addTo(Fingerprint& fingerprint) const {
  for (const uint32_t index : layoutIndexes_) fingerprint.add(index);
  for (const Layout& layout : layouts_) {
    fingerprint.add(static_cast<uint64_t>(layout.kind), layout.strongCount);
    for (const uint32_t offset : layout.offsets) fingerprint.add(offset);
  }
}

// Once the collector has found a Finalizer's referent dead it sets `next`, and from then on keeps
// the referent until finalize() has run. See ReferenceProcessor::discover_reference().
bool ReferenceSlots::awaitsFinalization(Address finalizer) const {
  if (referenceNextOffset_ == 0) return false;
  uint64_t next =
      loadUnsigned(bytes_.at(finalizer, referenceNextOffset_, slotBytes_), slotBytes_, byteOrder_);
  model_.decodeSlots({&next, 1});
  return next != 0;
}

void SlotReader::findChunks(const HeapObject& array) {
  chunks_.clear();
  const Class& klass = slots_.classes_.all()[array.classIndex];
  slots_.model_.arrayData({array.address, &klass, array.bytes, array.length}, chunks_);
}

void SlotReader::throwDamage(const HeapObject& object) const {
  const Class& klass = slots_.classes_.all()[object.classIndex];
  throw CorruptData(klass.address, "the fields of " + klass.name + " cannot be read");
}

}  // namespace jddr
