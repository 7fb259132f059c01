#include <fmt/format.h>

#include "base/text.h"
#include "commands/heap/census.h"
#include "commands/heap/heap_commands.h"

namespace jddr {
namespace {

constexpr size_t kRegionsTextRows = 40;

struct KindOfRegion {
  std::string kind;
  uint64_t regions = 0;
  RegionUsage usage;
};

std::vector<KindOfRegion> groupByKind(const std::vector<Region>& regions,
                                      const std::vector<RegionUsage>& usage) {
  std::vector<KindOfRegion> kinds;
  for (size_t i = 0; i < regions.size(); ++i) {
    auto group = std::ranges::find(kinds, regions[i].kind, &KindOfRegion::kind);
    if (group == kinds.end()) group = kinds.insert(group, {regions[i].kind});
    ++group->regions;
    group->usage += usage[i];
  }
  return kinds;
}

void runRegions(Invocation& invocation) {
  const std::vector<Region>& regions = invocation.jvm().heap().regions();
  const std::vector<RegionUsage>& usage = censusOf(invocation).walk.usage;
  const Table each{{"start", "end", "kind", "objects", "object_bytes", "free_bytes",
                    "overhead_bytes", "unknown_bytes"},
                   regions.size(),
                   [&regions, &usage](size_t index) -> Table::Row {
                     const RegionUsage& used = usage[index];
                     return {Value::Hex{regions[index].range.start},
                             Value::Hex{regions[index].range.end},
                             regions[index].kind,
                             used.objects,
                             used.objectBytes,
                             used.freeBytes,
                             used.overheadBytes,
                             used.unknownBytes};
                   }};
  invocation.report.table("regions", invocation.limited(each, kRegionsTextRows));

  const std::vector<KindOfRegion> kinds = groupByKind(regions, usage);
  invocation.report.line();
  for (const auto& [kind, count, used] : kinds) {
    invocation.report.fact(
        kind, fmt::format(
                  "{}: {} in objects, {} free{}", countOf(count, "region"),
                  humanBytes(used.objectBytes), humanBytes(used.freeBytes),
                  used.unknownBytes == 0 ? "" : ", " + humanBytes(used.unknownBytes) + " unknown"));
  }
}

}  // namespace

Command regionsCommand() {
  return {"regions",
          "Account for every byte of the heap, region by region",
          {kLimitOption},
          "regions --limit 0",
          runRegions};
}

}  // namespace jddr
