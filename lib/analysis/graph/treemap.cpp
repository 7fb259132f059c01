#include <map>

#include "analysis/graph/dominator_tree.h"
#include "analysis/graph/paths.h"
#include "base/text.h"

namespace jddr {
namespace {

// They bound the page: each level has at most this many tiles.
constexpr uint64_t kTreemapParts = 2000;
constexpr uint32_t kTreemapDepth = 16;

Tile tileOf(const DominatorTree& tree, const OutlineNode& outlined) {
  const Node node = outlined.node;
  if (node == kRootNode) return {"All live objects", "", 0, tree.liveBytes(), outlined.children};
  const Object object = tree.object(node);
  const Class* mirrored = tree.graph().mirroredBy(tree.marking().objectOf(node));
  return {mirrored != nullptr ? "class " + mirrored->name : object.klass->name,
          "",
          object.address,
          tree.retainedBytes(node),
          outlined.children,
          node};
}

/// Names the field or element by which its dominator refers to each tile, where one does.
void addHoldingFields(const DominatorTree& tree, std::vector<Tile>& tiles) {
  const Marking& marking = tree.marking();
  const auto pairOf = [&](const Tile& tile) {
    return std::pair(marking.objectOf(tree.dominatorOf(tile.node)), marking.objectOf(tile.node));
  };
  const auto isHeld = [&](const Tile& tile) {
    return tile.node != kRootNode && tree.dominatorOf(tile.node) != kRootNode;
  };
  LinkMap links;
  for (const Tile& tile : tiles)
    if (isHeld(tile)) links[pairOf(tile)];
  findLinks(tree.graph(), links);
  for (Tile& tile : tiles)
    if (const auto link = isHeld(tile) ? links.at(pairOf(tile)) : std::nullopt;
        link && link->strong)
      tile.field = link->name();
}

struct SharedTile {
  Tally tally;
  Node largest = kRootNode;
};

/// The children that the outline leaves out, by their dominator and their Class::index.
std::map<std::pair<Node, uint32_t>, SharedTile> tallyLeftOutChildren(
    const DominatorTree& tree, const std::vector<OutlineNode>& outline) {
  const Marking& marking = tree.marking();
  std::vector<bool> outlined(marking.nodeCount());
  for (const OutlineNode& each : outline) outlined[each.node] = true;
  std::map<std::pair<Node, uint32_t>, SharedTile> tallies;
  for (Node node = 1; node < marking.nodeCount(); ++node) {
    const Node dominator = tree.dominatorOf(node);
    if (!outlined[dominator] || outlined[node]) continue;
    SharedTile& tile = tallies[{dominator, tree.graph().classOf(marking.objectOf(node)).index}];
    tile.tally += {1, tree.retainedBytes(node)};
    if (tile.largest == kRootNode || tree.isLarger(node, tile.largest)) tile.largest = node;
  }
  return tallies;
}

}  // namespace

std::vector<Tile> tilesOf(const DominatorTree& tree) {
  const uint64_t minBytes = tree.liveBytes() / kTreemapParts + 1;
  const std::vector<OutlineNode> outline = tree.outline(minBytes, kTreemapDepth);
  std::vector<Tile> tiles;
  std::map<Node, size_t> tileOfNode;
  for (const OutlineNode& each : outline) {
    tileOfNode[each.node] = tiles.size();
    tiles.push_back(tileOf(tree, each));
  }
  addHoldingFields(tree, tiles);
  const std::vector<Class>& classes = tree.graph().jvm().classes().all();
  for (const auto& [key, shared] : tallyLeftOutChildren(tree, outline)) {
    const Tally& tally = shared.tally;
    if (tally.bytes < minBytes) continue;
    tiles[tileOfNode[key.first]].children.push_back(static_cast<uint32_t>(tiles.size()));
    tiles.push_back({.name = withCommas(tally.instances) + " × " + classes[key.second].name,
                     .retainedBytes = tally.bytes,
                     .node = shared.largest});
  }
  for (Tile& tile : tiles)
    std::ranges::stable_sort(tile.children, std::greater(),
                             [&](uint32_t child) { return tiles[child].retainedBytes; });
  return tiles;
}

}  // namespace jddr
