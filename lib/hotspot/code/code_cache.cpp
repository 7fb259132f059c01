#include "hotspot/code/code_cache.h"

#include "structures/hotspot/code_cache.h"

namespace jddr::hotspot::execution {
namespace {

std::vector<CodeHeapPointer> codeHeapsOf(const Context& context) {
  if (const auto only = CodeCachePointer::_heap(context)) return {*only};
  const CodeHeapsPointer array = CodeCachePointer::_heaps(context);
  std::vector<CodeHeapPointer> heaps;
  for (unsigned i = 0; i < array._len().as<uint8_t>(); ++i) heaps.push_back(array._data().at(i));
  return heaps;
}

CodeBlob::Kind blobKindOf(std::string_view name) {
  if (name == "nmethod") return CodeBlob::Kind::compiledMethod;
  if (name == "native nmethod") return CodeBlob::Kind::nativeWrapper;
  return name.starts_with("upcall_stub") ? CodeBlob::Kind::upcallStub : CodeBlob::Kind::stub;
}

CodeBlob readCodeBlob(CodeBlobPointer header) {
  CodeBlob blob;
  blob.name = header._name();
  blob.kind = blobKindOf(blob.name);
  blob.range = header.extent(header._size());
  const auto begin = header._code_begin();
  blob.code = {begin ? begin->address() : header.addOffset(header._code_offset()).address(),
               header.addOffset(header._data_offset()).address()};
  const Context& context = header.context();
  if (const Scalar words = header._frame_size(); words > 0)
    blob.frameBytes = UDATA(context.target(), words).slotsToBytes().bits();
  if (const Scalar offset = header._frame_complete_offset(); offset >= 0)
    blob.frameComplete = VoidPointer(context, blob.code.start).addOffset(offset).address();
  blob.oopMaps = header._oop_maps().address();
  return blob;
}

}  // namespace

CodeCache::CodeCache(const Context& context)
    : context_(context),
      callStubReturn_(StubRoutinesPointer::_call_stub_return_address(context).address()) {
  for (const CodeHeapPointer& heap : codeHeapsOf(context)) {
    heaps_.push_back({{heap._memory()._low().address(), heap._memory()._high().address()},
                      heap._segmap()._low().address(),
                      heap._log2_segment_size().as<unsigned>() % 32});
  }
  const StubQueuePointer codelets = AbstractInterpreterPointer::_code(context);
  interpreter_ = codelets._stub_buffer().extent(codelets._buffer_limit());
}

const CodeCache::Heap* CodeCache::heapAt(Address address) const {
  for (const Heap& heap : heaps_)
    if (heap.range.contains(address)) return &heap;
  return nullptr;
}

// The segment map has a byte for each segment: how far back to look for its block's start.
std::optional<CodeBlob> CodeCache::blobAt(Address address) const {
  constexpr uint8_t kUnused = 0xff;
  const Heap* heap = heapAt(address);
  if (heap == nullptr) return std::nullopt;
  uint64_t segment = (address - heap->range.start) >> heap->segmentShift;
  while (const auto back = context_.memory().read<uint8_t>(heap->segmentMap + segment)) {
    if (back == kUnused || back > segment) return std::nullopt;
    segment -= back;
  }
  const HeapBlockPointer block(context_, heap->range.start + (segment << heap->segmentShift));
  if (!block._header()._used()) return std::nullopt;
  const CodeBlob blob = readCodeBlob(CodeBlobPointer::cast(block.add(1)));
  return blob.range.contains(address) ? std::optional(blob) : std::nullopt;
}

}  // namespace jddr::hotspot::execution
