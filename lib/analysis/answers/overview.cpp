#include "analysis/answers/overview.h"

#include <fmt/format.h>

#include <unordered_set>

namespace jddr::answers {
namespace {

constexpr size_t kDrawnHangs = 12;
constexpr size_t kMaxPortraits = 2500;
constexpr uint64_t kNewestEvents = 100;

template <class Ask>
auto tryAsking(const Inquiry& able, Evidence need, const Ask& ask) {
  Part<decltype(ask(able))> part;
  part.error = reasonForFailure([&] {
    able.session.source().require(std::array{need});
    part.answer = ask(able);
  });
  return part;
}

/// A kind of dump that never has the part lacks nothing, unless the part is `expected` of any.
template <class Ask>
auto askFor(const Inquiry& inquiry, std::string_view name, Evidence need, bool expected,
            const Ask& ask) {
  const Inquiry able = inquiry.needing(need);
  auto part = tryAsking(able, need, ask);
  if (!part.answer && (expected || able.session.source().has(need)))
    inquiry.work.diagnostics.add(fmt::format("the report lacks '{}': {}", name, part.error));
  return part;
}

/// What these parts lack is shown, but does not fail a job that gates on the report.
template <class Ask>
auto askOnTheSide(const Inquiry& inquiry, Evidence need, const Ask& ask) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  inquiry.session.collectDamage(diagnostics);
  Diagnostics kept = std::exchange(diagnostics, {});
  auto part = tryAsking(inquiry.needing(need), need, ask);
  inquiry.session.collectDamage(diagnostics);
  for (const Diagnostic& each : diagnostics)
    if (std::ranges::count(kept, each) == 0) kept.record({each.address, each.message, false});
  diagnostics = std::move(kept);
  return part;
}

Topic topicOf(const Triage& triage) {
  if (triage.incident.isCrash()) return Topic::crash;
  if (!triage.wasRequested()) return Topic::fullHeap;
  if (triage.isHung()) return Topic::hang;
  return triage.isHeapFull() ? Topic::fullHeap : Topic::none;
}

void addWaitGraphs(const Inquiry& inquiry, Overview& answer) {
  if (!answer.triage.deadlocks) return;
  const Hangs& hangs = *answer.triage.deadlocks;
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  for (const Hang& hang :
       std::span(hangs.findings).first(std::min(hangs.findings.size(), kDrawnHangs))) {
    answer.waitGraphs.push_back(waitGraphOf(hang, *hangs.threads, hangs.waits, diagnostics));
    for (WaitGraph::Party& party : answer.waitGraphs.back().parties) {
      if (party.thread == nullptr) continue;
      party.frames = visibleFrames(std::move(party.frames));
      answer.lockClasses.add(hangs.threads->jvm(), *party.thread, party.frames, diagnostics);
    }
  }
}

/// `largest` is empty if there is no dominator tree.
std::vector<HeapGroup> heapGroupsOf(const Inquiry& inquiry, GroupBy by,
                                    const std::vector<Node>& largest) {
  std::vector<HeapGroup> groups;
  std::unordered_map<std::string, size_t> indexes;
  for (const HistogramRow& row : histo(inquiry, {.groupBy = by}).rows) {
    indexes[row.name] = groups.size();
    groups.push_back({row.name, row.tally});
    if (!largest.empty()) groups.back().live.emplace();
  }
  if (largest.empty()) return groups;
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  const std::vector<std::string> names = groupNamesOf(inquiry.jvm(), by, inquiry.work.diagnostics);
  std::unordered_map<std::string_view, Node> nodes;
  for (size_t klass = 0; klass < names.size(); ++klass) {
    if (largest[klass] == kRootNode) continue;
    Node& node = nodes.try_emplace(names[klass], largest[klass]).first->second;
    if (tree.isLarger(largest[klass], node)) node = largest[klass];
  }
  const Histo live = histo(inquiry, {.retained = true, .groupBy = by});
  for (const HistogramRow& row : live.rows) {
    const auto index = indexes.find(row.name);
    if (index == indexes.end()) continue;
    HeapGroup& group = groups[index->second];
    group.live = row.tally;
    group.retainedBytes = live.retainedBytesByName.at(row.name);
    group.largest = tree.object(nodes.at(row.name)).address;
  }
  std::ranges::stable_sort(groups, std::greater(), [](const HeapGroup& each) {
    return std::max(each.all.bytes, each.retainedBytes);
  });
  return groups;
}

/// The suspects, then by size each tile's object and each class's largest.
std::vector<Node> nodesToPortray(const Inquiry& inquiry, const Overview& answer,
                                 const std::vector<Node>& largest) {
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  std::vector<ObjectId> suspects;
  if (answer.leaks.answer)
    for (const LeakSuspect& each : answer.leaks.answer->suspects)
      if (const ObjectId id = tree.graph().find(each.object.address); id != kNoObject)
        suspects.push_back(id);
  std::vector<std::pair<uint64_t, Node>> bySize;
  for (const Node node : tree.marking().nodesOf(suspects)) bySize.emplace_back(UINT64_MAX, node);
  for (const Tile& tile : *answer.treemap.answer)
    bySize.emplace_back(tile.retainedBytes, tile.node);
  const std::vector<Tally> live = talliesOf(inquiry, true);
  for (size_t klass = 0; klass < largest.size(); ++klass)
    bySize.emplace_back(std::max(live[klass].bytes, tree.retainedBytes(largest[klass])),
                        largest[klass]);
  std::ranges::stable_sort(bySize, std::greater(), &std::pair<uint64_t, Node>::first);
  std::unordered_set<Node> seen{kRootNode};
  std::vector<Node> nodes;
  for (const auto& [bytes, node] : bySize)
    if (nodes.size() < kMaxPortraits && seen.insert(node).second) nodes.push_back(node);
  return nodes;
}

void addHeap(const Inquiry& inquiry, Overview& answer) {
  std::vector<Node> largest;
  answer.treemap = askFor(inquiry, "dominators", Evidence::objects, true, [&](const Inquiry& able) {
    const DominatorTree& tree = dominatorTreeOf(able.session, able.work);
    std::vector<Tile> tiles = tilesOf(tree);
    for (const Tile& tile : tiles)
      answer.tileObjects.push_back(tile.node == kRootNode ? 0 : tree.object(tile.node).address);
    largest = largestInstances(tree);
    return tiles;
  });
  answer.groups = askFor(inquiry, "histo", Evidence::objects, true, [&](const Inquiry& able) {
    std::map<GroupBy, std::vector<HeapGroup>> groups;
    for (const GroupBy by : {GroupBy::klass, GroupBy::package, GroupBy::loader})
      groups[by] = heapGroupsOf(able, by, largest);
    return groups;
  });
  if (answer.treemap.answer)
    attemptPart(inquiry.work.diagnostics, "the objects' details", [&] {
      answer.portraits = portraits(inquiry, nodesToPortray(inquiry, answer, largest));
    });
  answer.regions = askFor(inquiry, "regions", Evidence::vmStructures, false, regions);
}

}  // namespace

Digest digest(const Inquiry& inquiry, const std::optional<std::string>& earlierPath) {
  // First, so that a mistyped name fails at once, and the earlier dump's memory is free again.
  std::optional<Growth> grown;
  if (earlierPath) grown = growth(inquiry, *earlierPath);
  Digest answer{triage(inquiry)};
  answer.topic = topicOf(answer.triage);
  answer.leaks = askFor(inquiry, "leaks", Evidence::objects, true,
                        [](const Inquiry& able) { return leaks(able); });
  answer.growth = std::move(grown);
  inquiry.session.collectDamage(inquiry.work.diagnostics);
  answer.diagnostics = inquiry.work.diagnostics;
  return answer;
}

Overview overview(const Inquiry& inquiry, const std::optional<std::string>& earlierPath) {
  Overview answer{digest(inquiry, earlierPath)};
  if (answer.topic == Topic::crash)
    answer.crash = askOnTheSide(inquiry, Evidence::nativeStacks, crash).answer;
  attemptPart(inquiry.work.diagnostics, "who waits for whom",
              [&] { addWaitGraphs(inquiry, answer); });
  addHeap(inquiry, answer);
  answer.threads = askFor(
      inquiry, "threads", Evidence::javaStacks, !inquiry.session.dump().isHeapDump(),
      [](const Inquiry& able) {
        return threads(able, {.withVirtual = usesVirtualThreads(able.jvm()), .grouped = true});
      });
  answer.native = askOnTheSide(inquiry, Evidence::vmStructures, native);
  answer.events = askOnTheSide(inquiry, Evidence::events,
                               [](const Inquiry& able) { return events(able, {}, kNewestEvents); });
  answer.diagnostics = inquiry.work.diagnostics;
  return answer;
}

}  // namespace jddr::answers
