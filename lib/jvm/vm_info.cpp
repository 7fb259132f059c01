#include "jvm/vm_info.h"

#include <map>

namespace jddr {

std::string javaVersionOfOpenJ9(std::string_view build) {
  for (const std::string_view mark : {"(build ", "JRE "}) {
    if (build.find(mark) == std::string_view::npos) continue;
    const std::string_view rest = build.substr(build.find(mark) + mark.size());
    const std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789._"));
    if (!version.empty()) return std::string(version);
  }
  return {};
}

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
