#include "hotspot/gc/tracing/tracer.h"

#include <atomic>
#include <utility>

#include "structures/hotspot/classes.h"

namespace jddr::hotspot {
namespace {

// A long array is traced in parts, which bounds the stack and lets the tracers share it.
constexpr uint32_t kSlotsAtOnce = 256;
constexpr uint64_t kSlotsPerRound = 1 << 18;
constexpr uint64_t kNearBytes = 4096;

inline bool hasMarkBit(uint8_t* bits, uint64_t bit) {
  return (std::atomic_ref(bits[bit / 8]).load(std::memory_order_relaxed) >> bit % 8 & 1) != 0;
}

/// As setMarkBit(), for a byte that no other thread changes.
inline bool setOwnMarkBit(uint8_t* bits, uint64_t bit) {
  const std::atomic_ref byte(bits[bit / 8]);
  const uint8_t before = byte.load(std::memory_order_relaxed);
  byte.store(static_cast<uint8_t>(before | 1U << bit % 8), std::memory_order_relaxed);
  return (before >> bit % 8 & 1) == 0;
}

/// False if it was set already.
inline bool setMarkBit(uint8_t* bits, uint64_t bit) {
  const std::atomic_ref byte(bits[bit / 8]);
  const auto mask = static_cast<uint8_t>(1U << (bit % 8));
  return (byte.load(std::memory_order_relaxed) & mask) == 0 &&
         (byte.fetch_or(mask, std::memory_order_relaxed) & mask) == 0;
}

}  // namespace

Tracer::Tracer(const Jvm& jvm, const ReachedObjects& reached, uint64_t manyRuns)
    : veryMany(manyRuns),
      memory_(jvm.memory()),
      classes_(jvm.classes()),
      shapes_(objectsOf(jvm).shapes()),
      references_(objectsOf(jvm).references()),
      reached_(reached),
      slotBytes_(jvm.context().objectReferences.bytes),
      alignmentShift_(static_cast<unsigned>(std::countr_zero(shapes_.format().alignment))),
      staticCountOffset_(
          JavaLangClassPointer::_static_oop_field_count_offset(jvm.context()).as<uint32_t>()),
      slotsByClass_(classes_.all().size()) {}

void Tracer::noteBad(Address target) {
  ++badTargets;
  firstBadTarget = std::min(firstBadTarget, target);
}

const Tracer::ClassSlots* Tracer::readSlotsOf(const Shape& shape) {
  const Class& klass = classes_.all()[shape.classIndex];
  ClassSlots runs;
  // The count of an array's one run is its length.
  if (klass.kind == ClassKind::objectArray) runs.emplace_back(uint32_t{shape.bytes}, 0);
  try {
    for (const Field& field : classes_.fields(klass).instance) {
      if (field.type != JavaType::reference) continue;
      if (runs.empty() || runs.back().first + runs.back().second * slotBytes_ != field.offset)
        runs.emplace_back(field.offset, 0);
      ++runs.back().second;
    }
  } catch (const CorruptData&) {
    return nullptr;
  }
  return &slotsByClass_[shape.classIndex].emplace(std::move(runs));
}

template <class Take>
[[gnu::always_inline]] inline bool Tracer::queueSlots(const Shape& shape, const Step& step,
                                                      Bytes object, const Take& take) {
  const std::optional<ClassSlots>& known = slotsByClass_[shape.classIndex];
  const ClassSlots* runs = known ? &*known : readSlotsOf(shape);
  if (runs == nullptr) return false;
  bool complete = true;
  const auto queue = [&](uint64_t offset, uint64_t count, bool isStack)
      __attribute__((always_inline)) {
    if (offset + count * slotBytes_ > object.size()) [[unlikely]] {
      complete = false;
      count = offset < object.size() ? (object.size() - offset) / slotBytes_ : 0;
    }
    if (count > 0) take(SlotRun{&object[offset], static_cast<uint32_t>(count), isStack});
  };
  for (const auto& [offset, count] : *runs)
    queue(offset, shape.kind == Shape::Kind::array ? step.length : count, false);
  if (shape.kind == Shape::Kind::mirror && staticCountOffset_ + sizeof(uint32_t) <= object.size()) {
    queue(shape.bytes, load<uint32_t>(&object[staticCountOffset_], shapes_.format().byteOrder),
          false);
  } else if (shape.kind == Shape::Kind::stackChunk && object.size() == step.heapBytes) {
    const AddressRange stack = shapes_.stackOfChunk(shape, object.data());
    queue(stack.start, stack.size() / slotBytes_, true);
  }
  return complete;
}

template <class Take>
[[gnu::always_inline]] inline bool Tracer::visit(const Candidate& candidate, const Take& take) {
  const auto& [area, offset, isGuess] = candidate;
  const ObjectFormat& format = shapes_.format();
  const Bytes bytes = offset < area->bytes.size() ? area->bytes.subspan(offset)
                                                  : memory_.bytesFrom(area->range.start + offset);
  if (bytes.size() < format.headerBytes) return false;
  const Shape* shape = shapes_.find(format.classWordOf(bytes.data()));
  if (shape == nullptr) return false;
  const Step step = shapes_.measure(*shape, bytes.data(), bytes.size(), format.byteOrder);
  if (step.kind != Step::Kind::object || step.heapBytes > area->range.size() - offset) return false;
  lastVisited_ = area->range.start + offset;
  markedBytes_ += step.heapBytes;
  if (!queueSlots(*shape, step, bytes.first(std::min<uint64_t>(bytes.size(), step.heapBytes)),
                  take))
    noteBad(lastVisited_);
  return true;
}

inline void Tracer::visitOldest() {
  const Candidate& oldest = ring_[left_++ % ring_.size()];
  if (!visit(oldest, [&](const SlotRun& run) { pending.push_back(run); })) [[unlikely]]
    noteNonObject(oldest);
}

void Tracer::noteNonObject(const Candidate& candidate) {
  nonObjects_.push_back(candidate);
  if (!candidate.isGuess) noteBad(candidate.area->range.start + candidate.offset);
}

[[gnu::always_inline]] inline void Tracer::enqueue(const Candidate& candidate) {
  constexpr size_t kUsualObjectBytes = 40;
  if (candidate.offset < candidate.area->bytes.size()) {
    __builtin_prefetch(candidate.area->bytes.data() + candidate.offset);
    __builtin_prefetch(candidate.area->bytes.data() + candidate.offset + kUsualObjectBytes);
  }
  if (entered_ - left_ == ring_.size()) visitOldest();
  ring_[entered_++ % ring_.size()] = candidate;
}

[[gnu::always_inline]] inline void Tracer::reach(Address object, bool isGuess) {
  if (object == 0) return;
  const ReachedObjects::Area* area = reached_.areaAt(object);
  if (area == nullptr || lowBits(object, alignmentShift_) != 0) [[unlikely]] {
    if (!isGuess) noteBad(object);
    return;
  }
  const uint64_t offset = object - area->range.start;
  const uint64_t bit = offset >> alignmentShift_;
  if (defers && !isGuess && (isSweeping_ || object - lastVisited_ + kNearBytes > 2 * kNearBytes)) {
    if (!hasMarkBit(area->bits, bit) && setMarkBit(area->deferredBits, bit)) ++deferredObjects;
  } else if (setMarkBit(area->bits, bit)) {
    enqueue({area, offset, isGuess});
  }
}

[[gnu::always_inline]] inline void Tracer::readSlots(SlotRun run) {
  const ObjectFormat& format = shapes_.format();
  for (; run.count > 0; --run.count, run.first += slotBytes_) {
    const uint64_t slot = slotBytes_ == sizeof(uint32_t)
                              ? load<uint32_t>(run.first, format.byteOrder)
                              : load<uint64_t>(run.first, format.byteOrder);
    reach(references_.decodeSlot(slot), run.isStack);
    // Frames keep full addresses until a collection first sees their chunk. The chunk's bitmap
    // follows its stack, so a whole word can be read even at the last slot.
    if (run.isStack && slotBytes_ < format.wordSize) [[unlikely]]
      reach(references_.decodeHandle(format.markOf(run.first)), true);
  }
}

void Tracer::addRoots(std::span<const Address> objects) {
  for (const Address object : objects) reach(object, false);
  while (left_ != entered_) visitOldest();
}

uint64_t Tracer::runRound() {
  for (uint64_t slots = 0; slots < kSlotsPerRound;) {
    if (pending.empty()) {
      if (left_ == entered_) break;
      visitOldest();
      continue;
    }
    const SlotRun run = pending.back();
    if (run.count <= kSlotsAtOnce) {
      pending.pop_back();
      if (run.count > kSlotsAtOnce / 2) arraySlots += run.count;
      defers = defers || pending.size() >= veryMany || arraySlots >= veryMany;
      slots += run.count;
      readSlots(run);
      continue;
    }
    // Halving leaves large parts at the bottom of the stack, for other tracers to take.
    const uint32_t half = run.count / 2;
    pending.back() = {run.first + uint64_t{half} * slotBytes_, run.count - half, run.isStack};
    pending.push_back({run.first, half, run.isStack});
  }
  while (left_ != entered_) visitOldest();
  return std::exchange(markedBytes_, 0);
}

// No other tracer marks in these offsets meanwhile, so the marks here need no atomic change.
uint64_t Tracer::sweep(const ReachedObjects::Area& area, AddressRange offsets) {
  offsets.end = std::min(offsets.end, area.range.size());
  const unsigned shift = alignmentShift_;
  const std::endian order = shapes_.format().byteOrder;
  std::array<uint64_t, 256> stack;
  size_t depth = 0;
  AddressRange near;
  const auto take = [&](SlotRun run) __attribute__((always_inline)) {
    if (run.isStack || run.count + depth > stack.size()) return pending.push_back(run);
    for (; run.count > 0; --run.count, run.first += slotBytes_) {
      const Address target = references_.decodeSlot(loadUnsigned(run.first, slotBytes_, order));
      const uint64_t offset = target - area.range.start;
      if (offset - near.start < near.size() && lowBits(target, shift) == 0) {
        if (setOwnMarkBit(area.bits, offset >> shift)) stack[depth++] = offset;
      } else if (defers) {
        reach(target, false);
      } else if (target != 0) {
        pending.push_back({run.first, 1});
      }
    }
  };
  isSweeping_ = true;
  const uint64_t end = ((offsets.end + (8U << shift) - 1) >> shift) / 8;
  for (uint64_t index = (offsets.start >> shift) / 8; index < end; ++index) {
    // The deferred bits stay set, which spares an atomic change: the marks say which are done.
    unsigned bits = std::atomic_ref(area.deferredBits[index]).load(std::memory_order_relaxed) &
                    ~unsigned{area.bits[index]};
    if (bits == 0) continue;
    const uint64_t first = index * 8 << shift;
    near = offsets.intersection({first - std::min(first, kNearBytes), first + kNearBytes});
    __builtin_prefetch(area.bytes.data() + first + kNearBytes);
    __builtin_prefetch(area.bytes.data() + first + kNearBytes + 64);
    for (; bits != 0; bits &= bits - 1) {
      const uint64_t bit = index * 8 + static_cast<unsigned>(std::countr_zero(bits));
      if (setOwnMarkBit(area.bits, bit)) stack[depth++] = bit << shift;
      while (depth != 0)
        if (const Candidate next{&area, stack[--depth]}; !visit(next, take)) noteNonObject(next);
    }
  }
  isSweeping_ = false;
  return std::exchange(markedBytes_, 0);
}

void Tracer::unmarkNonObjects() const {
  for (const Candidate& each : nonObjects_) {
    const uint64_t bit = each.offset >> alignmentShift_;
    each.area->bits[bit / 8] &= static_cast<uint8_t>(~(1U << (bit % 8)));
  }
}

}  // namespace jddr::hotspot
