#include "analysis/graph/edge_reader.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"

namespace jddr {
namespace {

constexpr uint64_t kObjectsPerScan = 1 << 14;
constexpr uint64_t kRangeSize = 1 << 16;

/// A range of sources without its long arrays, or a slice of one of those.
struct ScanTask {
  uint64_t first = 0;
  std::optional<ElementRange> slice;
  std::unique_ptr<EdgeSink> sink;
  EdgeDamage damage;
};

/// With no objects in `order`, the places are the objects themselves.
class EdgeScan {
 public:
  EdgeScan(const ObjectGraph& graph, const SourceOrder& order, const Bitmap* sources)
      : graph_(graph),
        order_(order),
        sources_(sources),
        count_(order.objects.empty() ? graph.objects().size() : order.objects.size()) {}

  EdgeDamage run(SlotFilter filter, Work& work, std::string step,
                 const std::function<std::unique_ptr<EdgeSink>()>& makeSink) const {
    std::vector<ScanTask> tasks = plan();
    work.progress.begin(std::move(step), tasks.size());
    const auto read = [&](size_t index) {
      ScanTask& task = tasks[index];
      const std::vector<uint32_t> places = placesOf(task);
      if (places.empty()) return;
      std::vector<ObjectId> ids(places.size());
      std::ranges::transform(places, ids.begin(), [&](uint32_t place) { return objectAt(place); });
      task.sink = makeSink();
      EdgeReader reader(graph_, filter, [&](std::span<Edge> edges) {
        for (Edge& edge : edges) edge.from = places[edge.from];
        task.sink->add(edges);
      });
      reader.read(ids, task.slice.value_or(ElementRange()));
      task.damage = reader.damage();
    };
    EdgeDamage damage;
    parallelInOrder(work.jobs, tasks.size(), read, [&](size_t index) {
      if (const auto sink = std::move(tasks[index].sink)) sink->commit();
      damage.merge(tasks[index].damage);
      work.progress.advance(1);
      return true;
    });
    return damage;
  }

 private:
  ObjectId objectAt(uint32_t place) const {
    return order_.objects.empty() ? place : order_.objects[place];
  }

  std::vector<ScanTask> plan() const {
    std::vector<ScanTask> tasks;
    for (uint64_t first = 0; first < count_; first += kObjectsPerScan) tasks.push_back({first});
    for (const uint32_t array : order_.longArrays) {
      if (sources_ != nullptr && !sources_->has(array)) continue;
      const uint32_t length = graph_.objects().shapeOf(objectAt(array)).length;
      for (uint64_t first = 0; first < length; first += kSliceElements)
        tasks.push_back({array, ElementRange{first, first + kSliceElements}});
    }
    return tasks;
  }

  std::vector<uint32_t> placesOf(const ScanTask& task) const {
    if (task.slice) return {static_cast<uint32_t>(task.first)};
    std::vector<uint32_t> places;
    auto longArray = std::ranges::lower_bound(order_.longArrays, task.first);
    const auto add = [&](uint32_t place) {
      while (longArray != order_.longArrays.end() && *longArray < place) ++longArray;
      if (longArray == order_.longArrays.end() || *longArray != place) places.push_back(place);
    };
    const uint64_t end = std::min(task.first + kObjectsPerScan, count_);
    if (sources_ != nullptr) {
      sources_->forEach(task.first, end, add);
    } else {
      for (uint64_t place = task.first; place < end; ++place) add(static_cast<uint32_t>(place));
    }
    return places;
  }

  const ObjectGraph& graph_;
  const SourceOrder& order_;
  const Bitmap* sources_;
  uint64_t count_;
};

}  // namespace

void EdgeDamage::merge(const EdgeDamage& later) {
  if (unreadableObjects == 0) {
    firstUnreadable = later.firstUnreadable;
    firstCause = later.firstCause;
  }
  if (danglingReferences == 0) firstDanglingSource = later.firstDanglingSource;
  unreadableObjects += later.unreadableObjects;
  danglingReferences += later.danglingReferences;
}

void EdgeDamage::report(Diagnostics& diagnostics) const {
  if (unreadableObjects != 0) {
    diagnostics.add(
        firstUnreadable,
        fmt::format("the references in {} cannot be read, so what they hold may count "
                    "as dead; the first: {}",
                    countOf(unreadableObjects, "object or array slice", "objects or array slices"),
                    firstCause));
  }
  if (danglingReferences != 0) {
    diagnostics.record(
        {firstDanglingSource,
         fmt::format("{} to no object, the first from this one; {}",
                     countOf(danglingReferences, "reference leads", "references lead"),
                     danglingIsUsual ? "the VM leaves a few of its own out of a heap dump"
                                     : "'verify' lists them"),
         !danglingIsUsual});
  }
}

EdgeReader::EdgeReader(const ObjectGraph& graph, SlotFilter filter, Visit visit)
    : graph_(graph),
      objects_(graph.objects()),
      records_(objects_.records()),
      model_(graph.model()),
      filter_(filter),
      visit_(std::move(visit)),
      slots_(graph.slots()) {}

void EdgeReader::read(std::span<const ObjectId> sources, ElementRange elements) {
  sources_ = sources;
  for (size_t first = 0; first < sources.size(); first += kBatchObjects) {
    const std::span<Located> objects =
        choose(first, std::min(kBatchObjects, sources.size() - first));
    locate(objects);
    readObjects(objects, elements);
  }
  flush();
}

std::span<EdgeReader::Located> EdgeReader::choose(size_t first, size_t count) {
  std::array<uint32_t, kBatchObjects> shapeIndexes;
  objects_.findShapeIndexes(sources_.subspan(first, count), shapeIndexes.data());
  const ObjectShape* const shapes = objects_.shapes().data();
  const bool wantsAll = filter_ == SlotFilter::all;
  std::array<bool, kBatchObjects> mayHaveEdges;
  std::array<uint32_t, kBatchObjects> places;
  for (uint32_t place = 0; place < count; ++place) {
    mayHaveEdges[place] = wantsAll || graph_.mayHaveEdges(shapes[shapeIndexes[place]].classIndex);
    places[place] = place;
  }
  Located* next = located_.data();
  for (const uint32_t place : keepFlagged(std::span(places.data(), count), mayHaveEdges.data())) {
    const ObjectShape& shape = shapes[shapeIndexes[place]];
    *next++ = {{0, shape.bytes, shape.classIndex, shape.length},
               nullptr,
               static_cast<uint32_t>(first + place)};
  }
  return {located_.data(), next};
}

void EdgeReader::locate(std::span<Located> objects) {
  const ObjectIndex& index = objects_.index();
  const ObjectId* const ids = sources_.data();
  const ReferenceSlots& slots = graph_.slots();
  for (const Located& object : objects) {
    if (!slots.hasSlots(object.classIndex)) continue;
    index.starts().prefetchRank(ids[object.source]);
    if (records_ != nullptr) records_->low.prefetch(ids[object.source]);
  }
  HeapBytes::Window window = window_;
  for (Located& object : objects) {
    if (!slots.hasSlots(object.classIndex)) continue;
    const ObjectId id = ids[object.source];
    object.address = index.addressAt(index.starts().member(id));
    object.fields = records_ == nullptr
                        ? slots.prefetchFields(object.address, object.classIndex, window)
                        : slots.prefetchRecord(*records_, id, object.classIndex);
  }
  window_ = window;
}

void EdgeReader::readObjects(std::span<const Located> objects, ElementRange elements) {
  size_t count = count_;
  for (const Located& object : objects) {
    const auto add = [&](ObjectId target, uint64_t contents) __attribute__((always_inline)) {
      edges_[count] = {object.source, target};
      contents_[count] = contents;
      if (++count == kBatchEdges) [[unlikely]] {
        count_ = std::exchange(count, 0);
        flush();
      }
    };
    if (graph_.mayHaveImpliedEdges(object.classIndex) && elements.first == 0) [[unlikely]]
      for (const ImpliedEdge& edge : graph_.impliedEdgesOf(sources_[object.source]))
        add(edge.to, 0);
    try {
      slots_.forEach(
          object, filter_,
          [&](Address, uint64_t contents, uint32_t)
              __attribute__((always_inline)) { add(kNoObject, contents); },
          elements, object.fields);
    } catch (const CorruptData& damage) {
      damage_.merge({1, object.address, damage.what()});
    }
    const ObjectId mirror = filter_ == SlotFilter::all ? graph_.mirrorOf(object.classIndex)
                                                       : graph_.unrootedMirrorOf(object.classIndex);
    if (mirror != kNoObject && elements.first == 0) add(mirror, 0);
  }
  count_ = count;
}

void EdgeReader::flush() {
  constexpr uint64_t kNull = UINT64_MAX - 1;  // No position.
  const ObjectIndex& index = objects_.index();
  const RankedSet& starts = index.starts();
  const std::span<uint64_t> slots(contents_.data(), std::exchange(count_, 0));
  model_.decodeSlots(slots);
  for (uint64_t& slot : slots) {
    slot = slot == 0 ? kNull : index.positionOf(slot);
    starts.prefetchValue(slot);
  }
  size_t kept = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    Edge edge = edges_[i];
    if (slots[i] != kNull) edge.to = starts.rankOf(slots[i]);
    if (edge.to != kNoObject) [[likely]] {
      edges_[kept++] = edge;
    } else if (slots[i] != kNull && !graph_.mayDangle(sources_[edge.from]) &&
               damage_.danglingReferences++ == 0) {
      damage_.firstDanglingSource = index.addressOf(sources_[edge.from]);
    }
  }
  if (kept != 0) visit_(std::span(edges_).first(kept));
}

EdgeDamage scanEdges(const ObjectGraph& graph, const Bitmap* sources, SlotFilter filter, Work& work,
                     std::string step, const std::function<std::unique_ptr<EdgeSink>()>& makeSink) {
  const RankedSet& arrays = graph.objects().longArrays();
  std::vector<uint32_t> longArrays(arrays.size());
  for (uint32_t rank = 0; rank < arrays.size(); ++rank)
    longArrays[rank] = static_cast<uint32_t>(arrays.member(rank));
  return EdgeScan(graph, {{}, longArrays}, sources).run(filter, work, std::move(step), makeSink);
}

EdgeDamage scanEdges(const ObjectGraph& graph, const SourceOrder& order, const Bitmap& sources,
                     SlotFilter filter, Work& work, std::string step,
                     const std::function<std::unique_ptr<EdgeSink>()>& makeSink) {
  return EdgeScan(graph, order, &sources).run(filter, work, std::move(step), makeSink);
}

void forEachRange(Work& work, uint64_t count,
                  const std::function<void(uint64_t, uint64_t)>& visit) {
  parallelFor(work.jobs, (count + kRangeSize - 1) / kRangeSize, [&](size_t index) {
    work.progress.advance(0);
    visit(index * kRangeSize, std::min(count, (index + 1) * kRangeSize));
  });
}

}  // namespace jddr
