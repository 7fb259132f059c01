#pragma once

#include <optional>
#include <vector>

#include "types/context.h"

namespace jddr::hotspot {

struct ZHeapView;

/// Where the last relocation of one ZGC generation put each object. Offsets in, offsets out.
class ZForwardingTable {
 public:
  enum class Generation { young, old };

  /// The older ZGC has one table for both. Throws CorruptData or Unanswerable.
  ZForwardingTable(const ZHeapView& z, Generation generation);

  /// Whether the page that was at `offset` was chosen for relocation.
  bool covers(uint64_t offset) const {
    const uint64_t granule = offset >> granuleShift_;
    return granule < pages_.size() && !pages_[granule].entries.empty();
  }
  /// Nothing if the object has not moved. Never throws.
  std::optional<uint64_t> find(uint64_t offset) const;

 private:
  /// One page's hash table.
  struct Page {
    uint64_t start = 0;
    unsigned alignmentShift = 0;
    Bytes entries;
  };

  Page readPage(Address address) const;

  const Context* context_;
  unsigned granuleShift_;
  bool inPages_;  ///< 11 keeps each hash table in its ZPage, and lays entries out differently.
  std::vector<Page> pages_;  ///< By granule.
};

}  // namespace jddr::hotspot
