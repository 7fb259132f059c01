#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kStatisticsTextRows = 20;

}  // namespace

void draw(const Canvas& out, std::vector<answers::LargeCollection> collections) {
  const auto row = [](const answers::LargeCollection& each) -> Table::Row {
    return {Value::Hex{each.address},
            each.size,
            each.fill ? Value(Value::Share{*each.fill}) : Value(),
            Value::Size{each.retainedBytes},
            each.klass->name,
            each.holder};
  };
  out.table("collections", {"address", "size", "fill", "retained_bytes", "class", "holder"},
            std::move(collections), row);
}

void draw(const Canvas& out, answers::References references) {
  const auto kind = [](const answers::ReferenceKind& each) -> Table::Row {
    return {nameOf(each.klass->strength), each.instances, each.cleared, each.deadReferents,
            each.klass->name};
  };
  out.table("classes", {"strength", "instances", "cleared", "only_holders", "name"},
            std::move(references.classes), kind, kStatisticsTextRows);
  const auto held = [](const std::pair<ReferenceStrength, Tally>& each) -> Table::Row {
    return {nameOf(each.first), each.second.instances, Value::Size{each.second.bytes}};
  };
  out->line();
  out->line("Kept only by such references", Style::heading);
  out->table("kept",
             Table::of({"strength", "instances", "bytes"}, std::move(references.onlyHeld), held));
  const auto queued = [](const HistogramRow& each) -> Table::Row {
    return {each.tally.instances, Value::Size{each.tally.bytes}, each.name};
  };
  out->line();
  out->line("Waiting for their finalizers", Style::heading);
  out.table("awaiting_finalization", {"instances", "bytes", "name"},
            std::move(references.awaitingFinalization.rows), queued, kStatisticsTextRows);
}

void draw(const Canvas& out, answers::DominatorGroups groups) {
  const auto row = [total = std::max<uint64_t>(groups.liveHeap.bytes, 1)](
                       const HistogramRow& each) -> Table::Row {
    return {each.tally.instances, Value::Size{each.tally.bytes},
            Value::Share{static_cast<double>(each.tally.bytes) / static_cast<double>(total)},
            each.name};
  };
  out->set("live_heap", Value::Record{{"instances", groups.liveHeap.instances},
                                      {"bytes", groups.liveHeap.bytes}});
  out.table("groups", {"objects", "retained_bytes", "share", "name"}, std::move(groups.rows), row,
            kStatisticsTextRows);
}

void draw(const Canvas& out, answers::SqlResult result) {
  constexpr size_t kSqlTextRows = 100;
  const auto kept = std::make_shared<const answers::SqlResult>(std::move(result));
  const auto rowAt = [kept](bool isForReading, size_t index) {
    const std::vector<answers::SqlResult::Cell> cells = kept->rows.at(index);
    Table::Row row;
    row.reserve(cells.size());
    for (const answers::SqlResult::Column& column : kept->columns) {
      const auto& cell = cells[row.size()];
      const auto* integer = std::get_if<int64_t>(&cell);
      const auto* text = std::get_if<std::string>(&cell);
      row.push_back(integer != nullptr && column.isAddress && isForReading
                        ? Value(Value::Hex{static_cast<uint64_t>(*integer)})
                    : integer != nullptr ? Value(*integer)
                    : text != nullptr    ? Value(*text)
                    : cell.index() == 0  ? Value()
                                         : Value(std::get<double>(cell)));
    }
    return row;
  };
  Table table{{}, kept->rows.count, std::bind_front(rowAt, true)};
  for (const answers::SqlResult::Column& column : kept->columns)
    table.columns.push_back(column.name);
  table.hasOwnHeadings = true;
  out->set("columns", Value::listOf(table.columns));
  out->set("rows", Value::LazyList{table.rowCount,
                                   [rowAt](size_t index) { return Value(rowAt(false, index)); }});
  out->show(out.limited(std::move(table), kSqlTextRows));
}

}  // namespace jddr
