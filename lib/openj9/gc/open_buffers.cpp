#include "openj9/gc/collector.h"
#include "openj9/gc/copy_forward.h"

namespace jddr::openj9::gc {
namespace {

void addBuffer(std::vector<OpenBuffer>& buffers, J9VMThreadPointer thread, const RawPointer& start,
               const RawPointer& end) {
  if (!start.isNull() && start < end)
    buffers.push_back({{start.address(), end.address()}, thread.address()});
}

void addLocalHeap(std::vector<OpenBuffer>& buffers, J9VMThreadPointer thread,
                  J9ModronThreadLocalHeapPointer heap, U8Pointer next, U8Pointer top) {
  // To make compiled code call the allocator, the VM lowers the top. Early releases raised `next`.
  if (const auto real = heap.realHeapTop(); real && !real->isNull()) top = *real;
  if (const auto real = heap.realHeapAlloc(); real && !real->isNull()) next = *real;
  if (next.isNull() || next > top) return;
  buffers.push_back({{next.address(), top.address()},
                     thread.address(),
                     runsJava(thread),
                     heap.heapBase().address()});
}

void addCellCache(std::vector<OpenBuffer>& buffers, J9VMThreadPointer thread,
                  J9VMGCSegregatedAllocationCacheEntryPointer cache) {
  const AddressRange unused{cache.current().address(), cache.top().address()};
  if (unused.start != 0 && unused.start <= unused.end)
    buffers.push_back({unused, thread.address(), runsJava(thread)});
}

J9VMGCSegregatedAllocationCacheEntryPointer cellCachesOf(J9VMThreadPointer thread) {
  // Early releases have the array inside the thread.
  const Binding& field =
      thread.context().require(J9VMThreadPointer::segregatedAllocationCacheNames());
  return field.type.kind == FieldType::Kind::array
             ? J9VMGCSegregatedAllocationCacheEntryPointer::cast(
                   thread.segregatedAllocationCacheEA())
             : thread.segregatedAllocationCache();
}

}  // namespace

std::vector<OpenBuffer> readAllocationBuffers(const Jvm& jvm, Diagnostics& damage) {
  std::vector<OpenBuffer> buffers;
  const bool segregated = policyOf(jvm) == Policy::metronome;
  forEachThread(jvm, "allocation buffers", damage, [&](J9VMThreadPointer thread) {
    if (segregated) {
      const auto last =
          Scalar(GcConstants::J9VMGC_SIZECLASSES_NUM_SMALL(jvm.context())).as<uint8_t>();
      for (unsigned sizeClass = 0; sizeClass <= last; ++sizeClass)
        addCellCache(buffers, thread, cellCachesOf(thread).at(sizeClass));
      return;
    }
    addLocalHeap(buffers, thread, thread.allocateThreadLocalHeap(), thread.heapAlloc(),
                 thread.heapTop());
    const auto heap = thread.nonZeroAllocateThreadLocalHeap();
    const auto next = thread.nonZeroHeapAlloc();
    const auto top = thread.nonZeroHeapTop();
    if (heap && next && top) addLocalHeap(buffers, thread, *heap, *next, *top);
  });
  return buffers;
}

std::vector<OpenBuffer> readCopyBuffers(const Jvm& jvm, Diagnostics& damage) {
  std::vector<OpenBuffer> buffers;
  forEachCompactGroup(
      jvm, damage, [&](J9VMThreadPointer thread, MM_CopyForwardCompactGroupPointer group) {
        if (const MM_CopyScanCachePointer cache = group._copyCache(); !cache.isNull())
          addBuffer(buffers, thread, cache.cacheAlloc(), cache.cacheTop());
      });
  if (!hasNursery(jvm)) return buffers;
  forEachThread(jvm, "copy buffers", damage, [&](J9VMThreadPointer thread) {
    const MM_EnvironmentStandardPointer own = thread.gcExtensions();
    if (own.isNull()) return;
    for (const std::optional<MM_CopyScanCachePointer>& cache :
         {std::optional(own._survivorCopyScanCache()), std::optional(own._tenureCopyScanCache()),
          own._inactiveSurvivorCopyScanCache(), own._inactiveTenureCopyScanCache()})
      if (cache && !cache->isNull())
        addBuffer(buffers, thread, cache->cacheAlloc(), cache->cacheTop());
    addBuffer(buffers, thread, own._survivorTLHRemainderBase(), own._survivorTLHRemainderTop());
    addBuffer(buffers, thread, own._tenureTLHRemainderBase(), own._tenureTLHRemainderTop());
  });
  return buffers;
}

}  // namespace jddr::openj9::gc
