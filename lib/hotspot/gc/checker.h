#pragma once

#include <span>

#include "hotspot/gc/spaces.h"
#include "hotspot/gc/tracing/reached_objects.h"
#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

class HotSpotChecker final : public HeapChecker {
 public:
  /// `activeTops` is OpenBuffers'. `reached` gets a value when the heap is traced.
  HotSpotChecker(const Jvm& jvm, std::span<const Space> spaces, std::span<const Address> activeTops,
                 const std::optional<ReachedObjects>& reached);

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
  const std::optional<ReachedObjects>& reached_;
  bool isCollecting_;
};

}  // namespace jddr::hotspot
