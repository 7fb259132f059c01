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
  std::vector<ObjectId> ids;
  const auto add = [&](ObjectId id) {
    if (!objects.longArrays().has(id)) ids.push_back(id);
  };
  const uint64_t end = std::min<uint64_t>(task.firstObject + kObjectsPerScan, objects.size());
  if (sources != nullptr) {
    sources->forEach(task.firstObject, end, add);
  } else {
    for (uint64_t id = task.firstObject; id < end; ++id) add(static_cast<ObjectId>(id));
  }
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
      slots_(graph.slots()),
      starts_(objects_.index().starts()) {}

// Three stages, each kLookAhead objects behind the last: ask for an object's index entries, ask
// for the object, and read it.
void EdgeReader::read(std::span<const ObjectId> sources, ElementRange elements) {
  sources_ = sources;
  std::array<Located, kLookAhead> located;
  for (size_t next = 0; next < std::min(kLookAhead, sources.size()); ++next)
    located[next] = locate(sources[next]);
  for (size_t source = 0; source < sources.size(); ++source) {
    if (source + 2 * kLookAhead < sources.size()) {
      objects_.prefetchShapeOf(sources[source + 2 * kLookAhead]);
      objects_.index().starts().prefetchRank(sources[source + 2 * kLookAhead]);
      if (records_ != nullptr) records_->low.prefetch(sources[source + 2 * kLookAhead]);
    }
    Located& object = located[source % kLookAhead];
    readObject(static_cast<uint32_t>(source), object, elements);
    if (source + kLookAhead < sources.size()) object = locate(sources[source + kLookAhead]);
  }
  flush();
}

/// The address is left out if it is of no use and would take a search.
[[gnu::always_inline]] inline EdgeReader::Located EdgeReader::locate(ObjectId id) {
  const ObjectShape shape = objects_.classAndLengthOf(id);
  Located object{{0, shape.bytes, shape.classIndex, shape.length}, nullptr};
  if (starts_.isNext(id) || graph_.slots().hasSlots(shape.classIndex)) {
    object.address = objects_.index().addressAt(starts_.member(id));
    if (records_ == nullptr) {
      graph_.slots().prefetch(object);
    } else {
      object.fields = graph_.slots().prefetchRecord(*records_, id, shape.classIndex);
    }
  }
  return object;
}

[[gnu::always_inline]] inline void EdgeReader::readObject(uint32_t source, const Located& object,
                                                          ElementRange elements) {
  const auto add = [&](ObjectId target, uint64_t contents) {
    edges_[count_] = {source, target};
    contents_[count_] = contents;
    if (++count_ == kBatchEdges) [[unlikely]]
      flush();
  };
  if (elements.first == 0)
    for (const ImpliedEdge& edge : graph_.impliedEdgesOf(sources_[source])) add(edge.to, 0);
  try {
    slots_.forEach(
        object, filter_, [&](Address, uint64_t contents, uint32_t) { add(kNoObject, contents); },
        elements, object.fields);
  } catch (const CorruptData& damage) {
    damage_.merge({1, object.address, damage.what()});
  }
  const ObjectId mirror = filter_ == SlotFilter::all ? graph_.mirrorOf(object.classIndex)
                                                     : graph_.unrootedMirrorOf(object.classIndex);
  if (mirror != kNoObject && elements.first == 0) add(mirror, 0);
}

void EdgeReader::flush() {
  constexpr uint64_t kNull = UINT64_MAX - 1;  // No position.
  const ObjectIndex& index = objects_.index();
  const std::span<uint64_t> slots(contents_.data(), std::exchange(count_, 0));
  model_.decodeSlots(slots);
  for (uint64_t& slot : slots) slot = slot == 0 ? kNull : index.positionOf(slot);
  size_t kept = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (i + 2 * kLookAhead < slots.size()) index.starts().prefetchValue(slots[i + 2 * kLookAhead]);
    Edge edge = edges_[i];
    if (slots[i] != kNull) edge.to = index.starts().rankOf(slots[i]);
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
