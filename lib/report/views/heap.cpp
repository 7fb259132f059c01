#include <fmt/format.h>

#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kHistogramTextRows = 30;
constexpr size_t kObjectsTextRows = 50;
constexpr size_t kRegionsTextRows = 40;
constexpr size_t kFreeEntriesTextRows = 20;
constexpr size_t kProblemsTextRows = 50;

Value cellOf(const Canvas& out, const answers::FieldValue& value) {
  if (const auto* text = std::get_if<DumpText>(&value)) return out.value(*text);
  const auto* java = std::get_if<JavaValue>(&value);
  return java != nullptr ? valueOf(*java) : Value();
}

}  // namespace

void draw(const Canvas& out, answers::Histo histo) {
  const size_t classCount = histo.rows.size();
  Table table = Table::of({"instances", "bytes", "name"}, std::move(histo.rows),
                          [retained = std::move(histo.retainedBytesByName),
                           names = histo.names](const HistogramRow& row) {
                            Table::Row cells{row.tally.instances, row.tally.bytes, row.name};
                            if (!retained.empty())
                              cells.insert(cells.end() - 1, retained.at(row.name));
                            return cells;
                          });
  if (histo.query.retained) table.columns.insert(table.columns.end() - 1, "retained_bytes");
  const auto [instances, bytes] = histo.total;
  out->set("live", histo.query.live);
  // A baseline must be of whole classes.
  out->set("filtered", histo.query.classPattern || histo.query.retainedBy != nullptr ||
                           histo.query.groupBy != GroupBy::klass);
  out->table("classes", out.limited(std::move(table), kHistogramTextRows));
  out->set("total", Value::Record{{"instances", instances}, {"bytes", bytes}});
  out->print("Total: {} of {}, {}", countOf(instances, histo.query.live ? "live object" : "object"),
             histo.query.groupBy == GroupBy::klass
                 ? countOf(classCount, "class", "classes")
                 : countOf(classCount, nameOf(histo.query.groupBy)),
             humanBytes(bytes));
  if (const answers::ObjectSet* set = histo.query.retainedBy)
    out->print("That is what the set's {} retain together.",
               countOf(set->live.instances, "live object"));
}

void draw(const Canvas& out, const answers::Objects& objects) {
  const std::vector<std::string> own{"address", "bytes", "class"};
  const auto rowAt = [out, at = objects.found.at](size_t index) {
    const answers::FoundObject each = at(index);
    Table::Row cells{Value::Hex{each.address}, each.bytes, each.klass->name};
    for (const answers::FieldValue& value : each.values) cells.push_back(cellOf(out, value));
    cells.emplace_back(each.live);
    return cells;
  };
  Table table{own, objects.found.count, rowAt};
  Table data = table;
  if (!objects.fields.empty()) {
    // In JSON the fields have a record of their own, as one may be called "address" or "bytes".
    data.row = [row = table.row, first = own.size(), fields = objects.fields](size_t index) {
      Table::Row cells = row(index);
      Value::Record record;
      for (size_t i = 0; i < fields.size(); ++i) record.emplace_back(fields[i], cells[first + i]);
      cells[first] = std::move(record);
      cells[first + 1] = Value(cells.back());
      return cells;
    };
    data.columns.emplace_back("fields");
    table.columns.insert(table.columns.end(), objects.fields.begin(), objects.fields.end());
  }
  for (Table* each : {&table, &data}) each->columns.emplace_back("live");
  out->set("objects", data.toValue());
  out->show(out.limited(std::move(table), kObjectsTextRows));
}

void draw(const Canvas& out, const answers::Regions& regions) {
  const auto row = [all = regions.regions, usage = regions.usage](size_t index) -> Table::Row {
    const RegionUsage& used = usage[index];
    return {Value::Hex{all[index].range.start},
            Value::Hex{all[index].range.end},
            all[index].kind,
            used.objects,
            used.objectBytes,
            used.freeBytes,
            used.overheadBytes,
            used.unknownBytes};
  };
  out->table("regions", out.limited({{"start", "end", "kind", "objects", "object_bytes",
                                      "free_bytes", "overhead_bytes", "unknown_bytes"},
                                     regions.regions.size(),
                                     row},
                                    kRegionsTextRows));
  out->line();
  for (const auto& [kind, count, used] : regions.kinds) {
    const std::string unknown =
        used.unknownBytes == 0 ? "" : ", " + humanBytes(used.unknownBytes) + " unknown";
    out->fact(kind, fmt::format("{}: {} in objects, {} free{}", countOf(count, "region"),
                                humanBytes(used.objectBytes), humanBytes(used.freeBytes), unknown));
  }
}

void draw(const Canvas& out, answers::FreeList list) {
  const auto entry = [](const FreeEntry& each) {
    return Table::Row{Value::Hex{each.address}, each.bytes};
  };
  const auto size = [](const auto& each) {
    return Table::Row{Value::Size{each.first}, each.second.entries, each.second.bytes};
  };
  const auto pool = [](const auto& each) -> Table::Row {
    const auto& [own, total] = each;
    return {own.name,
            Value::address(own.address),
            total.entries,
            total.bytes,
            own.countedEntries,
            own.countedBytes,
            own.darkMatterBytes,
            own.hints.size()};
  };
  out.table("entries", {"address", "bytes"}, std::move(list.entries), entry, kFreeEntriesTextRows);
  out->line();
  out->table("sizes", Table::of({"at_least", "entries", "bytes"},
                                std::vector(list.bySize.begin(), list.bySize.end()), size));
  out->line();
  out->table("pools", Table::of({"name", "address", "entries", "bytes", "counted_entries",
                                 "counted_bytes", "dark_matter_bytes", "hints"},
                                std::move(list.pools), pool));
  out->line();
  out->facts("total", {{"entries", list.total.entries},
                       {"bytes", Value::Size{list.total.bytes}},
                       {"largest", Value::Size{list.total.largest}},
                       {"fragmentation", Value::Share{list.total.fragmentation()}}});
}

void draw(const Canvas& out, Verification verification) {
  const auto row = [](const Problem& problem) -> Table::Row {
    return {Value::Hex{problem.address}, problem.kind, Value::address(problem.slot.value_or(0)),
            Value::address(problem.previousObject.value_or(0)), problem.message};
  };
  const size_t count = verification.problems.size();
  if (count != 0) out->fail();
  Table table = Table::of({"address", "kind", "slot", "previous_object", "message"},
                          std::move(verification.problems), row);
  table.quietIfEmpty = true;
  out->table("problems", out.limited(std::move(table), kProblemsTextRows));
  out->set("objects", verification.objects);
  out->line(fmt::format("{} in {}", count == 0 ? "No problems" : countOf(count, "problem"),
                        countOf(verification.objects, "object")),
            count == 0 ? Style::plain : Style::alert);
}

}  // namespace jddr
