#include <fmt/format.h>

#include <bit>
#include <map>

#include "base/text.h"
#include "commands/heap/heap_commands.h"

namespace jddr {
namespace {

constexpr size_t kFreeEntriesTextRows = 20;

struct FreeTotal {
  uint64_t entries = 0;
  uint64_t bytes = 0;
  uint64_t largest = 0;

  void add(const FreeEntry& entry) {
    ++entries;
    bytes += entry.bytes;
    largest = std::max(largest, entry.bytes);
  }
  /// The share of the free bytes that one allocation could not have.
  double fragmentation() const {
    return bytes == 0 ? 0 : 1 - static_cast<double>(largest) / static_cast<double>(bytes);
  }
};

Table::Row poolRow(const FreePool& pool) {
  FreeTotal total;
  for (const FreeEntry& entry : pool.entries) total.add(entry);
  return {pool.name,
          Value::address(pool.address),
          total.entries,
          total.bytes,
          pool.countedEntries,
          pool.countedBytes,
          pool.darkMatterBytes,
          pool.hints.size()};
}

void runFreelist(Invocation& invocation) {
  const Jvm& jvm = invocation.jvm();
  std::vector<FreePool> pools = jvm.heap().freePools(invocation.work.diagnostics);
  if (pools.empty() && invocation.work.diagnostics.complete()) {
    throw Unanswerable(
        fmt::format("the {} collector keeps no free lists; 'regions' shows its free space",
                    jvm.info().collector));
  }
  std::vector<FreeEntry> entries;
  for (const FreePool& pool : pools)
    entries.insert(entries.end(), pool.entries.begin(), pool.entries.end());
  std::ranges::sort(entries, {}, &FreeEntry::address);
  FreeTotal total;
  std::map<uint64_t, FreeTotal> bySize;
  for (const FreeEntry& entry : entries) {
    total.add(entry);
    bySize[std::bit_floor(entry.bytes)].add(entry);
  }

  Report& report = invocation.report;
  report.table("entries",
               invocation.limited(Table::of({"address", "bytes"}, std::move(entries),
                                            [](const FreeEntry& entry) -> Table::Row {
                                              return {Value::Hex{entry.address}, entry.bytes};
                                            }),
                                  kFreeEntriesTextRows));
  report.line();
  report.table(
      "sizes",
      Table::of({"at_least", "entries", "bytes"}, std::vector(bySize.begin(), bySize.end()),
                [](const auto& size) -> Table::Row {
                  return {Value::Size{size.first}, size.second.entries, size.second.bytes};
                }));
  report.line();
  report.table("pools", Table::of({"name", "address", "entries", "bytes", "counted_entries",
                                   "counted_bytes", "dark_matter_bytes", "hints"},
                                  std::move(pools), poolRow));
  report.line();
  report.facts("total", {{"entries", total.entries},
                         {"bytes", Value::Size{total.bytes}},
                         {"largest", Value::Size{total.largest}},
                         {"fragmentation", Value::Share{total.fragmentation()}}});
}

}  // namespace

Command freelistCommand() {
  return {"freelist",
          "List the collector's free entries, with their sizes and fragmentation",
          {kLimitOption},
          "freelist --limit 100",
          runFreelist};
}

}  // namespace jddr
