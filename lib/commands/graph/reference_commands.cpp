#include "commands/graph/reference_commands.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "commands/graph/path_views.h"

namespace jddr {
namespace {

constexpr size_t kReferenceTextRows = 40;
constexpr uint64_t kDefaultPaths = 20;

RootKind rootKindNamed(std::string name) {
  std::ranges::replace(name, '-', '_');
  std::string known;
  for (const RootKind kind : kRootKinds) {
    if (equalsIgnoringCase(name, nameOf(kind))) return kind;
    known += (known.empty() ? "" : ", ") + std::string(nameOf(kind));
  }
  throw UsageError(fmt::format("--kind must be one of {}, not '{}'", known, name));
}

void listRoots(Invocation& call) {
  std::vector<RootKind> kinds;
  for (const std::string& name : call.arguments.all("--kind")) kinds.push_back(rootKindNamed(name));
  const ObjectGraph& graph = objectGraphOf(call.session, call.work);
  std::vector<GraphRoot> roots = graph.roots();
  if (!kinds.empty())
    std::erase_if(roots,
                  [&](const Root& root) { return std::ranges::count(kinds, root.kind) == 0; });
  // Threads' roots come first: thousands of classes would push them off the screen.
  std::ranges::stable_sort(roots, {}, &Root::kind);

  std::map<RootKind, uint64_t> counts;
  for (const Root& root : roots) ++counts[root.kind];
  Value::Record byKind;
  for (const auto& [kind, count] : counts) {
    byKind.emplace_back(nameOf(kind), count);
    call.report.fact(std::string(nameOf(kind)), count);
  }
  call.report.set("kinds", byKind);
  if (!counts.empty()) call.report.line();

  const auto row = [&graph](const GraphRoot& root) -> Table::Row {
    const Class* mirrored = graph.mirroredBy(root.id);
    return {nameOf(root.kind),
            Value::address(root.object),
            graph.classOf(root.id).name,
            root.thread != nullptr ? Value(root.thread->name) : Value(),
            root.frame,
            root.conservative,
            mirrored != nullptr ? Value(mirrored->name) : Value()};
  };
  call.report.table("roots", call.limited(Table::of({"kind", "address", "class", "thread", "frame",
                                                     "conservative", "stands_for"},
                                                    std::move(roots), row),
                                          kReferenceTextRows));
}

struct Referrer {
  ObjectId id;
  Link link;
};

std::vector<Referrer> readReferrers(const Marking& marking, ObjectId object, Work& work) {
  const ObjectGraph& graph = marking.graph();
  std::vector<Referrer> referrers;
  for (const ObjectId id : referrersOf(graph, object, work)) {
    work.progress.advance(0);
    work.diagnostics.attempt("a referrer", [&] {
      for (const Link& link : graph.links(id, object)) referrers.push_back({id, link});
    });
  }
  std::stable_partition(referrers.begin(), referrers.end(), [&](const Referrer& each) {
    return each.link.strong && marking.isLive(each.id);
  });
  return referrers;
}

void listReferrers(Invocation& call) {
  const Address address = call.address("ADDRESS");
  const ObjectGraph& graph = objectGraphOf(call.session, call.work);
  const ObjectId object = graph.require(address);
  const Marking& marking = markingOf(call.session, call.work);

  Value::List roots;
  for (const GraphRoot& root : graph.roots()) {
    if (root.id != object) continue;
    roots.push_back(rootValue(root));
    if (roots.size() <= kReferenceTextRows)
      call.report.line("Root: " + describeRoot(call.jvm(), root));
  }
  if (roots.size() > kReferenceTextRows)
    call.report.line(fmt::format("({} in all)", countOf(roots.size(), "root")), Style::faint);
  call.report.set("roots", std::move(roots));

  const auto row = [&graph, &marking](const Referrer& referrer) -> Table::Row {
    const PathStep step{graph.object(referrer.id), nullptr, referrer.link};
    return {Value::address(step.object.address),
            step.className(),
            referrer.link.name(),
            referrer.link.isStatic(),
            referrer.link.strong,
            marking.isLive(referrer.id)};
  };
  call.report.table(
      "referrers", call.limited(Table::of({"address", "class", "field", "static", "strong", "live"},
                                          readReferrers(marking, object, call.work), row),
                                kReferenceTextRows));
}

RootPaths findPaths(Invocation& call, const ObjectGraph& graph, ObjectId object) {
  const SlotFilter filter = call.arguments.has("--weak") ? SlotFilter::all : SlotFilter::strong;
  if (call.arguments.has("--all")) {
    const uint64_t limit = call.arguments.count(kLimitOption.name).value_or(kDefaultPaths);
    return allPaths(graph, object, filter, limit == 0 ? UINT64_MAX : limit, call.work);
  }
  RootPaths found;
  auto path = shortestPath(markingOf(call.session, call.work), object);
  if (!path && filter == SlotFilter::all)
    path = shortestPath(Marking(graph, call.work, {.filter = filter, .goals = {object}}), object);
  if (path) found.paths.push_back(std::move(*path));
  found.total = found.paths.size();
  return found;
}

void showPaths(Invocation& call) {
  const Address address = call.address("ADDRESS");
  const ObjectGraph& graph = objectGraphOf(call.session, call.work);
  const ObjectId object = graph.require(address);
  const auto [paths, total] = findPaths(call, graph, object);

  call.report.set("root", paths.empty() ? Value() : rootValue(paths.front().root));
  call.report.set("path", paths.empty() ? Value() : stepsValue(paths.front().steps));
  if (call.arguments.has("--all")) {
    call.report.set(
        "paths", Value::listOf(paths, [](const RootPath& path) {
          return Value::Record{{"root", rootValue(path.root)}, {"path", stepsValue(path.steps)}};
        }));
    call.report.set("total_paths", total);
  }
  if (paths.empty()) {
    call.report.line(fmt::format(
        "The {} at {} is dead: {}.", graph.classOf(object).name, hex(address),
        call.arguments.has("--weak") ? "no path leads to it"
                                     : "no strong path leads to it; --weak looks for a weak one"));
  }
  for (const RootPath& path : paths) {
    if (&path != &paths.front()) call.report.line();
    showPath(call.report, call.jvm(), path);
  }
  if (paths.size() < total) {
    call.report.line(fmt::format("({} of {} paths; --limit N shows more, --limit 0 all)",
                                 withCommas(paths.size()), withCommas(total)),
                     Style::faint);
  }
}

}  // namespace

Commands referenceCommands() {
  constexpr Parameter kObject{"ADDRESS", "", "The object", Parameter::Count::required};
  return {
      {"roots",
       "List the references from outside the heap that keep objects alive",
       {{"--kind", "KIND",
         "Only these: thread, stack, jni_local, jni_global, monitor, system_class, class_loader, "
         "finalizer, code or vm",
         Parameter::Count::any},
        kLimitOption},
       "roots --kind stack",
       listRoots},
      {"referrers",
       "List the roots and objects that refer to an object",
       {kObject, kLimitOption},
       "referrers 0xfff01230",
       listReferrers},
      {"path",
       "Show the shortest strong path from a root to an object",
       {kObject,
        {"--all", "", "Show a path through each root and object that holds it directly"},
        {"--weak", "", "Also follow weak, soft and phantom references"},
        {"--limit", "N", "With --all, give at most N paths, not 20; 0 gives all"}},
       "path 0xfff01230 --all",
       showPaths},
  };
}

}  // namespace jddr
