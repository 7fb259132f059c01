#include "hotspot/code/code_cache.h"

#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/code_cache.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::recovery {
namespace {

/// Of the executable memory that is no file's.
AddressRange boundsOfGeneratedCode(const Dump& dump) {
  constexpr uint64_t kLeastBytes = 64 << 10;
  AddressRange bounds{UINT64_MAX, 0};
  for (const Segment& each : dump.segments)
    if (each.executable && each.writable && each.range.size() >= kLeastBytes)
      bounds = {std::min(bounds.start, each.range.start), std::max(bounds.end, each.range.end)};
  if (bounds.empty()) throw Unanswerable("the code cache was not found");
  return bounds;
}

/// Each holds executable memory, and a map with a byte for every segment of that.
std::vector<Address> findCodeHeaps(const Rebuilder& rebuilder, AddressRange bounds) {
  const Context& context = rebuilder.context;
  const uint64_t lowOffset = execution::CodeHeapPointer::_memoryOffset(context) +
                             execution::VirtualSpacePointer::_lowOffset(context);
  std::vector<Address> heaps;
  rebuilder.scan(bounds, [&](Address slot, uint64_t low) {
    const execution::CodeHeapPointer heap(context, slot - lowOffset);
    if (low % 4096 != 0 ||
        !rebuilder.memory.has(heap.address(), heap.add(1).address() - heap.address()))
      return;
    const Segment* segment = findByAddress(rebuilder.memory.dump().segments, low);
    const AddressRange code{low, heap._memory()._high().address()};
    const AddressRange map{heap._segmap()._low().address(), heap._segmap()._high().address()};
    const int shift = heap._log2_segment_size().value();
    if (segment != nullptr && segment->executable && !code.empty() && bounds.contains(code) &&
        shift >= 4 && shift <= 10 && map.start % 4096 == 0 &&
        map.size() == alignUp(code.size() >> shift, 4096))
      heaps.push_back(heap.address());
  });
  if (heaps.empty()) throw Unanswerable("the code cache's own structures are lost too");
  return heaps;
}

// A heap's map is small, so the kernel may have put it in a hole above libjvm. It only says how far
// back each block starts, which the blocks' own lengths tell too.
void rebuildSegmentMap(const Rebuilder& rebuilder, const execution::CodeHeapPointer& heap) {
  constexpr uint8_t kUnused = 0xff, kLongestStep = 0xfe;
  const Address low = heap._memory()._low().address(), map = heap._segmap()._low().address();
  const auto shift = heap._log2_segment_size().as<unsigned>();
  const uint64_t count = (heap._memory()._high().address() - low) >> shift;
  if (rebuilder.memory.has(map, count)) return;
  const auto steps = std::make_shared<std::vector<uint8_t>>(count, kUnused);
  for (uint64_t first = 0; first < count && rebuilder.memory.has(low + (first << shift), 16);) {
    const uint64_t length = execution::HeapBlockPointer(rebuilder.context, low + (first << shift))
                                ._header()
                                ._length()
                                .value();
    if (length == 0 || length > count - first) break;
    for (uint64_t index = 0; index < length; ++index)
      (*steps)[first + index] = static_cast<uint8_t>(std::min<uint64_t>(index, kLongestStep));
    first += length;
  }
  rebuilder.memory.supply(map, *steps, steps);
}

std::optional<execution::CodeBlob> probeBlob(const execution::CodeCache& cache, Address address) {
  std::optional<execution::CodeBlob> blob;
  Diagnostics().attempt({}, [&] { blob = cache.blobAt(address); });
  return blob;
}

/// Its buffer starts the blob of that name, and fits in it.
Address findInterpreter(const Rebuilder& rebuilder, const execution::CodeCache& cache,
                        AddressRange bounds) {
  constexpr uint64_t kSlackBytes = 256;
  const Context& context = rebuilder.context;
  const uint64_t bufferOffset = execution::StubQueuePointer::_stub_bufferOffset(context);
  const uint64_t limitOffset = execution::StubQueuePointer::_buffer_limitOffset(context);
  Address found = 0;
  rebuilder.scan(bounds, [&](Address slot, uint64_t buffer) {
    const uint64_t limit = probeInt(rebuilder.memory, slot - bufferOffset + limitOffset);
    if (found != 0 || limit < 16 << 10 || limit > 4 << 20) return;
    const auto blob = probeBlob(cache, buffer);
    if (blob && blob->name == "Interpreter" && buffer - blob->code.start < kSlackBytes &&
        buffer + limit <= blob->range.end)
      found = slot - bufferOffset;
  });
  if (found == 0) throw Unanswerable("the interpreter was not found");
  return found;
}

/// The stub through which C++ calls Java has left it near the base of any Java thread's stack.
Address findCallStubReturn(const Rebuilder& rebuilder, const execution::CodeCache& cache,
                           const std::vector<Address>& threads) {
  constexpr uint64_t kSearchedBytes = 64 << 10;
  constexpr uint16_t kCallRsi = 0xd6ff;
  for (const Address thread : threads) {
    const Address base =
        execution::JavaThreadPointer(rebuilder.context, thread)._stack_base().address();
    for (Address slot = base - 8; slot > base - kSearchedBytes; slot -= 8) {
      const Address word = rebuilder.word(slot);
      const auto blob = probeBlob(cache, word);
      if (blob && blob->name.starts_with("StubRoutines") &&
          rebuilder.memory.read<uint16_t>(word - 2) == kCallRsi)
        return word;
    }
  }
  return 0;
}

}  // namespace

void rebuildCodeCache(Rebuilder& rebuilder, const std::vector<Address>& threads) {
  using namespace execution;
  const Context& context = rebuilder.context;
  const AddressRange bounds = boundsOfGeneratedCode(rebuilder.memory.dump());
  const std::vector<Address> heaps = findCodeHeaps(rebuilder, bounds);
  for (const Address heap : heaps) rebuildSegmentMap(rebuilder, {context, heap});
  if (const auto only = CodeCachePointer::_heapEA(context)) {
    rebuilder.set(only->address(), heaps.front());
  } else {
    const uint64_t data = CodeHeapsPointer::_dataOffset(context),
                   length = CodeHeapsPointer::_lenOffset(context);
    std::vector<uint64_t> array((data + length) / 8 + 1);
    array[data / 8] = rebuilder.keepWords(heaps);
    array[length / 8] = heaps.size() << length % 8 * 8;
    rebuilder.set(CodeCachePointer::_heapsEA(context).address(), rebuilder.keepWords(array));
  }
  const Address interpreter = AbstractInterpreterPointer::_codeEA(context).address();
  const Address callStub = StubRoutinesPointer::_call_stub_return_addressEA(context).address();
  rebuilder.set(interpreter, rebuilder.keepWords(std::vector<uint64_t>(16)));
  rebuilder.set(callStub, 0);
  const CodeCache cache(context);
  rebuilder.set(interpreter, findInterpreter(rebuilder, cache, bounds));
  rebuilder.set(callStub, findCallStubReturn(rebuilder, cache, threads));
  const Address firstSlot = VMRegImplPointer::stack0EA(context).address();
  rebuilder.library.restore({firstSlot, firstSlot + 8});
}

}  // namespace jddr::hotspot::recovery
