#include <fmt/format.h>

#include "base/text.h"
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

void runHisto(Invocation& invocation) {
  const Classes& classes = invocation.jvm().classes();
  Histogram histogram =
      makeHistogram(classes, filteredByClass(invocation, censusOf(invocation).byClass));
  const Tally total = histogram.total;
  const size_t classCount = histogram.rows.size();
  invocation.report.table(
      "classes",
      invocation.limited(Table::of({"instances", "bytes", "name"}, std::move(histogram.rows),
                                   [](const HistogramRow& row) -> Table::Row {
                                     return {row.tally.instances, row.tally.bytes, row.name};
                                   }),
                         kHistogramTextRows));
  invocation.report.set("total",
                        Value::Record{{"instances", total.instances}, {"bytes", total.bytes}});
  invocation.report.line(fmt::format("Total: {} of {}, {}", countOf(total.instances, "object"),
                                     countOf(classCount, "class", "classes"),
                                     humanBytes(total.bytes)));
}

}  // namespace

Command histoCommand() {
  return {"histo",
          "Count the heap's objects and bytes by class",
          {{"--class", "CLASS", "Only these classes; * is a wildcard"}, kLimitOption},
          "histo --class java.util.* --limit 10",
          runHisto,
          {"histogram"}};
}

}  // namespace jddr
