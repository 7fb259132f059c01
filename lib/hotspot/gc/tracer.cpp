#include "hotspot/gc/tracer.h"

#include <fmt/format.h>

#include <atomic>

#include "base/parallel.h"
#include "base/text.h"
#include "hotspot/gc/trace_roots.h"
#include "hotspot/objects/object_model.h"
#include "structures/hotspot/classes.h"

namespace jddr::hotspot {
namespace {

// A long array is traced in parts, which bounds the stack and lets the workers share it.
constexpr uint64_t kSlotsAtOnce = 256;
// After this many steps the workers share out what is left.
constexpr uint64_t kStepsPerRound = 1 << 18;

/// Slots that are still to be read.
struct SlotRun {
  const uint8_t* first = nullptr;
  uint32_t count = 0;
  bool mayHoldAnything = false;  ///< A stack: a word that leads to no object is no damage.
};

/// Offsets and counts of the reference slots in a class's instances.
using SlotRuns = std::vector<std::pair<uint32_t, uint32_t>>;

SlotRuns slotRunsOf(const Classes& classes, const Class& klass) {
  SlotRuns runs;
  for (const Field& field : classes.fields(klass).instance) {
    if (field.type != JavaType::reference) continue;
    if (runs.empty() || runs.back().first + runs.back().second * field.bytes != field.offset)
      runs.emplace_back(field.offset, 0);
    ++runs.back().second;
  }
  return runs;
}

}  // namespace

class ReachedObjects::Worker {
 public:
  Worker(const Jvm& jvm, ReachedObjects& reached)
      : memory_(jvm.memory()),
        classes_(jvm.classes()),
        shapes_(objectsOf(jvm).shapes()),
        references_(objectsOf(jvm).references()),
        reached_(reached),
        slotBytes_(jvm.context().objectReferences.bytes),
        staticCountOffset_(
            JavaLangClassPointer::_static_oop_field_count_offset(jvm.context()).as<uint32_t>()),
        runsByClass_(classes_.all().size()) {}

  void reach(Address object, bool mayBeAnything) {
    if (object == 0 || visit(object) || mayBeAnything || !reportsDamage) return;
    ++badReferences;
    firstBadTarget = std::min(firstBadTarget, object);
  }

  void work() {
    const std::endian order = shapes_.format().byteOrder;
    for (uint64_t steps = 0; steps < kStepsPerRound && !pending.empty();) {
      SlotRun run = pending.back();
      pending.pop_back();
      if (run.count > kSlotsAtOnce) {
        // Halving leaves large parts at the bottom of the stack, for other workers to take.
        const uint32_t half = run.count / 2;
        pending.push_back(
            {run.first + uint64_t{half} * slotBytes_, run.count - half, run.mayHoldAnything});
        pending.push_back({run.first, half, run.mayHoldAnything});
        continue;
      }
      steps += run.count;
      for (; run.count > 0; --run.count, run.first += slotBytes_) {
        const uint64_t slot =
            slotBytes_ == 4 ? load<uint32_t>(run.first, order) : load<uint64_t>(run.first, order);
        reach(references_.decodeSlot(slot), run.mayHoldAnything);
        if (run.mayHoldAnything) reachUncompressed(run.first);
      }
    }
  }

  std::vector<SlotRun> pending;
  bool reportsDamage = true;
  uint64_t badReferences = 0;
  Address firstBadTarget = UINT64_MAX;

 private:
  /// Frames keep full addresses until a collection first sees their chunk.
  void reachUncompressed(const uint8_t* slot) {
    const ObjectFormat& format = shapes_.format();
    // The chunk's bitmap follows its stack, so a whole word can be read here.
    if (slotBytes_ < format.wordSize) reach(references_.decodeHandle(format.markOf(slot)), true);
  }

  /// False if there is no object there.
  bool visit(Address object) {
    if (!area_->range.contains(object)) {
      const Area* found = findByAddress(reached_.areas_, object);
      if (found == nullptr) return false;
      area_ = found;
    }
    const uint64_t offset = object - area_->range.start;
    if ((offset & (shapes_.format().alignment - 1)) != 0) return false;
    const uint64_t bit = offset >> reached_.shift_;
    const std::atomic_ref<uint8_t> byte(reached_.bits_[area_->firstByte + bit / 8]);
    const auto mask = static_cast<uint8_t>(1U << (bit % 8));
    if ((byte.load(std::memory_order_relaxed) & mask) != 0) return true;

    const bool isWhole = area_->bytes.size() >= area_->range.size();
    const Bytes bytes = isWhole ? area_->bytes.subspan(offset) : memory_.bytesFrom(object);
    if (bytes.size() < shapes_.format().headerBytes) return false;
    const Shape* shape = shapes_.find(shapes_.format().classWordOf(bytes.data()));
    if (shape == nullptr) return false;
    const Step step =
        shapes_.measure(*shape, bytes.data(), bytes.size(), shapes_.format().byteOrder);
    if (step.kind != Step::Kind::object || step.heapBytes > area_->range.end - object) return false;
    if ((byte.fetch_or(mask, std::memory_order_relaxed) & mask) != 0) return true;
    return queueSlots(*shape, step, bytes.first(std::min<uint64_t>(bytes.size(), step.heapBytes)));
  }

  bool queueSlots(const Shape& shape, const Step& step, Bytes object) {
    const SlotRuns* runs = runsOf(shape.classIndex);
    if (runs == nullptr) return false;
    bool complete = true;
    const auto queue = [&](uint64_t offset, uint64_t count, bool mayHoldAnything) {
      if (offset + count * slotBytes_ > object.size()) {
        complete = false;
        count = offset < object.size() ? (object.size() - offset) / slotBytes_ : 0;
      }
      if (count > 0)
        pending.push_back({&object[offset], static_cast<uint32_t>(count), mayHoldAnything});
    };
    for (const auto& [offset, count] : *runs)
      queue(offset, shape.kind == Shape::Kind::array ? step.length : count, false);
    if (shape.kind == Shape::Kind::mirror && staticCountOffset_ + uint64_t{4} <= object.size()) {
      queue(shape.bytes, load<uint32_t>(&object[staticCountOffset_], shapes_.format().byteOrder),
            false);
    } else if (shape.kind == Shape::Kind::stackChunk && object.size() == step.heapBytes) {
      const AddressRange stack = shapes_.stackOfChunk(shape, object.data());
      queue(stack.start, stack.size() / slotBytes_, true);
    }
    return complete;
  }

  /// Null if the class is damaged. An array of objects has one run, whose count is its length.
  const SlotRuns* runsOf(uint32_t classIndex) {
    std::optional<SlotRuns>& runs = runsByClass_[classIndex];
    if (runs) [[likely]]
      return &*runs;
    const Class& klass = classes_.all()[classIndex];
    try {
      runs = slotRunsOf(classes_, klass);
    } catch (const CorruptData&) {
      return nullptr;
    }
    if (klass.kind == ClassKind::objectArray)
      runs->emplace_back(shapes_.find(shapes_.format().encodeClass(klass.address))->bytes, 0);
    return &*runs;
  }

  static constexpr Area kNowhere{{}, {}, 0};

  const AddressSpace& memory_;
  const Classes& classes_;
  const Shapes& shapes_;
  const References& references_;
  ReachedObjects& reached_;
  unsigned slotBytes_;
  uint32_t staticCountOffset_;
  std::vector<std::optional<SlotRuns>> runsByClass_;
  const Area* area_ = &kNowhere;
};

namespace {

/// Runs the workers in rounds, dealing out the pending slots afresh before each.
template <class Worker>
void drainWorkers(std::vector<Worker>& workers) {
  for (std::vector<SlotRun> runs;; runs.clear()) {
    if (std::ranges::any_of(workers, [](const Worker& each) { return each.pending.empty(); })) {
      for (Worker& worker : workers) {
        runs.insert(runs.end(), worker.pending.begin(), worker.pending.end());
        worker.pending.clear();
      }
      if (runs.empty()) return;
      for (size_t index = 0; index < runs.size(); ++index)
        workers[index % workers.size()].pending.push_back(runs[index]);
    }
    parallelFor(static_cast<unsigned>(workers.size()), workers.size(),
                [&](size_t index) { workers[index].work(); });
  }
}

}  // namespace

ReachedObjects::ReachedObjects(const Jvm& jvm, std::span<const Space> spaces, Diagnostics& damage)
    : shift_(static_cast<unsigned>(std::countr_zero(jvm.objects().layout().alignment))) {
  size_t bitmapBytes = 0;
  for (const Space& space : spaces) {
    // No object is in unmapped memory. This also bounds the marks of a damaged space.
    const std::vector<Gap> gaps = jvm.memory().gapsIn(space.used);
    const auto unmapped = std::ranges::find(gaps, Absence::unmapped, &Gap::absence);
    const AddressRange range{space.used.start,
                             unmapped == gaps.end() ? space.used.end : unmapped->range.start};
    areas_.push_back({range, jvm.memory().bytesFrom(range.start), bitmapBytes});
    bitmapBytes += (range.size() >> shift_) / 8 + 1;
  }
  bits_.resize(bitmapBytes);

  const TraceRoots roots = readTraceRoots(jvm, damage);
  std::vector<Worker> workers(availableCores(), Worker(jvm, *this));
  for (const Address root : roots.exact) workers[0].reach(root, false);
  drainWorkers(workers);
  for (Worker& worker : workers) worker.reportsDamage = false;
  for (const Address root : roots.guessed) workers[0].reach(root, true);
  drainWorkers(workers);

  uint64_t badReferences = 0;
  Address first = UINT64_MAX;
  for (const Worker& worker : workers) {
    badReferences += worker.badReferences;
    first = std::min(first, worker.firstBadTarget);
  }
  if (badReferences == 0) return;
  damage.add(first, fmt::format("this heap is listed by following references, and {} cannot be "
                                "followed, so objects may be missing; the first leads to {}",
                                countOf(badReferences, "reference"), hex(first)));
}

MarkBitmap ReachedObjects::marksOf(size_t index) const {
  return {areas_[index].range, Bytes(bits_).subspan(areas_[index].firstByte), shift_};
}

bool ReachedObjects::contains(Address object) const {
  const Area* area = findByAddress(areas_, object);
  return area != nullptr && marksOf(static_cast<size_t>(area - areas_.data())).isMarked(object);
}

}  // namespace jddr::hotspot
