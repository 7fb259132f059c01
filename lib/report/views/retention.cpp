#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kDominatorTextRows = 25;
constexpr size_t kHeldTextRows = 5;
constexpr size_t kWasteTextRows = 15;

void drawLiveHeap(const Canvas& out, const Tally& live) {
  out->set("live_heap", Value::Record{{"instances", live.instances}, {"bytes", live.bytes}});
  out->fact("Live heap", humanBytes(live.bytes) + " in " + countOf(live.instances, "object"));
}

void drawParent(const Canvas& out, const answers::Retainer& parent,
                const std::optional<answers::Retainer>& above) {
  const auto nameAndAddress = [](const answers::Retainer& each) {
    return displayNameOf(each, each.mirrored) + " at " + hex(each.address);
  };
  const bool live = parent.retainedBytes != 0;
  out->setAll({{"live", live},
               {"retained_bytes", parent.retainedBytes},
               {"dominator", Value::address(above ? above->address : 0)}});
  out->fact("Object", nameAndAddress(parent));
  out->fact("Retains", live ? humanBytes(parent.retainedBytes) : "nothing: it is dead");
  if (live) out->fact("Dominator", above ? nameAndAddress(*above) : "none: no one object holds it");
}

Value suspectValue(const LeakSuspect& suspect) {
  const auto held = [](const HistogramRow& row) {
    return Value::Record{
        {"name", row.name}, {"instances", row.tally.instances}, {"bytes", row.tally.bytes}};
  };
  return Value::Record{{"kind", nameOf(suspect.kind)},
                       {"address", Value::address(suspect.object.address)},
                       {"class", suspect.object.klass->name},
                       {"instances", suspect.instances},
                       {"retained_bytes", suspect.retainedBytes},
                       {"share", Value::Share{suspect.share}},
                       {"summary", suspect.summary},
                       {"holds", Value::listOf(suspect.holds.rows, held)},
                       {"root", rootValue(suspect.path.root)},
                       {"path", stepsValue(suspect.path.steps)}};
}

void drawSuspect(const Canvas& out, size_t number, const LeakSuspect& suspect,
                 const std::string& root) {
  out->line();
  out->print<Style::heading>("Suspect {}: {}", number, suspect.summary);
  if (suspect.instances > 1) out->line("The path to the largest:");
  drawPath(out, root, suspect.path);
  const std::vector<HistogramRow>& rows = suspect.holds.rows;
  out->print("Holds {}:", countOf(suspect.holds.total.instances, "object"));
  for (const HistogramRow& row : firstOf(rows, kHeldTextRows))
    out->print("  {:>10}  {:>11}  {}", humanBytes(row.tally.bytes), withCommas(row.tally.instances),
               row.name);
  if (rows.size() > kHeldTextRows)
    out->line("  ... and " + countOf(rows.size() - kHeldTextRows, "more class", "more classes"),
              Style::faint);
}

}  // namespace

void draw(const Canvas& out, const answers::Dominators& dominators) {
  drawLiveHeap(out, dominators.liveHeap);
  if (dominators.parent) drawParent(out, *dominators.parent, dominators.dominator);
  out->line();
  const auto row = [out](const answers::Retainer& each) -> Table::Row {
    return {Value::address(each.address), each.klass->name,
            Value::Size{each.bytes},      Value::Size{each.retainedBytes},
            Value::Share{each.share},     Value::textOrNull(out.shown(each.detail))};
  };
  out.table("objects", {"address", "class", "bytes", "retained_bytes", "share", "detail"},
            dominators.children, row, kDominatorTextRows);
}

void draw(const Canvas& out, answers::Leaks leaks) {
  drawLiveHeap(out, leaks.liveHeap);
  out->line();
  const auto row = [](const LeakSuspect& each) -> Table::Row {
    return {nameOf(each.kind), Value::address(each.object.address), each.object.klass->name,
            each.instances,    Value::Size{each.retainedBytes},     Value::Share{each.share}};
  };
  const Table table = out.limited(Table::of(
      {"kind", "address", "class", "instances", "retained_bytes", "share"}, leaks.suspects, row));
  leaks.suspects.resize(table.rowCount);
  out->list("suspects", leaks.suspects, suspectValue);
  if (leaks.suspects.empty()) {
    return out->print(
        "No suspects: no object or class retains {:.0f}% of it. Try --min-share or 'dominators'.",
        leaks.minShare * 100);
  }
  out->show(table);
  for (size_t index = 0; index < leaks.suspects.size(); ++index)
    drawSuspect(out, index + 1, leaks.suspects[index], leaks.rootDescriptions[index]);
}

void draw(const Canvas& out, answers::Waste waste) {
  Value::Record total;
  if (waste.strings) {
    const auto row = [out](const answers::DuplicateText& each) -> Table::Row {
      return {Value::address(each.address), each.copies, Value::Size{each.wastedBytes}, each.length,
              out.value(each.text),         each.holder};
    };
    out->line("Duplicate strings waste " + humanBytes(waste.stringBytes), Style::heading);
    out.table("duplicate_strings",
              {"address", "copies", "wasted_bytes", "length", "text", "holder"}, *waste.strings,
              row, kWasteTextRows);
    total.emplace_back("duplicate_string_bytes", waste.stringBytes);
  }
  if (waste.collections) {
    std::unordered_map<Address, std::string> holders;
    for (size_t index = 0; index < waste.collectionHolders.size(); ++index)
      holders[(*waste.collections)[index].worst] = waste.collectionHolders[index];
    const auto row = [holders](const WastefulCollections& each) -> Table::Row {
      return {each.klass->name,
              each.isEmpty ? "empty" : "sparse",
              each.instances,
              Value::Size{each.wastedBytes},
              Value::address(each.worst),
              holders.at(each.worst)};
    };
    if (waste.strings) out->line();
    out->line("Empty and sparse collections waste " + humanBytes(waste.collectionBytes),
              Style::heading);
    out.table("collections", {"class", "kind", "instances", "wasted_bytes", "worst", "holder"},
              std::move(*waste.collections), row, kWasteTextRows);
    total.emplace_back("collection_bytes", waste.collectionBytes);
  }
  out->set("total", std::move(total));
}

void draw(const Canvas& out, const std::vector<Tile>& treemap) {
  const auto tile = [](const Tile& each) {
    return Value::Record{{"name", each.name},
                         {"field", Value::textOrNull(each.field)},
                         {"address", Value::address(each.address)},
                         {"retained_bytes", each.retainedBytes},
                         {"children", Value::listOf(each.children)}};
  };
  out->list("nodes", treemap, tile);
}

}  // namespace jddr
