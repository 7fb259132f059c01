#include "analysis/graph/leaks.h"

namespace jddr {
namespace {

// Memory has not yet spread out under an object if its few large children retain this much of it.
constexpr double kConcentratedShare = 0.7;
// A class met this often on the way down is a link of a chain.
constexpr ptrdiff_t kChainLinks = 8;
constexpr uint32_t kMaxSuspectDepth = 256;
// So many threads may share in one suspect.
constexpr uint64_t kMostSharingThreads = 1000;
// More large things of one kind than this are the shards or the chunks of one.
constexpr size_t kMostSeparateAlike = 3;

class AccumulationFinder {
 public:
  AccumulationFinder(const DominatorTree& tree, uint64_t minBytes)
      : tree_(tree),
        minBytes_(minBytes),
        outline_(tree.outline(minBytes / kMostSharingThreads + 1, kMaxSuspectDepth)) {
    for (const Loader& loader : tree.graph().jvm().classes().loaders())
      loaders_.push_back(loader.object);
  }

  std::vector<Node> find() const {
    std::vector<Node> points;
    std::vector<uint32_t> starts = largeChildren(0);
    for (const uint32_t top : outline_[0].children)
      if (retained(top) < minBytes_ && classAt(top).extends("java.lang.Thread"))
        starts.push_back(top);
    while (!starts.empty()) {
      std::vector<uint32_t> trail{starts.back()};
      starts.pop_back();
      const bool isChain = descend(trail);
      const std::vector<uint32_t> parts = separateParts(trail.back());
      if (!isChain && !parts.empty()) {
        starts.insert(starts.end(), parts.begin(), parts.end());
        continue;
      }
      while (trail.size() > 1 && isPartOf(trail.back(), trail[trail.size() - 2])) trail.pop_back();
      points.push_back(outline_[trail.back()].node);
    }
    return points;
  }

 private:
  uint64_t retained(uint32_t index) const { return tree_.retainedBytes(outline_[index].node); }
  const Class& classAt(uint32_t index) const { return *tree_.object(outline_[index].node).klass; }
  bool isMirror(uint32_t index) const { return classAt(index).name == "java.lang.Class"; }
  bool isLoader(uint32_t index) const {
    return std::ranges::count(loaders_, tree_.object(outline_[index].node).address) != 0;
  }

  std::vector<uint32_t> largeChildren(uint32_t index) const {
    std::vector<uint32_t> large = outline_[index].children;
    std::erase_if(large, [&](uint32_t child) { return retained(child) < minBytes_; });
    return large;
  }

  /// Follows the child that has most of the memory. Returns true if it ended at a chain's head.
  bool descend(std::vector<uint32_t>& trail) const {
    while (!outline_[trail.back()].children.empty() && separateParts(trail.back()).size() < 2) {
      const uint32_t child = outline_[trail.back()].children.front();
      if (retained(child) < shareOf(retained(trail.back()), kConcentratedShare)) break;
      const auto isAlike = [&](uint32_t index) { return &classAt(index) == &classAt(child); };
      if (std::ranges::count_if(trail, isAlike) == kChainLinks) {
        trail.erase(std::ranges::find_if(trail, isAlike) + 1, trail.end());
        return true;
      }
      trail.push_back(child);
    }
    return false;
  }

  /// The large children that are suspects of their own, as two statics of one class are. The
  /// elements of an array are not, unless they are collections, nor are the branches of a tree.
  std::vector<uint32_t> separateParts(uint32_t index) const {
    std::vector<uint32_t> parts = largeChildren(index);
    if (isMirror(index) || isLoader(index)) return parts;
    const Class& klass = classAt(index);
    uint64_t bytes = 0;
    for (const uint32_t part : parts) {
      const Class& own = classAt(part);
      const auto alike =
          std::ranges::count_if(parts, [&](uint32_t each) { return &classAt(each) == &own; });
      if (&own == &klass || isNestedIn(own, klass) ||
          static_cast<size_t>(alike) > kMostSeparateAlike ||
          (klass.isArray() && !isCollection(own)))
        return {};
      bytes += retained(part);
    }
    if (bytes < shareOf(retained(index), kConcentratedShare)) return {};
    return parts;
  }

  static bool isCollection(const Class& klass) {
    return !klass.isArray() && klass.name.starts_with("java.util.") &&
           klass.name.find('$') == std::string::npos;
  }

  static bool isNestedIn(const Class& inner, const Class& outer) {
    for (const Class* each = &outer; each != nullptr; each = each->super)
      if (inner.name.starts_with(each->name + "$")) return true;
    return false;
  }

  /// People know a map, not its table or its first node.
  bool isPartOf(uint32_t index, uint32_t owner) const {
    const Class& klass = classAt(index);
    const Class& ownerClass = classAt(owner);
    if (isMirror(owner) || ownerClass.isArray()) return false;
    return klass.isArray() || &klass == &ownerClass ||
           (ownerClass.name.starts_with("java.") && isNestedIn(klass, ownerClass));
  }

  const DominatorTree& tree_;
  uint64_t minBytes_;
  std::vector<OutlineNode> outline_;
  std::vector<Address> loaders_;
};

}  // namespace

std::vector<Node> accumulationPoints(const DominatorTree& tree, uint64_t minBytes) {
  return AccumulationFinder(tree, minBytes).find();
}

}  // namespace jddr
