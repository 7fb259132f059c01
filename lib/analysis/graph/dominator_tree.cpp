#include "analysis/graph/dominator_tree.h"

#include "analysis/graph/edge_reader.h"
#include "analysis/grouping.h"

namespace jddr {
namespace {

constexpr uint32_t kNodesPerProgress = 1 << 16;
constexpr std::string_view kDominatorSection = "dominators";

/// For each class, the index of the first that has its name.
std::vector<uint32_t> namesakesOf(const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, uint32_t> byName;
  std::vector<uint32_t> namesakes;
  namesakes.reserve(names.size());
  for (const std::string& name : names)
    namesakes.push_back(byName.try_emplace(name, namesakes.size()).first->second);
  return namesakes;
}

}  // namespace

[[gnu::always_inline]] inline void DominatorTree::setRetained(Node node, uint64_t bytes) {
  retainedLow_[node] = static_cast<uint16_t>(bytes < kLarge ? bytes : bytes % kLarge + kLarge);
  if (bytes >= kLarge) retainedHigh_[node] = static_cast<uint32_t>(bytes / kLarge);
}

DominatorTree::DominatorTree(const Marking& marking, Work& work, const StoredSections& stored)
    : marking_(marking),
      dominators_(MemoryBudget()),
      retainedLow_(MemoryBudget()),
      retainedHigh_(MemoryBudget()) {
  if (stored.load(kDominatorSection, graph().fingerprint(), work, dominators_, retainedLow_,
                  retainedHigh_, storedTop_))
    return;
  const ObjectTable& objects = graph().objects();
  dominators_ = immediateDominators(marking, work);
  retainedLow_ = LargeArray<uint16_t>(objects.budget(work), marking.nodeCount());
  retainedHigh_ = LargeArray<uint32_t>(objects.budget(work), marking.nodeCount());
  retainedHigh_.expectFewWrites();
  const auto last = static_cast<Node>(marking.nodeCount() - 1);
  work.progress.begin("Adding up retained sizes", last);
  forEachRange(work, last, [&](uint64_t first, uint64_t end) {
    std::vector<uint32_t> shapes(end - first);
    objects.findShapeIndexes(marking.objectsOf(first + 1, end + 1), shapes.data());
    for (const uint32_t shape : shapes)
      setRetained(static_cast<Node>(++first), objects.shapes()[shape].bytes);
  });
  const Node* const dominators = dominators_.begin();
  uint16_t* const low = retainedLow_.begin();
  for (Node node = last; node != kRootNode; --node) {
    const Node dominator = dominators[node];
    if (const uint64_t sum = uint64_t{low[dominator]} + low[node]; sum < kLarge) [[likely]] {
      low[dominator] = static_cast<uint16_t>(sum);
    } else {
      setRetained(dominator, retainedBytes(dominator) + retainedBytes(node));
    }
    if (node % kNodesPerProgress == 0) work.progress.advance(kNodesPerProgress);
  }
}

void DominatorTree::save(SectionWriter& index) const {
  index.section(kDominatorSection, graph().fingerprint(), dominators_, retainedLow_, retainedHigh_,
                largestChildren(kRootNode));
}

std::vector<Node> DominatorTree::unsortedChildren(Node parent) const {
  std::vector<Node> nodes;
  nodes.reserve(static_cast<size_t>(std::ranges::count(dominators_, parent)));
  for (Node node = parent + 1; node < dominators_.size(); ++node)
    if (dominators_[node] == parent) nodes.push_back(node);
  return nodes;
}

LargestChildren DominatorTree::largestChildren(Node parent) const {
  if (parent == kRootNode && storedTop_.total != 0) return storedTop_;
  std::vector<Node> nodes = unsortedChildren(parent);
  const auto isBefore = [&](Node left, Node right) { return isLarger(left, right); };
  const auto end =
      nodes.begin() + static_cast<ptrdiff_t>(std::min(LargestChildren::kMost, nodes.size()));
  std::nth_element(nodes.begin(), end, nodes.end(), isBefore);
  std::sort(nodes.begin(), end, isBefore);
  return {{nodes.begin(), end}, nodes.size()};
}

std::vector<Node> DominatorTree::children(Node parent) const {
  std::vector<Node> nodes = unsortedChildren(parent);
  std::ranges::sort(nodes, [&](Node left, Node right) { return isLarger(left, right); });
  return nodes;
}

std::vector<OutlineNode> DominatorTree::outline(uint64_t minBytes, uint32_t maxDepth) const {
  std::vector<OutlineNode> outline(1);
  std::unordered_map<Node, uint32_t> indexes{{kRootNode, 0}};
  const auto mayBeLarge = [least = std::min(minBytes, kLarge)](uint16_t low) {
    return low >= least;
  };
  for (const uint16_t* low = retainedLow_.begin();
       (low = std::find_if(low + 1, retainedLow_.end(), mayBeLarge)) != retainedLow_.end();) {
    const auto node = static_cast<Node>(low - retainedLow_.begin());
    if (retainedBytes(node) < minBytes) continue;
    const auto parent = indexes.find(dominators_[node]);
    if (parent == indexes.end() || outline[parent->second].depth == maxDepth) continue;
    const auto index = static_cast<uint32_t>(outline.size());
    outline[parent->second].children.push_back(index);
    outline.push_back({node, outline[parent->second].depth + 1});
    indexes.emplace(node, index);
  }
  for (OutlineNode& each : outline) {
    std::ranges::stable_sort(each.children, [&](uint32_t left, uint32_t right) {
      return retainedBytes(outline[left].node) > retainedBytes(outline[right].node);
    });
  }
  return outline;
}

std::vector<uint64_t> DominatorTree::retainedByClass(Work& work) const {
  return retainedByGroup(groupNamesOf(graph().jvm(), GroupBy::klass, work.diagnostics), work);
}

std::vector<uint64_t> DominatorTree::retainedByGroup(const std::vector<std::string>& names,
                                                     Work& work) const {
  work.progress.begin("Adding up retained sizes", dominators_.size());
  // Putting each node right after its dominator gives a list in depth-first order.
  LargeArray<Node> next(graph().objects().budget(work), dominators_.size());
  for (Node node = 1; node < dominators_.size(); ++node)
    next[node] = std::exchange(next[dominators_[node]], node);

  const std::vector<uint32_t> namesakes = namesakesOf(names);
  std::vector<uint64_t> retained(namesakes.size());
  // The outermost instance of each class among the current node's dominators, and which those are.
  std::vector<std::pair<Node, uint32_t>> outermost;
  std::vector<bool> isAbove(namesakes.size());
  uint32_t visited = 0;
  for (Node node = next[kRootNode]; node != kRootNode; node = next[node]) {
    for (; !outermost.empty() && outermost.back().first > dominators_[node]; outermost.pop_back())
      isAbove[outermost.back().second] = false;
    const uint32_t classIndex = graph().objects().shapeOf(marking_.objectOf(node)).classIndex;
    if (!isAbove[namesakes[classIndex]]) {
      isAbove[namesakes[classIndex]] = true;
      outermost.emplace_back(node, namesakes[classIndex]);
      retained[classIndex] += retainedBytes(node);
    }
    if (++visited % kNodesPerProgress == 0) work.progress.advance(kNodesPerProgress);
  }
  return retained;
}

}  // namespace jddr
