#include "commands/graph/path_views.h"

#include <fmt/format.h>

#include "base/text.h"

namespace jddr {
namespace {

Value stepValue(const PathStep& step) {
  Value::Record record{{"address", Value::address(step.object.address)},
                       {"class", step.className()},
                       {"field", step.link ? Value(step.link->name()) : Value()},
                       {"static", step.link && step.link->isStatic()}};
  if (step.link && !step.link->strong) record.emplace_back("weak", true);
  if (step.foldedSteps != 0) record.emplace_back("folded_steps", step.foldedSteps);
  return record;
}

std::string stepText(const PathStep& step) {
  if (step.link && step.link->isStatic())
    return fmt::format("static {}.{}", step.className(), step.link->name());
  std::string name = displayNameOf(step.object, step.mirrored);
  if (!step.link) return name;
  return name + (step.link->field != nullptr ? " ." : " ") + step.link->name() +
         (step.link->strong ? "" : " (not strong)");
}

}  // namespace

Value rootValue(const Root& root) {
  return Value::Record{{"kind", nameOf(root.kind)},
                       {"address", Value::address(root.object)},
                       {"thread", root.thread != nullptr ? Value(root.thread->name) : Value()},
                       {"frame", root.frame},
                       {"conservative", root.conservative}};
}

Value stepsValue(std::vector<PathStep> steps) {
  const auto kept = std::make_shared<const std::vector<PathStep>>(std::move(steps));
  return Value::LazyList{kept->size(), [kept](size_t index) { return stepValue((*kept)[index]); }};
}

void showPath(Report& report, const Jvm& jvm, RootPath path) {
  report.line("Root: " + describeRoot(jvm, path.root));
  path = folded(std::move(path));
  for (const PathStep& step : path.steps) {
    report.line(fmt::format("  {}  {}", hex(step.object.address), stepText(step)));
    if (step.foldedSteps != 0)
      report.line(fmt::format("  ... {} more like this", countOf(step.foldedSteps, "step")),
                  Style::faint);
  }
}

std::string displayNameOf(const Object& object, const Class* mirrored) {
  return mirrored != nullptr ? "class " + mirrored->name : object.klass->name;
}

}  // namespace jddr
