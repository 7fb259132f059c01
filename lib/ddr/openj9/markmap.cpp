#include <array>

#include "base/text.h"
#include "ddr/groups.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/mark_map.h"

namespace jddr {
namespace {

using openj9::gc::MarkBits;
using openj9::gc::MarkMap;

constexpr size_t kMarkedTextRows = 40;

/// An argument that must be there, and lie in the heap or just past its end.
Address heapAddress(const Invocation& call, const MarkMap& map, std::string_view name) {
  if (!call.has(name)) throw UsageError("{} is required", name);
  const Address address = call.address(name);
  if (!map.covered().contains(name == "END" ? address - 1 : address))
    throw Unanswerable("{} is not in the heap, which is {} to {}", hex(address),
                       hex(map.covered().start), hex(map.covered().end));
  return address;
}

/// The bits of each region's part of `range`. The map is committed only where the heap is.
std::vector<std::pair<AddressRange, MarkBits>> slicesOf(const Invocation& call, const MarkMap& map,
                                                        AddressRange range) {
  std::vector<std::pair<AddressRange, MarkBits>> slices;
  for (const Region& region : call.jvm().heap().regions()) {
    const AddressRange part = region.range.intersection(range).intersection(map.covered());
    if (part.empty() || region.spans.empty()) continue;
    call.work.diagnostics.attempt("cannot read a region's marks",
                                  [&] { slices.emplace_back(part, map.slice(part)); });
  }
  return slices;
}

void showMarkMap(Invocation& call, const MarkMap& map) {
  uint64_t marks = 0;
  for (const auto& [range, bits] : slicesOf(call, map, map.covered())) marks += bits.count(range);
  call.report.facts("mark_map", {{"address", Value::Hex{map.address()}},
                                 {"heap_start", Value::Hex{map.covered().start}},
                                 {"heap_end", Value::Hex{map.covered().end}},
                                 {"bits", Value::Hex{map.bitsAddress()}},
                                 {"bytes_per_bit", map.grainBytes()},
                                 {"marked", marks}});
}

void showOneMark(Invocation& call, const MarkMap& map) {
  const Address address = heapAddress(call, map, "ADDRESS");
  std::optional<Address> previous;
  std::optional<Address> next;
  for (const auto& [range, bits] : slicesOf(call, map, map.covered())) {
    if (range.start < address)
      if (const auto last = bits.last(range.intersection({0, address}))) previous = last;
    if (const AddressRange after = range.intersection({address + 1, UINT64_MAX});
        !next && !after.empty())
      next = bits.first(after);
  }
  const AddressRange own{address, address + 1};
  call.report.facts("mark", {{"address", Value::Hex{address}},
                             {"marked", map.slice(own).first(own).has_value()},
                             {"word", Value::Hex{map.wordFor(address)}},
                             {"mask", Value::Hex{map.maskFor(address)}},
                             {"previous_marked", Value::address(previous.value_or(0))},
                             {"next_marked", Value::address(next.value_or(0))}});
}

void showMarkedRange(Invocation& call, const MarkMap& map) {
  const AddressRange wanted{heapAddress(call, map, "ADDRESS"), heapAddress(call, map, "END")};
  if (wanted.empty()) throw UsageError("END must be above ADDRESS");
  std::vector<Address> marked;
  for (const auto& [range, bits] : slicesOf(call, map, wanted))
    for (auto each = bits.first(range); each; each = bits.first({*each + 1, range.end}))
      marked.push_back(*each);
  const size_t count = marked.size();
  const auto row = [&jvm = call.jvm()](Address object) -> Table::Row {
    return {Value::Hex{object}, classNameAt(jvm, object)};
  };
  call.canvas().table("objects", {"address", "class"}, std::move(marked), row, kMarkedTextRows);
  call.report.facts("total", {{"marked", count}});
}

void showHeapOfWord(Invocation& call, const MarkMap& map) {
  if (!call.has("ADDRESS")) throw UsageError("ADDRESS is required");
  const Address word = call.address("ADDRESS");
  if (word < map.bitsAddress() || word > map.wordFor(map.covered().end - 1))
    throw Unanswerable(hex(word) + " is not in the mark map");
  const uint64_t index = (word - map.bitsAddress()) / call.jvm().context().wordSize();
  const Address start = map.covered().start + index * map.bytesPerWord();
  call.report.facts(
      "heap", {{"start", Value::Hex{start}}, {"end", Value::Hex{start + map.bytesPerWord()}}});
}

void runMarkmap(Invocation& call) {
  using Action = void (*)(Invocation&, const MarkMap&);
  constexpr auto kActions = std::to_array<std::pair<std::string_view, Action>>({
      {"show", showMarkMap},
      {"ismarked", showOneMark},
      {"near", showOneMark},
      {"bits", showOneMark},
      {"scanrange", showMarkedRange},
      {"frombits", showHeapOfWord},
  });
  const Jvm& jvm = requireOpenJ9(call);
  const std::string query = toLower(call.text("QUERY", "show"));
  const auto* action =
      std::ranges::find(kActions, query, &std::pair<std::string_view, Action>::first);
  if (action == kActions.end())
    throw UsageError("'{}' is no query; give show, ismarked, near, bits, scanrange or frombits",
                     query);
  action->second(call, call.has("--map") ? MarkMap(jvm, call.address("--map")) : MarkMap(jvm));
  const bool inFlux = openj9::gc::isCollecting(jvm) || openj9::gc::isMarkingConcurrently(jvm);
  if (!inFlux && openj9::gc::hasCompacted(jvm))
    call.work.diagnostics.add(
        "the last global collection compacted the heap and reused the map, so these bits may be "
        "no marks; 'path' tells whether an object is alive");
  call.report.line(inFlux ? "A collection was running, so the marks may be incomplete."
                          : "Objects made or moved since the last marking have no true marks.",
                   Style::faint);
}

}  // namespace

Command markmapCommand() {
  return newCommand(
      "markmap", "Ask the collector's mark map which objects it last found alive",
      {{"QUERY", "",
        "show; ismarked, near or bits ADDRESS; scanrange ADDRESS END; frombits ADDRESS"},
       {"ADDRESS", "", "An address in the heap, or for frombits in the map"},
       {"END", "", "The end of the range to scan"},
       {"--map", "ADDRESS", "Read this MM_HeapMap instead of the collector's current one"},
       kLimitOption},
      "markmap ismarked 0xffe01230", runMarkmap, {}, {"!markmap"});
}

}  // namespace jddr
