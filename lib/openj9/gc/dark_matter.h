#pragma once

#include "openj9/gc/mark_map.h"
#include "openj9/gc/object_model.h"

namespace jddr::openj9::gc {

/// Tells the dead objects that a sweep left in place, because they lay in gaps too small for a free
/// list. What they refer to may be gone.
class DarkMatter {
 public:
  DarkMatter(const Jvm& jvm, const std::vector<VmRegion>& regions);

  /// No, unless the mark map shows it.
  bool includes(Address object) const { return !mapInFlux_ && mayInclude(object); }
  /// Also yes for any unmarked object while the map is being filled.
  bool mayInclude(Address object) const;

 private:
  bool isInSmallGap(const MarkBits& marks, AddressRange region, Address object) const;

  const HeaderParser& parser_;
  const std::vector<VmRegion>& regions_;
  std::optional<MarkMap> map_;  ///< None where no dead object is walked.
  bool mapInFlux_;
  uint64_t maxGapBytes_ = 0;
};

}  // namespace jddr::openj9::gc
