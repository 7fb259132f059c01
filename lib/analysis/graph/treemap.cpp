#include <map>

#include "analysis/graph/dominator_tree.h"
#include "base/text.h"

namespace jddr {
namespace {

// They bound the page: each level has at most this many tiles.
constexpr uint64_t kTreemapParts = 2000;
constexpr uint32_t kTreemapDepth = 16;

/// The field of its dominator that refers to a node; empty if none does.
std::string holdingFieldOf(const DominatorTree& tree, Node node) {
  const Node dominator = tree.dominatorOf(node);
  if (dominator == kRootNode || tree.object(dominator).klass->isArray()) return {};
  std::string name;
  Diagnostics().attempt({}, [&] {  // The marking has reported any damage.
    const Marking& marking = tree.marking();
    for (const Link& link : tree.graph().links(marking.objectOf(dominator), marking.objectOf(node)))
      if (link.field != nullptr) name = link.field->name;
  });
  return name;
}

Tile tileOf(const DominatorTree& tree, const OutlineNode& outlined) {
  const Node node = outlined.node;
  if (node == kRootNode) return {"All live objects", "", 0, tree.liveBytes(), outlined.children};
  const Object object = tree.object(node);
  const Class* mirrored = tree.graph().mirroredBy(tree.marking().objectOf(node));
  return {mirrored != nullptr ? "class " + mirrored->name : object.klass->name,
          holdingFieldOf(tree, node), object.address, tree.retainedBytes(node), outlined.children};
}

/// The children that the outline leaves out, by their dominator and their Class::index.
std::map<std::pair<Node, uint32_t>, Tally> tallyLeftOutChildren(
    const DominatorTree& tree, const std::vector<OutlineNode>& outline) {
  const Marking& marking = tree.marking();
  std::vector<bool> outlined(marking.nodeCount());
  for (const OutlineNode& each : outline) outlined[each.node] = true;
  std::map<std::pair<Node, uint32_t>, Tally> tallies;
  for (Node node = 1; node < marking.nodeCount(); ++node) {
    const Node dominator = tree.dominatorOf(node);
    if (outlined[dominator] && !outlined[node])
      tallies[{dominator, tree.graph().classOf(marking.objectOf(node)).index}] +=
          {1, tree.retainedBytes(node)};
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
  const std::vector<Class>& classes = tree.graph().jvm().classes().all();
  for (const auto& [key, tally] : tallyLeftOutChildren(tree, outline)) {
    if (tally.bytes < minBytes) continue;
    tiles[tileOfNode[key.first]].children.push_back(static_cast<uint32_t>(tiles.size()));
    tiles.push_back({.name = withCommas(tally.instances) + " × " + classes[key.second].name,
                     .retainedBytes = tally.bytes});
  }
  for (Tile& tile : tiles)
    std::ranges::stable_sort(tile.children, std::greater(),
                             [&](uint32_t child) { return tiles[child].retainedBytes; });
  return tiles;
}

}  // namespace jddr
