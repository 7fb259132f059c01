#include "hotspot/stacks/vm_data.h"

namespace jddr::hotspot::execution {

// The exported variables are spread all through the others.
std::vector<AddressRange> vmVariables(const Context& context) {
  constexpr uint64_t kMargin = 256 << 10;
  constexpr uint64_t kMaxSpread = 16 << 20;
  if (context.lostItsVariables) return {context.rebuiltVariables};
  std::vector<Address> exported;
  for (const Structure& structure : context.structures().all())
    for (const StructureField& field : structure.fields)
      if (field.staticAddress.value_or(0) > kMaxSpread) exported.push_back(*field.staticAddress);
  if (exported.empty()) return {};
  std::ranges::sort(exported);
  const Address middle = exported[exported.size() / 2];
  const AddressRange near{std::max(exported.front(), middle - kMaxSpread) - kMargin,
                          std::min(exported.back(), middle + kMaxSpread) + kMargin};

  std::vector<AddressRange> ranges;
  for (const Segment& segment : context.memory().dump().segments) {
    const auto first = std::ranges::lower_bound(exported, segment.range.start);
    if (!segment.writable || first == exported.end() || *first >= segment.range.end) continue;
    if (const AddressRange part = segment.range.intersection(near); !part.empty())
      ranges.push_back(part);
  }
  return ranges;
}

}  // namespace jddr::hotspot::execution
