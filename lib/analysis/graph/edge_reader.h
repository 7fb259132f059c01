#pragma once

#include "analysis/graph/object_graph.h"

namespace jddr {

struct Edge {
  uint32_t from;
  uint32_t to;

  bool operator==(const Edge&) const = default;
};

/// Moves the items that are wanted to the front, in order, and returns them.
template <class Item>
std::span<Item> keepFlagged(std::span<Item> items, const bool* isWanted) {
  size_t kept = 0;
  for (const Item item : items) {
    items[kept] = item;
    kept += *isWanted++ ? 1U : 0U;
  }
  return items.first(kept);
}

/// The same by a test. No branch and no store's address waits for one, so their cache misses
/// overlap.
template <class Item, class IsWanted>
std::span<Item> keepIf(std::span<Item> items, const IsWanted& isWanted) {
  std::array<bool, 1024> flags;
  Item* end = items.data();
  for (size_t first = 0; first < items.size(); first += flags.size()) {
    const std::span part = items.subspan(first, std::min(flags.size(), items.size() - first));
    std::transform(part.begin(), part.end(), flags.begin(), isWanted);
    const std::span kept = keepFlagged(part, flags.data());
    end = end == kept.data() ? end + kept.size() : std::copy(kept.begin(), kept.end(), end);
  }
  return {items.data(), end};
}

/// The references that a pass could not follow.
struct EdgeDamage {
  uint64_t unreadableObjects = 0;
  Address firstUnreadable = 0;
  std::string firstCause;
  uint64_t danglingReferences = 0;
  Address firstDanglingSource = 0;
  bool danglingIsUsual = false;  ///< As HeapStore::mayOmitTargets().

  void merge(const EdgeDamage& later);
  void report(Diagnostics& diagnostics) const;
};

/// Reads the references of many objects. Each step is done for a batch, so that the cache misses
/// of its objects overlap. Each thread needs its own.
class EdgeReader {
 public:
  static constexpr size_t kBatchEdges = 1024;

  /// Takes at most kBatchEdges edges in the order of their sources, and may reorder or overwrite
  /// them.
  using Visit = std::function<void(std::span<Edge>)>;

  /// With SlotFilter::strong, an object's edge to a class that is a root is left out too.
  EdgeReader(const ObjectGraph& graph, SlotFilter filter, Visit visit);

  /// Each edge's `from` is an index into `sources`. Every edge is visited before this returns.
  void read(std::span<const ObjectId> sources, ElementRange elements = {});

  const EdgeDamage& damage() const { return damage_; }

 private:
  static constexpr size_t kBatchObjects = 256;

  struct Located : HeapObject {
    const uint8_t* fields;  ///< Null if SlotReader has to find them.
    uint32_t source;
  };

  /// Those that may have edges. They have no address yet.
  std::span<Located> choose(size_t first, size_t count);
  void locate(std::span<Located> objects);
  void readObjects(std::span<const Located> objects, ElementRange elements);
  void flush();

  const ObjectGraph& graph_;
  const ObjectTable& objects_;
  const RecordTable* records_;
  const ObjectModel& model_;
  SlotFilter filter_;
  Visit visit_;
  SlotReader slots_;
  std::span<const ObjectId> sources_;
  HeapBytes::Window window_;
  std::array<Located, kBatchObjects> located_;
  size_t count_ = 0;
  std::array<Edge, kBatchEdges> edges_;         ///< Those from slots have no `to` until flush().
  std::array<uint64_t, kBatchEdges> contents_;  ///< Of those slots; 0 for the other edges.
  EdgeDamage damage_;
};

/// A long array is read in slices of this many elements.
constexpr uint32_t kSliceElements = 1 << 15;

/// One thread's share of scanEdges().
class EdgeSink {
 public:
  virtual ~EdgeSink() = default;
  /// On a worker thread. An edge ends at an ObjectId.
  virtual void add(std::span<Edge> edges) = 0;
  /// One sink at a time, in an order that does not depend on the number of jobs.
  virtual void commit() {}
};

/// Reads the references of `sources`, or of every object if that is null, in parallel.
EdgeDamage scanEdges(const ObjectGraph& graph, const Bitmap* sources, SlotFilter filter, Work& work,
                     std::string step, const std::function<std::unique_ptr<EdgeSink>()>& makeSink);

/// The same for objects that are numbered otherwise than by address.
struct SourceOrder {
  std::span<const ObjectId> objects;
  std::span<const uint32_t> longArrays;  ///< Their places in `objects`.
};
/// `sources` and each edge's `from` are places in `order`.
EdgeDamage scanEdges(const ObjectGraph& graph, const SourceOrder& order, const Bitmap& sources,
                     SlotFilter filter, Work& work, std::string step,
                     const std::function<std::unique_ptr<EdgeSink>()>& makeSink);

/// Calls `visit(first, end)` in parallel for ranges that cover [0, count) and start at multiples
/// of 64.
void forEachRange(Work& work, uint64_t count, const std::function<void(uint64_t, uint64_t)>& visit);

}  // namespace jddr
