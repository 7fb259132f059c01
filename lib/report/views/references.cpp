#include <fmt/format.h>

#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kReferenceTextRows = 40;

Value threadOf(const Root& root) {
  return root.thread != nullptr ? Value(root.thread->name) : Value();
}

Value stepValue(const PathStep& step) {
  Value::Record record{{"address", Value::address(step.object.address)},
                       {"class", step.className()},
                       {"field", step.link ? Value(step.link->name()) : Value()},
                       {"static", step.link && step.link->isStatic()}};
  if (step.link && !step.link->strong) record.emplace_back("weak", true);
  if (step.foldedSteps != 0) record.emplace_back("folded_steps", step.foldedSteps);
  if (!step.note.empty()) record.emplace_back("note", step.note);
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

Value::Record pathKeys(const RootPath& path) {
  return {{"root", rootValue(path.root)}, {"path", stepsValue(path.steps)}};
}

}  // namespace

Value rootValue(const Root& root) {
  return Value::Record{{"kind", nameOf(root.kind)},
                       {"address", Value::address(root.object)},
                       {"thread", threadOf(root)},
                       {"frame", root.frame},
                       {"conservative", root.conservative}};
}

Value stepsValue(std::vector<PathStep> steps) {
  const auto kept = std::make_shared<const std::vector<PathStep>>(std::move(steps));
  return Value::LazyList{kept->size(), [kept](size_t index) { return stepValue((*kept)[index]); }};
}

void drawPath(const Canvas& out, const std::string& root, RootPath path) {
  out->line("Root: " + root);
  path = folded(std::move(path));
  for (const PathStep& step : path.steps) {
    out->print("  {}  {}{}", hex(step.object.address), stepText(step),
               step.note.empty() ? "" : "  (" + step.note + ")");
    if (step.foldedSteps != 0)
      out->print<Style::faint>("  ... {} more like this", countOf(step.foldedSteps, "step"));
  }
}

void draw(const Canvas& out, answers::RootList roots) {
  Value::Record byKind;
  for (const auto& [kind, count] : roots.counts) {
    byKind.emplace_back(nameOf(kind), count);
    out->fact(std::string(nameOf(kind)), count);
  }
  out->set("kinds", byKind);
  if (!byKind.empty()) out->line();
  const auto row = [](const answers::RootedObject& root) -> Table::Row {
    return {nameOf(root.kind),
            Value::address(root.object),
            root.klass->name,
            threadOf(root),
            root.frame,
            root.conservative,
            root.mirrored != nullptr ? Value(root.mirrored->name) : Value()};
  };
  out.table("roots", {"kind", "address", "class", "thread", "frame", "conservative", "stands_for"},
            std::move(roots.roots), row, kReferenceTextRows);
}

void draw(const Canvas& out, const answers::Referrers& referrers) {
  for (const Root& root : firstOf(referrers.roots, kReferenceTextRows))
    out->line("Root: " + referrers.describeRoot(root));
  if (referrers.roots.size() > kReferenceTextRows)
    out->print<Style::faint>("({} in all)", countOf(referrers.roots.size(), "root"));
  out->list("roots", referrers.roots, rootValue);
  const auto row = [](const answers::Referrer& each) -> Table::Row {
    return {Value::address(each.object.address),
            each.className(),
            each.link->name(),
            each.link->isStatic(),
            each.link->strong,
            each.live};
  };
  out.table("referrers", {"address", "class", "field", "static", "strong", "live"},
            referrers.referrers, row, kReferenceTextRows);
}

void draw(const Canvas& out, const answers::Paths& paths) {
  const size_t count = paths.paths.size();
  out->setAll(count == 0 ? Value::Record{{"root", nullptr}, {"path", nullptr}}
                         : pathKeys(paths.paths[0]));
  if (paths.query.all)
    out->setAll({{"paths", Value::listOf(paths.paths, pathKeys)}, {"total_paths", paths.total}});
  if (count == 0) {
    out->print("The {} at {} is dead: {}.", paths.klass->name, hex(paths.query.address),
               paths.query.weak ? "no path leads to it"
                                : "no strong path leads to it; --weak looks for a weak one");
  }
  for (size_t index = 0; index < count; ++index) {
    if (index != 0) out->line();
    drawPath(out, paths.rootDescriptions[index], paths.paths[index]);
  }
  if (count < paths.total) {
    out->print<Style::faint>("({} of {} paths; --limit N shows more, --limit 0 all)",
                             withCommas(count), withCommas(paths.total));
  }
}

}  // namespace jddr
