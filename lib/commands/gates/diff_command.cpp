#include <fmt/format.h>

#include "analysis/gates/growth.h"
#include "base/text.h"
#include "commands/gates/gate_commands.h"
#include "commands/gates/tallies.h"
#include "commands/threads/other_dump.h"

namespace jddr {
namespace {

constexpr size_t kDiffTextRows = 30;

Histogram histogramToCompare(const Invocation& invocation) {
  return makeHistogram(invocation.jvm().classes(),
                       talliesOf(invocation, invocation.arguments.has(kLiveOnlyOption.name)));
}

void runDiff(Invocation& invocation) {
  Histogram after;
  withOtherDump(invocation.arguments.text("FILE").value_or(""), invocation.session.options(),
                invocation.work, [&](Session& later) {
                  after = histogramToCompare(
                      {later, invocation.arguments, invocation.work, invocation.report});
                });
  const Histogram before = histogramToCompare(invocation);
  std::vector<ClassGrowth> rows = compareHistograms(before, after);
  std::erase_if(rows, [](const ClassGrowth& row) { return row.before == row.after; });

  Report& report = invocation.report;
  report.table(
      "classes",
      invocation.limited(Table::of({"instances_delta", "bytes_delta", "instances", "bytes", "name"},
                                   std::move(rows),
                                   [](const ClassGrowth& row) -> Table::Row {
                                     return {row.instancesDelta(), row.bytesDelta(),
                                             row.after.instances, row.after.bytes, row.name};
                                   }),
                         kDiffTextRows));
  const ClassGrowth total{"", before.total, after.total};
  report.set("total", Value::Record{{"instances_delta", total.instancesDelta()},
                                    {"bytes_delta", total.bytesDelta()},
                                    {"instances", total.after.instances},
                                    {"bytes", total.after.bytes}});
  report.line(fmt::format("Total: from {} in {} to {} in {} ({})", humanBytes(total.before.bytes),
                          countOf(total.before.instances, "object"), humanBytes(total.after.bytes),
                          countOf(total.after.instances, "object"),
                          signedBytes(total.bytesDelta())));
}

}  // namespace

Command diffCommand() {
  return {
      "diff",
      "How each class grew from this dump to a later one",
      {{"FILE", "", "The later dump", Parameter::Count::required}, kLiveOnlyOption, kLimitOption},
      "diff later.core --live",
      runDiff};
}

}  // namespace jddr
