#include <fmt/format.h>

#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "commands/heap/census.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"

namespace jddr {
namespace {

constexpr size_t kHistogramTextRows = 30;

std::vector<Tally> filteredByClass(const Invocation& invocation, const std::vector<Tally>& all) {
  if (!invocation.arguments.has("--class")) return all;
  std::vector<Tally> kept(all.size());
  for (const Class* klass : filterClasses(invocation, "--class"))
    kept[klass->index] = all[klass->index];
  return kept;
}

/// Adds each row's retained bytes, and puts the largest first.
Table retainedTable(const Invocation& invocation, std::vector<HistogramRow> rows) {
  const std::vector<uint64_t> byClass =
      dominatorTreeOf(invocation.session, invocation.work).retainedByClass(invocation.work);
  std::unordered_map<std::string_view, uint64_t> byName;
  for (const Class& klass : invocation.jvm().classes().all())
    byName[klass.name] += byClass[klass.index];
  std::ranges::stable_sort(rows, std::greater(),
                           [&](const HistogramRow& row) { return byName.at(row.name); });
  return Table::of({"instances", "bytes", "retained_bytes", "name"}, std::move(rows),
                   [byName](const HistogramRow& row) -> Table::Row {
                     return {row.tally.instances, row.tally.bytes, byName.at(row.name), row.name};
                   });
}

Table shallowTable(std::vector<HistogramRow> rows) {
  return Table::of({"instances", "bytes", "name"}, std::move(rows),
                   [](const HistogramRow& row) -> Table::Row {
                     return {row.tally.instances, row.tally.bytes, row.name};
                   });
}

std::vector<Tally> liveTallies(const Invocation& invocation) {
  const Marking& marking = markingOf(invocation.session, invocation.work);
  return tallyByClass(marking.graph(), marking.live());
}

void runHisto(Invocation& invocation) {
  const bool retained = invocation.arguments.has("--retained");
  const bool live = retained || invocation.arguments.has("--live");
  Histogram histogram = makeHistogram(
      invocation.jvm().classes(),
      filteredByClass(invocation, live ? liveTallies(invocation) : censusOf(invocation).byClass));
  const Tally total = histogram.total;
  const size_t classCount = histogram.rows.size();
  Table table = retained ? retainedTable(invocation, std::move(histogram.rows))
                         : shallowTable(std::move(histogram.rows));
  invocation.report.set("live", live);
  invocation.report.set("filtered", invocation.arguments.has("--class"));
  invocation.report.table("classes", invocation.limited(std::move(table), kHistogramTextRows));
  invocation.report.set("total",
                        Value::Record{{"instances", total.instances}, {"bytes", total.bytes}});
  invocation.report.line(
      fmt::format("Total: {} of {}, {}", countOf(total.instances, live ? "live object" : "object"),
                  countOf(classCount, "class", "classes"), humanBytes(total.bytes)));
}

}  // namespace

Command histoCommand() {
  return {"histo",
          "Count the heap's objects and bytes by class",
          {{"--live", "", "Only the objects that are strongly reachable"},
           {"--retained", "", "Live objects, with the bytes that each class keeps alive"},
           {"--class", "CLASS", "Only these classes; * is a wildcard"},
           kLimitOption},
          "histo --class java.util.* --limit 10",
          runHisto,
          {"histogram"}};
}

}  // namespace jddr
