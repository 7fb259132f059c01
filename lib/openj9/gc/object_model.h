#pragma once

#include "openj9/gc/header_parser.h"
#include "openj9/gc/region_table.h"

namespace jddr::openj9::gc {

class J9ObjectModel : public ObjectModel {
 public:
  J9ObjectModel(const Jvm& jvm, Diagnostics& damage);

  static const J9ObjectModel& of(const Jvm& jvm) {
    return static_cast<const J9ObjectModel&>(jvm.objects());
  }
  const HeaderParser& parser() const { return parser_; }

  const VmLayout& layout() const override { return layout_; }
  unsigned arrayBase(JavaType elementType) const override;
  Object objectAt(Address address) const override;
  ObjectHeader header(const Object& object) const override;
  void arrayData(const Object& array, std::vector<AddressRange>& chunks) const override;
  const Class* classOfMirror(const Object& mirror) const override;
  void decodeSlots(std::span<uint64_t> slots) const override;
  Address decodeHandle(uint64_t word) const override;

 private:
  /// Throws CorruptData unless there is an object of a loaded class.
  Parsed parseObject(Address address) const;
  int32_t identityHash(const Object& object, const Parsed& parsed) const;
  std::string lockState(const Object& object) const;

  const Jvm& jvm_;
  const Classes& classes_;
  HeaderParser parser_;
  VmLayout layout_;
  std::vector<VmRegion> segregatedRegions_;  ///< There an object takes a whole cell.
};

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& jvm, Diagnostics& damage);

/// The identity hash of an object that has not moved since it was first asked for.
int32_t hashOfAddress(const Jvm& jvm, Address object);

}  // namespace jddr::openj9::gc
