#include "analysis/verify.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "commands/heap/heap_commands.h"

namespace jddr {
namespace {

constexpr size_t kProblemsTextRows = 50;

Table::Row problemRow(const Problem& problem) {
  return {Value::Hex{problem.address}, problem.kind, Value::address(problem.slot.value_or(0)),
          Value::address(problem.previousObject.value_or(0)), problem.message};
}

void runVerify(Invocation& invocation) {
  Verification result = verifyHeap(invocation.jvm(), invocation.work, [&]() -> const Marking& {
    return markingOf(invocation.session, invocation.work);
  });
  Report& report = invocation.report;
  const size_t count = result.problems.size();
  if (count != 0) report.fail();
  Table table = Table::of({"address", "kind", "slot", "previous_object", "message"},
                          std::move(result.problems), problemRow);
  table.quietIfEmpty = true;
  report.table("problems", invocation.limited(std::move(table), kProblemsTextRows));
  report.set("objects", result.objects);
  report.line(fmt::format("{} in {}", count == 0 ? "No problems" : countOf(count, "problem"),
                          countOf(result.objects, "object")),
              count == 0 ? Style::plain : Style::alert);
}

}  // namespace

Command verifyCommand() {
  return {"verify",
          "Check every object, reference, root and free list; exit 1 if any is wrong",
          {kLimitOption},
          "verify",
          runVerify};
}

}  // namespace jddr
