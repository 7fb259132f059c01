#include <fmt/format.h>

#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kCallSiteTextRows = 40;

void drawFootprint(const Canvas& out, const Footprint& footprint) {
  Value::Record bytesByKey;
  for (const FootprintPart& part : footprint.parts) bytesByKey.emplace_back(part.key, part.bytes);
  out->setAll({{"writable_bytes", footprint.writableBytes}, {"parts", bytesByKey}});
  out->line("Writable memory of the process: " + humanBytes(footprint.writableBytes),
            Style::heading);
  const auto total = static_cast<double>(std::max<uint64_t>(footprint.writableBytes, 1));
  const auto row = [total](const FootprintPart& part) -> Table::Row {
    if (!part.bytes) return {nullptr, nullptr, part.label};
    return {Value::Size{*part.bytes}, Value::Share{static_cast<double>(*part.bytes) / total},
            part.label};
  };
  out->show(Table::of({"bytes", "share", "part"}, footprint.parts, row));
  out->line(
      "(unexplained: what the collector, the compilers and native libraries map for themselves)",
      Style::faint);
  const auto& malloc = footprint.malloc;
  out->set("malloc", malloc ? Value(Value::Record{{"heaps", malloc->heaps},
                                                  {"in_use_bytes", malloc->inUseBytes},
                                                  {"free_bytes", malloc->freeBytes}})
                            : Value());

  constexpr size_t kTextRows = 10;
  const auto held = [](const HeldMemory& each) -> Table::Row {
    return {Value::Size{each.tally.bytes}, each.tally.instances, nameOf(each.kind),
            Value::Hex{each.example}, Value::textOrNull(each.holder)};
  };
  out->line();
  out->line("Owned by Java objects; with no holder, by dead ones", Style::heading);
  out.table("held", {"bytes", "objects", "kind", "example", "holder"}, footprint.held, held,
            kTextRows);
  const auto file = [](const std::pair<std::string, uint64_t>& each) {
    return Table::Row{Value::Size{each.second}, each.first};
  };
  out->line();
  out->line("Mapped files", Style::heading);
  out.table("mapped_files", {"bytes", "path"}, footprint.mappedFiles, file, kTextRows);
}

}  // namespace

Value categoryValue(const NativeCategory& category) {
  return Value::Record{{"name", category.name},
                       {"bytes", category.bytes},
                       {"allocations", category.allocations},
                       {"children", Value::listOf(category.children, categoryValue)}};
}

void visitCategory(const NativeCategory& category, size_t depth,
                   const std::function<void(const NativeCategory&, size_t depth)>& visit) {
  if (category.bytes == 0) return;
  visit(category, depth);
  NativeCategory own{"Other", category.bytes, category.allocations};
  for (const NativeCategory& child : category.children) {
    visitCategory(child, depth + 1, visit);
    own.bytes -= std::min(own.bytes, child.bytes);
    own.allocations -= std::min(own.allocations, child.allocations);
  }
  if (own.bytes != 0 && own.bytes != category.bytes) visit(own, depth + 1);
}

Value allocationValue(const Allocation& block) {
  return Value::Record{{"address", Value::Hex{block.range.start}},
                       {"bytes", block.range.size()},
                       {"call_site", block.callSite},
                       {"category", block.category},
                       {"damage", Value::textOrNull(block.damage)}};
}

Table callSiteTable(std::vector<CallSiteTotal> sites) {
  const auto row = [](const CallSiteTotal& each) {
    return Table::Row{each.blocks, each.bytes, each.largestBytes, each.callSite};
  };
  return Table::of({"blocks", "bytes", "largest_bytes", "call_site"}, std::move(sites), row);
}

void draw(const Canvas& out, const answers::Native& native) {
  drawFootprint(out, native);
  out->list("categories", native.categories, categoryValue);
  out->line();
  if (native.categories.empty()) {
    if (!native.advice.empty()) out->print<Style::faint>("({})", native.advice);
    return;
  }
  std::vector<Table::Row> rows;
  for (const NativeCategory& root : native.categories)
    visitCategory(root, 0, [&](const NativeCategory& category, size_t depth) {
      rows.push_back({Value::Size{category.bytes}, category.allocations,
                      std::string(2 * depth, ' ') + category.name});
    });
  out->line("The VM's own accounts", Style::heading);
  out->show(Table::of({"bytes", "allocations", "category"}, std::move(rows), std::identity()));
}

void draw(const Canvas& out, answers::CallSites sites) {
  const auto [blocks, bytes] = sites.total;
  out->table("call_sites", out.limited(callSiteTable(std::move(sites.sites)), kCallSiteTextRows));
  out->line(fmt::format("{} in {}, {} with damaged tags", humanBytes(bytes),
                        countOf(blocks, "block"), sites.damaged.size()),
            sites.damaged.empty() ? Style::plain : Style::alert);
  out->set("total", Value::Record{{"blocks", blocks}, {"bytes", bytes}});
  out->list("damaged", sites.damaged, allocationValue);
}

}  // namespace jddr
