#pragma once

#include "hotspot/gc/references.h"
#include "hotspot/objects/mark_words.h"
#include "hotspot/objects/shapes.h"
#include "jvm/jvm.h"

namespace jddr::hotspot {

class HotSpotObjects final : public ObjectModel {
 public:
  HotSpotObjects(const Jvm& jvm, Diagnostics& damage);

  const VmLayout& layout() const override { return layout_; }
  unsigned arrayBase(JavaType elementType) const override;
  Object objectAt(Address address) const override;
  ObjectHeader header(const Object& object) const override;
  void arrayData(const Object& array, std::vector<AddressRange>& chunks) const override;
  const Class* classOfMirror(const Object& mirror) const override;
  void decodeSlots(std::span<uint64_t> slots) const override;
  Address decodeHandle(uint64_t word) const override { return references_.decodeHandle(word); }

  const Shapes& shapes() const { return shapes_; }
  const References& references() const { return references_; }
  const MarkWords& markWords() const { return markWords_; }
  /// Why there is no object at `address`. Sets `kind` and `message`.
  Problem explainNoObject(Address address) const;

 private:
  const Context& context_;
  const Classes& classes_;
  Shapes shapes_;
  References references_;
  MarkWords markWords_;
  VmLayout layout_;
};

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& jvm, Diagnostics& damage);

inline const HotSpotObjects& objectsOf(const Jvm& jvm) {
  return static_cast<const HotSpotObjects&>(jvm.objects());
}

}  // namespace jddr::hotspot
