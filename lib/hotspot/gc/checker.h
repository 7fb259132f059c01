#pragma once

#include <span>

#include "hotspot/gc/spaces.h"
#include "hotspot/gc/tracer.h"
#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

class HotSpotChecker final : public HeapChecker {
 public:
  /// `activeTops` is OpenBuffers'. `reached` is null unless the heap was traced.
  HotSpotChecker(const Jvm& jvm, std::span<const Space> spaces, std::span<const Address> activeTops,
                 const ReachedObjects* reached);

  void checkObjects(std::span<const HeapObject> objects,
                    std::vector<Problem>& problems) const override;
  void checkTables(const IsObject& isObject, std::vector<Problem>& problems) const override;
  bool mayDangle(const HeapObject& object) const override;

 private:
  const Context& context_;
  const Classes& classes_;
  const HotSpotObjects& objects_;
  std::span<const Space> spaces_;
  std::span<const Address> activeTops_;
  const ReachedObjects* reached_;
  bool isCollecting_;
};

}  // namespace jddr::hotspot
