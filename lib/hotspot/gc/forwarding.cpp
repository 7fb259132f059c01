#include "hotspot/gc/forwarding.h"

#include "hotspot/gc/collector.h"
#include "hotspot/gc/spaces.h"
#include "structures/hotspot/classes.h"

namespace jddr::hotspot {
namespace {

// From the start of each space.
constexpr size_t kSampledObjects = 2048;

}  // namespace

Forwarding::Forwarding(const Context& context) : memory_(context.memory()), format_(context) {
  const Collector collector = collectorOf(context);
  if (collector == Collector::shenandoah ||
      (collector != Collector::zgc && isInCollectionPause(context))) {
    heap_ = reservedHeap(context);
    phase_ = findPhase(context);
  }
}

Address Forwarding::copyOf(Address object) const {
  if (!heap_.contains(object)) return object;
  const Bytes original = memory_.bytesFrom(object);
  if (original.size() < format_.headerBytes) return object;
  const uint64_t mark = format_.markOf(original.data());
  const Address target = mark & ~format_.lockMask;
  if (!format_.isTaggedByCollector(mark) || !heap_.contains(target)) return object;
  const Bytes copy = memory_.bytesFrom(target);
  if (target % format_.alignment != 0 || copy.size() < format_.headerBytes ||
      format_.isTaggedByCollector(format_.markOf(copy.data())))
    return object;
  // A compact header's class is overwritten by the pointer.
  const bool isSameClass = format_.classWord == ObjectFormat::ClassWord::inMark ||
                           format_.classWordOf(copy.data()) == format_.classWordOf(original.data());
  return isSameClass ? target : object;
}

void Forwarding::noteSettled(std::span<const Space> spaces) {
  constexpr uint64_t kMaxGranules = 1 << 26;
  constexpr uint64_t kGranuleBytes = uint64_t{1} << kGranuleBits;
  for (const Space& space : spaces) {
    const uint64_t end = (space.range.end - heap_.start) / kGranuleBytes;
    if (space.evacuating || !heap_.contains(space.range) || end > kMaxGranules) continue;
    isSettled_.resize(std::max<size_t>(isSettled_.size(), end));
    const uint64_t first = (space.range.start - heap_.start + kGranuleBytes - 1) / kGranuleBytes;
    for (uint64_t granule = first; granule < end; ++granule) isSettled_[granule] = 1;
  }
}

// The VM does not export which kind of collection is running. While it copies, each tagged object
// points to itself or to its like; while it compacts, few do. One that does not is enough to say
// "compacting", which errs on the safe side: it makes every answer about the heap partial.
Forwarding::Phase Forwarding::findPhase(const Context& context) {
  Diagnostics reportedByTheHeap;
  const std::vector<Space> spaces = readSpaces(context, reportedByTheHeap);
  if (!isInCollectionPause(context)) {
    if (std::ranges::none_of(spaces, &Space::evacuating)) return Phase::none;
    noteSettled(spaces);
    return Phase::copying;
  }
  context.noteRecognised("whether the running collection was copying or compacting");
  const bool compacts = std::ranges::any_of(
      spaces, [&](const Space& space) { return samplePhase(context, space) == Phase::compacting; });
  return compacts ? Phase::compacting : Phase::copying;
}

Forwarding::Phase Forwarding::samplePhase(const Context& context, const Space& space) const {
  Address object = space.used.start;
  try {
    for (size_t count = 0; count < kSampledObjects && object < space.used.end; ++count) {
      const Address current = copyOf(object);
      const uint8_t* header = memory_.bytes(current, format_.headerBytes).data();
      const Address klass = format_.classPointers.decode(format_.classWordOf(header));
      const KlassLayout layout(context, klass);
      // Only a real class vouches that this is an object, and not a buffer's stale contents.
      if (layout.bytes == 0 || KlassPointer(context, klass)._name()._length() == 0) break;
      const uint64_t mark = format_.markOf(header);
      if (format_.isTaggedByCollector(mark) && (mark & ~format_.lockMask) != object)
        return Phase::compacting;
      uint64_t bytes = layout.bytes;
      if (layout.kind != KlassLayout::Kind::instance)
        bytes += uint64_t{memory_.read<uint32_t>(current + format_.headerBytes)}
                 << layout.elementShift;
      object += alignUp(bytes, format_.alignment);
    }
  } catch (const CorruptData&) {
    // The sample ends at an open buffer, or after an object whose size its class does not give.
  }
  return Phase::copying;
}

}  // namespace jddr::hotspot
