#include "analysis/graph/edge_reader.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"

namespace jddr {
namespace {

constexpr uint64_t kObjectsPerScan = 1 << 14;
constexpr uint64_t kRangeSize = 1 << 16;

/// A range of objects without its long arrays, or a slice of one of those.
struct ScanTask {
  uint64_t firstObject = 0;
  std::optional<ElementRange> slice;
  std::unique_ptr<EdgeSink> sink;
  EdgeDamage damage;
};

std::vector<ScanTask> planScan(const ObjectTable& objects, const Bitmap* sources) {
  std::vector<ScanTask> tasks;
  for (uint64_t first = 0; first < objects.size(); first += kObjectsPerScan)
    tasks.push_back({first});
  for (uint32_t rank = 0; rank < objects.longArrays().size(); ++rank) {
    const auto array = static_cast<ObjectId>(objects.longArrays().member(rank));
    if (sources != nullptr && !sources->has(array)) continue;
    for (uint64_t first = 0; first < objects.shapeOf(array).length; first += kSliceElements)
      tasks.push_back({array, ElementRange{first, first + kSliceElements}});
  }
  return tasks;
}

std::vector<ObjectId> sourcesOf(const ScanTask& task, const ObjectTable& objects,
                                const Bitmap* sources) {
  if (task.slice) return {static_cast<ObjectId>(task.firstObject)};
  std::vector<ObjectId> ids(kObjectsPerScan);
  size_t count = 0;
  const auto add = [&](ObjectId id) {
    ids[count] = id;
    count += objects.longArrays().has(id) ? 0U : 1U;
  };
  const uint64_t end = std::min<uint64_t>(task.firstObject + kObjectsPerScan, objects.size());
  if (sources != nullptr) {
    sources->forEach(task.firstObject, end, add);
  } else {
    for (uint64_t id = task.firstObject; id < end; ++id) add(static_cast<ObjectId>(id));
  }
  ids.resize(count);
  return ids;
}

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
  Located* next = located_.data();
  for (size_t index = 0; index < count; ++index) {
    const ObjectShape& shape = shapes[shapeIndexes[index]];
    *next = {{0, shape.bytes, shape.classIndex, shape.length},
             nullptr,
             static_cast<uint32_t>(first + index)};
    next += graph_.mayHaveEdges(shape.classIndex) || wantsAll ? 1 : 0;
  }
  return {located_.data(), next};
}

void EdgeReader::locate(std::span<Located> objects) {
  const ObjectIndex& index = objects_.index();
  const ObjectId* const ids = sources_.data();
  for (const Located& object : objects) {
    index.starts().prefetchRank(ids[object.source]);
    if (records_ != nullptr) records_->low.prefetch(ids[object.source]);
  }
  const ReferenceSlots& slots = graph_.slots();
  HeapBytes::Window window = window_;
  for (Located& object : objects) {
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
  std::vector<ScanTask> tasks = planScan(graph.objects(), sources);
  work.progress.begin(std::move(step), tasks.size());
  const auto run = [&](size_t index) {
    ScanTask& task = tasks[index];
    const std::vector<ObjectId> ids = sourcesOf(task, graph.objects(), sources);
    if (ids.empty()) return;
    task.sink = makeSink();
    EdgeReader reader(graph, filter, [&](std::span<Edge> edges) {
      for (Edge& edge : edges) edge.from = ids[edge.from];
      task.sink->add(edges);
    });
    reader.read(ids, task.slice.value_or(ElementRange()));
    task.damage = reader.damage();
  };
  EdgeDamage damage;
  parallelInOrder(work.jobs, tasks.size(), run, [&](size_t index) {
    if (const auto sink = std::move(tasks[index].sink)) sink->commit();
    damage.merge(tasks[index].damage);
    work.progress.advance(1);
    return true;
  });
  return damage;
}

void forEachRange(Work& work, uint64_t count,
                  const std::function<void(uint64_t, uint64_t)>& visit) {
  parallelFor(work.jobs, (count + kRangeSize - 1) / kRangeSize, [&](size_t index) {
    work.progress.advance(0);
    visit(index * kRangeSize, std::min(count, (index + 1) * kRangeSize));
  });
}

}  // namespace jddr
