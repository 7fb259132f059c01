#include <fmt/format.h>

#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kDiffTextRows = 30;

std::string_view resultWord(Outcome::Result result) {
  switch (result) {
    case Outcome::Result::passed: return "passed";
    case Outcome::Result::failed: return "failed";
    case Outcome::Result::skipped: return "skipped";
    case Outcome::Result::undecided: break;
  }
  return "undecided";
}

}  // namespace

void draw(const Canvas& out, answers::Diff diff) {
  const auto row = [](const ClassGrowth& each) -> Table::Row {
    return {each.instancesDelta(), each.bytesDelta(), each.after.instances, each.after.bytes,
            each.name};
  };
  out.table("classes", {"instances_delta", "bytes_delta", "instances", "bytes", "name"},
            std::move(diff.classes), row, kDiffTextRows);
  const ClassGrowth& total = diff.total;
  out->set("total", Value::Record{{"instances_delta", total.instancesDelta()},
                                  {"bytes_delta", total.bytesDelta()},
                                  {"instances", total.after.instances},
                                  {"bytes", total.after.bytes}});
  out->print("Total: from {} in {} to {} in {} ({})", humanBytes(total.before.bytes),
             countOf(total.before.instances, "object"), humanBytes(total.after.bytes),
             countOf(total.after.instances, "object"), signedBytes(total.bytesDelta()));
}

void draw(const Canvas& out, std::vector<answers::HolderGrowth> holders) {
  const auto row = [](const answers::HolderGrowth& each) -> Table::Row {
    return {each.delta(), each.after, each.path};
  };
  out.table("holders", {"retained_bytes_delta", "retained_bytes", "path"}, std::move(holders), row,
            kDiffTextRows);
}

void draw(const Canvas& out, const std::vector<Outcome>& outcomes) {
  Value::List failures;
  for (const Outcome& each : outcomes) {
    if (each.result == Outcome::Result::failed) out->fail();
    if (each.result == Outcome::Result::failed || each.result == Outcome::Result::undecided)
      failures.emplace_back(Value::Record{{"rule", each.rule},
                                          {"argument", Value::textOrNull(each.argument)},
                                          {"message", out.shown(each.message)}});
  }
  const bool passed = failures.empty();
  out->setAll({{"passed", passed}, {"failures", failures}});
  out->table("rules",
             Table::of({"result", "rule", "message"}, outcomes, [out](const Outcome& each) {
               return Table::Row{resultWord(each.result), each.rule, out.shown(each.message)};
             }));
  out->line(passed          ? "The check passed."
            : out->failed() ? "The check failed."
                            : "The check did not pass: the dump is partial.",
            passed ? Style::heading : Style::alert);
}

void draw(const Canvas& out, const WrittenFile& file) {
  out->set("file", file.path);
  if (file.objects) out->set("objects", *file.objects);
  out->set("bytes", file.bytes);
  const std::string where = fmt::format("{} ({})", file.path, humanBytes(file.bytes));
  out->line(file.objects ? fmt::format("Wrote {} to {}.", countOf(*file.objects, "object"), where)
                         : "Wrote " + where);
}

}  // namespace jddr
