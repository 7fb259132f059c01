#pragma once

#include <deque>
#include <map>

#include "openj9/gc/collector.h"
#include "openj9/gc/mark_map.h"
#include "openj9/gc/region_table.h"

// The state of balanced's copying collection, in a dump that was taken during one.

namespace jddr::openj9::gc {

/// Visits what each thread keeps for each age of the objects that it copies.
void forEachCompactGroup(
    const Jvm& jvm, Diagnostics& damage,
    const std::function<void(J9VMThreadPointer, MM_CopyForwardCompactGroupPointer)>& visit);

/// Whether the region is being emptied. Its marks have then been cleared.
bool isEvacuating(const Jvm& jvm, const VmRegion& region);

/// The mark map, with the word that each copying thread has not yet written to it.
class FlushedMarks {
 public:
  FlushedMarks(const Jvm& jvm, Diagnostics& damage);

  /// Valid while this lives.
  MarkBits slice(AddressRange range);

 private:
  const Jvm& jvm_;
  std::multimap<uint64_t, uint64_t> pendingByWordIndex_;
  std::deque<std::vector<uint8_t>> copies_;
};

}  // namespace jddr::openj9::gc
