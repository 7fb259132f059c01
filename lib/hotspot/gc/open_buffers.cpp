#include "hotspot/gc/open_buffers.h"

#include <fmt/format.h>

#include "base/text.h"
#include "hotspot/gc/collector.h"
#include "hotspot/java_threads.h"

namespace jddr::hotspot {
namespace {

constexpr int64_t kBusyThreadBytes = 64 << 10;

/// What a buffer keeps back past its end, for prefetching and for the filler that will close it.
Scalar bufferReserveBytes(const Context& context, const Shapes& shapes) {
  const ObjectFormat& format = shapes.format();
  Scalar fillerBytes = Scalar(format.headerBytes + 4).roundUp(format.wordSize);
  if (const auto exported = CollectedHeapPointer::_lab_alignment_reserve(context)) {
    fillerBytes = exported->slotsToBytes();
  } else if (shapes.hasFillerClasses()) {
    // Since then the filler may be a plain object, and needs no reserve if any gap would hold one.
    fillerBytes = Scalar(format.headerBytes).roundUp(format.wordSize);
    if (fillerBytes <= format.alignment) fillerBytes = 0;
  }
  const UDATA prefetch(context.target(),
                       ThreadLocalAllocBufferPointer::_reserve_for_allocation_prefetch(context));
  return std::max(fillerBytes, prefetch.slotsToBytes()).roundUp(format.alignment);
}

// Heap sampling, since 11, lowers _end. The real one, _allocation_end, is not exported: it is the
// one word between _end and _desired_size.
VoidPointer allocationEndOf(const ThreadLocalAllocBufferPointer& buffer) {
  const auto end = buffer._endEA();
  const bool hasOwnField = end.add(2).address() == buffer._desired_sizeEA().address();
  return std::max(end.at(0), end.at(hasOwnField ? 1 : 0));
}

/// How far objects follow one another from the start of `range` without leaving it.
Address endOfObjects(const AddressSpace& memory, const Shapes& shapes, AddressRange range) {
  const Bytes bytes = memory.bytesFrom(range.start);
  uint64_t offset = 0;
  while (offset < std::min<uint64_t>(range.size(), bytes.size())) {
    const Step step = shapes.measure(bytes.subspan(offset));
    if (step.kind == Step::Kind::stuck || step.heapBytes > range.size() - offset) break;
    offset += step.heapBytes;
  }
  return range.start + offset;
}

/// A running thread moves the top first and writes the header last. What cannot be parsed is that
/// one object, and not damage, if it is short or no objects lead from inside it to the top.
Address startOfUnfinishedObject(const AddressSpace& memory, const Shapes& shapes,
                                AddressRange used) {
  constexpr uint64_t kShortBytes = 512;
  const AddressRange rest{endOfObjects(memory, shapes, used), used.end};
  if (rest.size() <= kShortBytes) return rest.start;
  if (!memory.has(rest.start, rest.size())) return used.end;
  const unsigned alignment = shapes.format().alignment;
  for (Address next = rest.start + alignment; next < rest.end; next += alignment) {
    next = endOfObjects(memory, shapes, {next, rest.end});
    if (next == rest.end) return used.end;
  }
  return rest.start;
}

void addBufferOf(const JavaThreadPointer& thread, const HotSpotObjects& objects, Scalar reserve,
                 OpenBuffers& buffers) {
  const Context& context = thread.context();
  const ThreadLocalAllocBufferPointer buffer = thread._tlab();
  AddressRange used{buffer._start().address(), buffer._top().address()};
  const VoidPointer end = allocationEndOf(buffer);
  const uint64_t state = thread._thread_state().bits();
  const bool isInVm = state == VmConstants::_thread_in_vm(context) ||
                      state == VmConstants::_thread_blocked_trans(context);
  const bool isRunning = isInVm || state == VmConstants::_thread_in_Java(context);
  if (isRunning) buffers.running.push_back(thread.address());
  if (isInVm && (used.start != 0 || thread._allocated_bytes() > kBusyThreadBytes))
    ++buffers.allocatorsInVm;
  if (used.start == 0 || used.end < used.start || end.address() < used.end) {
    if (!isInVm && (used.start != 0 || used.end != 0) && !isInCollectionPause(context))
      throw CorruptData(buffer.address(), "its start, top and end are out of order");
    // Compiler and service threads are often in the VM with no buffer, but they hardly allocate.
    if (thread._allocated_bytes() <= kBusyThreadBytes) return;
    buffers.mayBeIncomplete |= isInVm;
    if (state == VmConstants::_thread_blocked(context))
      buffers.waitingWithNone.push_back(thread.address());
    return;
  }
  if (isRunning) {
    buffers.activeTops.push_back(used.end);
    if (objects.references().forwarding().phase() == Forwarding::Phase::none)
      used.end = startOfUnfinishedObject(context.memory(), objects.shapes(), used);
  }
  buffers.unused.push_back({used.end, end.addOffset(reserve).address()});
}

}  // namespace

OpenBuffers readOpenBuffers(const Context& context, const HotSpotObjects& objects,
                            Diagnostics& damage) {
  const Scalar reserve = bufferReserveBytes(context, objects.shapes());
  OpenBuffers buffers;
  for (const JavaThreadPointer& thread : javaThreads(context, damage)) {
    damage.attempt(fmt::format("the allocation buffer of thread {}", hex(thread.address())),
                   [&] { addBufferOf(thread, objects, reserve, buffers); });
  }
  // The thread that asked for a collection waits for it in the VM.
  if (isInCollectionPause(context)) {
    buffers.mayBeIncomplete = false;
    buffers.waitingWithNone.clear();
  }
  std::ranges::sort(buffers.waitingWithNone);
  std::ranges::sort(buffers.running);
  std::ranges::sort(buffers.unused);
  std::ranges::sort(buffers.activeTops);
  return buffers;
}

}  // namespace jddr::hotspot
