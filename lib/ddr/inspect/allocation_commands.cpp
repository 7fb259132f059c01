#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/parsing.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

const Allocations& j9AllocationsOf(const Invocation& call) {
  requireOpenJ9(call);
  return allocationsOf(call).value();
}

/// "name", "allocsize", or empty.
std::string allocationOrder(const Invocation& call) {
  std::string order = call.text("--sort");
  if (!order.empty() && order != "name" && order != "allocsize")
    throw UsageError("the order must be name or allocsize");
  return order;
}

void runFindAllCallSites(Invocation& call) {
  std::vector<CallSiteTotal> totals = totalByCallSite(j9AllocationsOf(call));
  if (allocationOrder(call) != "allocsize") std::ranges::sort(totals, {}, &CallSiteTotal::callSite);
  call.report.line(" blocks   bytes largest callsite", Style::heading);
  for (const CallSiteTotal& each : totals)
    call.report.print("{:7} {:7} {:7} {}", each.blocks, each.bytes, each.largestBytes,
                      each.callSite);
  call.report.set("call_sites", callSiteTable(std::move(totals)).toValue());
}

void runFindCallSite(Invocation& call) {
  Words parts = splitAt(',', call.text("SITE", "*"));
  if (parts.size() > 3) throw UsageError("usage: !findcallsite SITE[,START[,END]]");
  const Address first = parts.size() > 1 ? evaluate(call.session, parts[1]).value : 0;
  const Address last = parts.size() > 2 ? evaluate(call.session, parts[2]).value : UINT64_MAX;
  const std::string pattern = "*" + parts[0] + (parts[0].find(':') == std::string::npos ? "*" : "");
  std::vector<Allocation> blocks = j9AllocationsOf(call).blocks;
  std::erase_if(blocks, [&](const Allocation& each) {
    return each.header < first || each.header > last || !matchesWildcard(pattern, each.callSite);
  });
  const std::string order = allocationOrder(call);
  if (order == "name") std::ranges::stable_sort(blocks, {}, &Allocation::callSite);
  if (order == "allocsize")
    std::ranges::stable_sort(blocks, std::greater(),
                             [](const auto& each) { return each.range.size(); });
  const Context& context = call.jvm().context();
  for (const Allocation& block : blocks)
    call.report.print(" !j9x {},{} // {}", paddedAddress(context, block.range.start),
                      paddedAddress(context, block.range.size()), block.callSite);
  call.report.print("Call site count = {}", blocks.size());
  const size_t count = blocks.size();
  call.report.set("blocks", Value::LazyList{count, [blocks = std::move(blocks)](size_t index) {
                                              return allocationValue(blocks[index]);
                                            }});
}

void runFindHeader(Invocation& call) {
  const Address address = call.address("ADDRESS");
  const Allocation* innermost = nullptr;
  for (const Allocation& block : j9AllocationsOf(call).blocks)
    if (block.header <= address && address < block.range.end) innermost = &block;
  call.report.set("block", innermost == nullptr ? Value() : allocationValue(*innermost));
  if (innermost == nullptr) return call.report.line("No memory allocation header found");
  call.report.print("Found memory allocation header, !j9x {:#x},{:#x}", innermost->range.start,
                    innermost->range.size());
  call.report.fact("Header", commandShowing(call.jvm(), "J9MemTag", innermost->header));
  call.report.fact("Call site", innermost->callSite);
  call.report.fact("Category", innermost->category);
  if (!innermost->damage.empty()) call.report.fact("Damage", innermost->damage);
}

}  // namespace

Commands allocationCommands() {
  constexpr Parameter kOrder{"--sort", "name|allocsize", "The order; sort:name says the same"};
  return {
      newCommand("!findallcallsites", "Total OpenJ9's native blocks by call site", {kOrder},
                 "!findallcallsites sort:allocsize", runFindAllCallSites),
      newCommand(
          "!findcallsite", "List the native blocks from a call site",
          {{"SITE", "", "A part of its name, with * as a wildcard; then [,START[,END]]"}, kOrder},
          "!findcallsite segment.c", runFindCallSite, {}, {"!printallcallsites"}),
      newCommand("!findheader", "Find the native block that holds an address",
                 {{"ADDRESS", "", "Any address in the block", Parameter::Count::required}},
                 "!findheader vm->mainThread", runFindHeader),
  };
}

}  // namespace jddr
