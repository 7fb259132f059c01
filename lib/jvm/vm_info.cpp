#include "jvm/vm_info.h"

#include <map>

namespace jddr {

std::vector<CallSiteTotal> totalByCallSite(const Allocations& allocations) {
  std::map<std::string_view, CallSiteTotal> bySite;
  for (const Allocation& block : allocations.blocks) {
    CallSiteTotal& total = bySite[block.callSite];
    total = {block.callSite, total.blocks + 1, total.bytes + block.range.size(),
             std::max(total.largestBytes, block.range.size())};
  }
  std::vector<CallSiteTotal> totals;
  totals.reserve(bySite.size());
  for (const auto& [site, total] : bySite) totals.push_back(total);
  std::ranges::stable_sort(totals, std::greater(), &CallSiteTotal::bytes);
  return totals;
}

}  // namespace jddr
