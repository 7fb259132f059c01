#include "jvm/heap.h"

#include <algorithm>

namespace jddr {

void addObjectSpans(Region& region, AddressRange used, std::span<const AddressRange> holes,
                    uint32_t method, uint64_t parameter) {
  const auto addUpTo = [&](Address end) {
    if (end > used.start)
      region.spans.push_back({{used.start, end}, Span::Content::objects, method, parameter});
  };
  auto hole = std::ranges::lower_bound(holes, used.start, {}, &AddressRange::start);
  if (hole != holes.begin()) --hole;
  for (; hole != holes.end() && hole->start < used.end; ++hole) {
    if (hole->empty()) continue;
    addUpTo(hole->start);
    used.start = std::max(used.start, hole->end);
  }
  addUpTo(used.end);
}

}  // namespace jddr
