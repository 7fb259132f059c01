#include "commands/graph/retention_commands.h"

#include <fmt/format.h>

#include "analysis/graph/leaks.h"
#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "commands/graph/path_views.h"
#include "jdk/summary.h"

namespace jddr {
namespace {

constexpr size_t kDominatorTextRows = 25;
constexpr size_t kHeldTextRows = 5;

Value::Share shareOfLive(const DominatorTree& tree, uint64_t bytes) {
  return {static_cast<double>(bytes) /
          static_cast<double>(std::max<uint64_t>(tree.liveBytes(), 1))};
}

/// What tells this object from others of its class.
Value detailOf(const ObjectGraph& graph, const Summarizer& summarize, ObjectId id) {
  if (const Class* mirrored = graph.mirroredBy(id)) return "class " + mirrored->name;
  try {
    return Value::textOrNull(summarize({JavaType::reference, graph.object(id).address}));
  } catch (const CorruptData&) {
    return "(unreadable)";
  }
}

/// A node may have millions of children, and text shows a few: sort the rest only if asked.
class ChildrenBySize {
 public:
  ChildrenBySize(const DominatorTree& tree, std::vector<Node> nodes)
      : tree_(tree), nodes_(std::move(nodes)) {}

  Node operator[](size_t index) {
    constexpr size_t kFirstSorted = 1000;
    if (index >= sorted_) {
      const auto isLarger = [&](Node left, Node right) { return tree_.isLarger(left, right); };
      sorted_ = index < kFirstSorted ? std::min(kFirstSorted, nodes_.size()) : nodes_.size();
      const auto end = nodes_.begin() + static_cast<ptrdiff_t>(sorted_);
      std::nth_element(nodes_.begin(), end, nodes_.end(), isLarger);
      std::sort(nodes_.begin(), end, isLarger);
    }
    return nodes_[index];
  }

 private:
  const DominatorTree& tree_;
  std::vector<Node> nodes_;
  size_t sorted_ = 0;
};

Table dominatorTable(Invocation& call, const DominatorTree& tree, std::vector<Node> nodes) {
  const size_t count = nodes.size();
  const auto children = std::make_shared<ChildrenBySize>(tree, std::move(nodes));
  const auto row = [&tree, children,
                    summarize = Summarizer(call.jvm(), call.redact)](size_t index) -> Table::Row {
    const Node node = (*children)[index];
    const Object object = tree.object(node);
    return {Value::address(object.address),
            object.klass->name,
            Value::Size{object.bytes},
            Value::Size{tree.retainedBytes(node)},
            shareOfLive(tree, tree.retainedBytes(node)),
            detailOf(tree.graph(), summarize, tree.marking().objectOf(node))};
  };
  return call.limited(
      {{"address", "class", "bytes", "retained_bytes", "share", "detail"}, count, row},
      kDominatorTextRows);
}

std::string nameAndAddressOf(const DominatorTree& tree, ObjectId id) {
  const Object object = tree.graph().object(id);
  return displayNameOf(object, tree.graph().mirroredBy(id)) + " at " + hex(object.address);
}

/// Returns the object's children.
std::vector<Node> describeDominator(Report& report, const DominatorTree& tree, ObjectId id) {
  const Node node = tree.marking().nodeOf(id);
  report.set("live", node != kRootNode);
  report.fact("Object", nameAndAddressOf(tree, id));
  if (node == kRootNode) {
    report.set("retained_bytes", 0);
    report.set("dominator", nullptr);
    report.fact("Retains", "nothing: it is dead");
    return {};
  }
  const Node above = tree.dominatorOf(node);
  report.set("retained_bytes", tree.retainedBytes(node));
  report.set("dominator", Value::address(above == kRootNode ? 0 : tree.object(above).address));
  report.fact("Retains", Value::Size{tree.retainedBytes(node)});
  report.fact("Dominator", above == kRootNode
                               ? "none: no one object holds it"
                               : nameAndAddressOf(tree, tree.marking().objectOf(above)));
  return tree.unsortedChildren(node);
}

void reportLiveHeap(Report& report, const DominatorTree& tree) {
  const uint64_t objects = tree.marking().nodeCount() - 1;
  report.set("live_heap", Value::Record{{"instances", objects}, {"bytes", tree.liveBytes()}});
  report.fact("Live heap", humanBytes(tree.liveBytes()) + " in " + countOf(objects, "object"));
}

void listDominators(Invocation& call) {
  ObjectId id = kNoObject;
  if (call.arguments.has("ADDRESS")) {
    const Address address = call.address("ADDRESS");
    id = objectGraphOf(call.session, call.work).require(address);
  }
  const DominatorTree& tree = dominatorTreeOf(call.session, call.work);
  reportLiveHeap(call.report, tree);
  std::vector<Node> children =
      id == kNoObject ? tree.unsortedChildren(kRootNode) : describeDominator(call.report, tree, id);
  call.report.line();
  call.report.table("objects", dominatorTable(call, tree, std::move(children)));
}

double minShareOf(const Arguments& arguments) {
  std::string text = arguments.text("--min-share").value_or("");
  if (!arguments.has("--min-share")) return kDefaultSuspectShare;
  if (text.ends_with('%')) text.pop_back();
  const std::optional<uint64_t> percent = parseCount(text);
  if (!percent || *percent < 1 || *percent > 100)
    throw UsageError(
        fmt::format("--min-share must be a whole percentage from 1 to 100, not '{}'", text));
  return static_cast<double>(*percent) / 100;
}

Value suspectValue(const LeakSuspect& suspect) {
  const auto held = [](const HistogramRow& row) {
    return Value::Record{
        {"name", row.name}, {"instances", row.tally.instances}, {"bytes", row.tally.bytes}};
  };
  return Value::Record{{"kind", nameOf(suspect.kind)},
                       {"address", Value::address(suspect.object.address)},
                       {"class", suspect.object.klass->name},
                       {"instances", suspect.instances},
                       {"retained_bytes", suspect.retainedBytes},
                       {"share", Value::Share{suspect.share}},
                       {"summary", suspect.summary},
                       {"holds", Value::listOf(suspect.holds.rows, held)},
                       {"root", rootValue(suspect.path.root)},
                       {"path", stepsValue(suspect.path.steps)}};
}

void showSuspect(Invocation& call, size_t number, const LeakSuspect& suspect) {
  Report& report = call.report;
  report.line();
  report.line(fmt::format("Suspect {}: {}", number, suspect.summary), Style::heading);
  if (suspect.instances > 1) report.line("The path to the largest:");
  showPath(report, call.jvm(), suspect.path);
  const std::vector<HistogramRow>& rows = suspect.holds.rows;
  report.line(fmt::format("Holds {}:", countOf(suspect.holds.total.instances, "object")));
  for (const HistogramRow& row : std::span(rows).first(std::min(rows.size(), kHeldTextRows))) {
    report.line(fmt::format("  {:>10}  {:>11}  {}", humanBytes(row.tally.bytes),
                            withCommas(row.tally.instances), row.name));
  }
  if (rows.size() > kHeldTextRows) {
    report.line(fmt::format("  ... and {}",
                            countOf(rows.size() - kHeldTextRows, "more class", "more classes")),
                Style::faint);
  }
}

void listLeaks(Invocation& call) {
  const double minShare = minShareOf(call.arguments);
  const DominatorTree& tree = dominatorTreeOf(call.session, call.work);
  std::vector<LeakSuspect> suspects = findLeakSuspects(tree, call.work, minShare);
  reportLiveHeap(call.report, tree);
  call.report.line();
  if (suspects.empty()) {
    call.report.set("suspects", Value::List());
    return call.report.line(fmt::format(
        "No suspects: no object or class retains {:.0f}% of it. Try --min-share or 'dominators'.",
        minShare * 100));
  }
  const auto row = [](const LeakSuspect& suspect) -> Table::Row {
    return {
        nameOf(suspect.kind), Value::address(suspect.object.address), suspect.object.klass->name,
        suspect.instances,    Value::Size{suspect.retainedBytes},     Value::Share{suspect.share}};
  };
  const Table table = call.limited(Table::of(
      {"kind", "address", "class", "instances", "retained_bytes", "share"}, suspects, row));
  suspects.resize(table.rowCount);
  call.report.set("suspects", Value::listOf(suspects, suspectValue));
  call.report.show(table);
  for (size_t index = 0; index < suspects.size(); ++index)
    showSuspect(call, index + 1, suspects[index]);
}

}  // namespace

Commands retentionCommands() {
  return {
      {"dominators",
       "List the objects that retain the most memory, or those that one object retains",
       {{"ADDRESS", "", "List this object's children in the dominator tree"}, kLimitOption},
       "dominators --limit 10",
       listDominators},
      {"leaks",
       "Find where memory accumulates, and the path that keeps it alive",
       {{"--min-share", "PERCENT",
         "The share of the live heap that makes a suspect; 10 by default"},
        kLimitOption},
       "leaks --min-share 5",
       listLeaks},
  };
}

}  // namespace jddr
