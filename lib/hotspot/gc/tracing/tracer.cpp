#include "hotspot/gc/tracing/tracer.h"

#include <atomic>
#include <utility>

#include "structures/hotspot/classes.h"

namespace jddr::hotspot {
namespace {

// A long array is traced in parts, which bounds the stack and lets the tracers share it.
constexpr uint32_t kSlotsAtOnce = 256;
constexpr uint64_t kSlotsPerRound = 1 << 18;

}  // namespace

Tracer::Tracer(const Jvm& jvm, const ReachedObjects& reached)
    : memory_(jvm.memory()),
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
  ++badReferences;
  firstBadTarget = std::min(firstBadTarget, target);
}

const Tracer::ClassSlots* Tracer::readSlotsOf(const Shape& shape) {
  const Class& klass = classes_.all()[shape.classIndex];
  ClassSlots runs;
  // The count of an array's one run is its length.
  if (klass.kind == ClassKind::objectArray) runs.emplace_back(shape.bytes, 0);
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

inline bool Tracer::queueSlots(const Shape& shape, const Step& step, Bytes object) {
  const std::optional<ClassSlots>& known = slotsByClass_[shape.classIndex];
  const ClassSlots* runs = known ? &*known : readSlotsOf(shape);
  if (runs == nullptr) return false;
  bool complete = true;
  const auto queue = [&](uint64_t offset, uint64_t count, bool isStack) {
    if (offset + count * slotBytes_ > object.size()) [[unlikely]] {
      complete = false;
      count = offset < object.size() ? (object.size() - offset) / slotBytes_ : 0;
    }
    if (count > 0) pending.push_back({&object[offset], static_cast<uint32_t>(count), isStack});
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

inline bool Tracer::visit(const Candidate& candidate) {
  const auto& [area, offset, isGuess] = candidate;
  const ObjectFormat& format = shapes_.format();
  const Bytes bytes = offset < area->bytes.size() ? area->bytes.subspan(offset)
                                                  : memory_.bytesFrom(area->range.start + offset);
  if (bytes.size() < format.headerBytes) return false;
  const Shape* shape = shapes_.find(format.classWordOf(bytes.data()));
  if (shape == nullptr) return false;
  const Step step = shapes_.measure(*shape, bytes.data(), bytes.size(), format.byteOrder);
  if (step.kind != Step::Kind::object || step.heapBytes > area->range.size() - offset) return false;
  const uint64_t bit = offset >> alignmentShift_;
  const auto mask = static_cast<uint8_t>(1U << (bit % 8));
  if ((std::atomic_ref(area->bits[bit / 8]).fetch_or(mask, std::memory_order_relaxed) & mask) != 0)
    return true;
  markedBytes_ += step.heapBytes;
  return queueSlots(*shape, step, bytes.first(std::min<uint64_t>(bytes.size(), step.heapBytes)));
}

inline void Tracer::visitOldest() {
  const Candidate& oldest = ring_[left_++ % ring_.size()];
  if (!visit(oldest) && !oldest.isGuess) noteBad(oldest.area->range.start + oldest.offset);
}

inline void Tracer::reach(Address object, bool isGuess) {
  if (object == 0) return;
  const ReachedObjects::Area* area = reached_.areaAt(object);
  if (area == nullptr || lowBits(object, alignmentShift_) != 0) [[unlikely]] {
    if (!isGuess) noteBad(object);
    return;
  }
  const uint64_t offset = object - area->range.start;
  const uint64_t bit = offset >> alignmentShift_;
  if ((std::atomic_ref(area->bits[bit / 8]).load(std::memory_order_relaxed) >> (bit % 8) & 1) != 0)
    return;
  if (offset < area->bytes.size()) {
    constexpr size_t kUsualObjectBytes = 40;
    __builtin_prefetch(area->bytes.data() + offset);
    __builtin_prefetch(area->bytes.data() + offset + kUsualObjectBytes);
  }
  if (entered_ - left_ == ring_.size()) visitOldest();
  ring_[entered_++ % ring_.size()] = {area, offset, isGuess};
}

inline void Tracer::readSlots(SlotRun run) {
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

}  // namespace jddr::hotspot
