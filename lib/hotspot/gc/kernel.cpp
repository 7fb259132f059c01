#include "hotspot/gc/kernel.h"

#include "structures/hotspot/generations.h"

namespace jddr::hotspot {
namespace {

// Bounds one step over unmarked memory, since the walk also probes at guessed addresses.
constexpr uint64_t kMaxUnmarkedStep = 4096;

Step stepOverUnmarked(const MarkBitmap& marks, Address address, Address spanEnd) {
  const Address limit = std::min(spanEnd, alignDown(address, kMaxUnmarkedStep) + kMaxUnmarkedStep);
  return {.kind = Step::Kind::free, .heapBytes = marks.nextMarked(address, limit) - address};
}

}  // namespace

Kernel::Kernel(const Context& context, const HotSpotObjects& objects, bool hasFreeChunks)
    : memory_(context.memory()),
      shapes_(objects.shapes()),
      forwarding_(objects.references().forwarding()) {
  if (!hasFreeChunks) return;
  chunks_.sizeOffset = FreeChunkPointer::_sizeOffset(context);
  chunks_.previousOffset = FreeChunkPointer::_prevOffset(context);
  chunks_.leastBytes = alignUp(FreeChunkPointer::elementSize(context), shapes_.format().alignment);
  if (std::max(chunks_.sizeOffset, chunks_.previousOffset) + context.wordSize() >
      chunks_.leastBytes)
    throw CorruptData(0, "vmStructs puts the fields of FreeChunk outside it");
  if (context.objectReferences.bytes < context.wordSize()) {
    chunks_.markBit = (U64(1) << FreeChunkPointer::cms_shift(context)).value();
    chunks_.sizeShift = static_cast<unsigned>(FreeChunkPointer::size_shift(context) % 64);
  }
}

void Kernel::setMarks(size_t index, const MarkBitmap& marks) {
  marks_.resize(std::max(marks_.size(), index + 1));
  marks_[index] = marks;
}

void Kernel::setFillers(uint32_t intArrayIndex, std::vector<Address> fillers) {
  intArrayIndex_ = intArrayIndex;
  fillers_ = std::move(fillers);
}

bool Kernel::isFiller(Address address) const {
  return std::ranges::binary_search(fillers_, address);
}

uint64_t Kernel::freeChunkBytes(Bytes chunk) const {
  constexpr uint64_t kLockAndBiasBits = 7;
  const ObjectFormat& format = shapes_.format();
  if (chunk.size() < chunks_.leastBytes) return 0;
  const auto wordAt = [&](uint64_t offset) { return format.markOf(&chunk[offset]); };
  const uint64_t size = wordAt(chunks_.sizeOffset);
  const bool isInMark = chunks_.markBit != 0;
  const bool isFree = isInMark ? (size & kLockAndBiasBits) == 1 && (size & chunks_.markBit) != 0
                               : (wordAt(chunks_.previousOffset) & 1) != 0;
  const uint64_t bytes = (size >> chunks_.sizeShift) * format.wordSize;
  return isFree && bytes >= chunks_.leastBytes && bytes % format.alignment == 0 ? bytes : 0;
}

Step Kernel::decodeForwarded(Address address, Bytes bytes) const {
  const Address copy = forwarding_.follow(address);
  if (copy == address) return shapes_.measure(bytes);
  // While a long array is copied in parts, the length of one of the two counts the progress.
  Step step = shapes_.measure(memory_.bytesFrom(copy));
  const Shape* shape = shapes_.find(shapes_.format().classWordOf(memory_.bytesFrom(copy).data()));
  if (shape != nullptr && shape->kind == Shape::Kind::array) {
    const Step original =
        shapes_.measure(*shape, bytes.data(), bytes.size(), shapes_.format().byteOrder);
    step.heapBytes = std::max(step.heapBytes, original.heapBytes);
  }
  if (step.kind == Step::Kind::object) step.kind = Step::Kind::free;
  return step;
}

Step Kernel::decodeAny(const Span& span, Address address, Bytes bytes) const {
  const auto method = static_cast<ScanMethod>(span.method);
  if (method == ScanMethod::marked && !marks_[span.parameter].isMarked(address))
    return stepOverUnmarked(marks_[span.parameter], address, span.range.end);
  if (method == ScanMethod::freeChunks) {
    if (const uint64_t free = freeChunkBytes(bytes); free != 0)
      return {.kind = Step::Kind::free, .heapBytes = free};
  }
  Step step = decodeForwarded(address, bytes);
  if (step.classIndex == intArrayIndex_ && step.kind == Step::Kind::object && isFiller(address))
    step.kind = Step::Kind::free;
  // CMS gives each object room enough to become a free chunk. The padding is not the object's.
  if (method == ScanMethod::freeChunks && step.kind == Step::Kind::object &&
      step.heapBytes < chunks_.leastBytes) {
    step.externalBytes = step.heapBytes - chunks_.leastBytes;
    step.heapBytes = chunks_.leastBytes;
  }
  return step;
}

template <ObjectFormat::ClassWord kClassWord, std::endian kOrder>
void Kernel::scanAs(Scan& scan) const {
  const auto decodePlain =
      [
        find = shapes_.index().finder(), format = shapes_.format(), intArrayIndex = intArrayIndex_
      ](Address, const uint8_t* object) __attribute__((always_inline))
          ->PlainObject {
    uint64_t classWord = 0;
    if constexpr (kClassWord == ObjectFormat::ClassWord::fourBytes) {
      classWord = load<uint32_t>(object + format.classOffset, kOrder);
    } else if constexpr (kClassWord == ObjectFormat::ClassWord::eightBytes) {
      classWord = load<uint64_t>(object + format.classOffset, kOrder);
    } else {
      classWord = load<uint64_t>(object, kOrder) >> format.classShift;
    }
    const Shape* shape = find(classWord);
    if (shape == nullptr) [[unlikely]]
      return {};
    if (shape->kind == Shape::Kind::instance) return {shape->bytes, shape->classIndex};
    const auto length = load<uint32_t>(object + format.headerBytes, kOrder);
    const bool mayBeFiller = shape->classIndex == intArrayIndex && length >= kLeastFillerLength;
    if (shape->kind != Shape::Kind::array || length > INT32_MAX || mayBeFiller) [[unlikely]]
      return {};
    return {shape->arrayBytes(length, format.alignment), shape->classIndex, length};
  };
  const auto decode = [&](Address address, const uint8_t* object, uint64_t available) {
    return decodeAny(*scan.span, address, {object, available});
  };
  if (static_cast<ScanMethod>(scan.span->method) == ScanMethod::contiguous)
    return runScan(scan, decodePlain, decode);
  const auto decodeMarked = [&, marks = marks_[scan.span->parameter] ](
      Address address, const uint8_t* object) __attribute__((always_inline)) {
    return marks.isMarked(address) ? decodePlain(address, object) : PlainObject();
  };
  runScan(scan, decodeMarked, decode);
}

template <std::endian kOrder>
void Kernel::scanInOrder(Scan& scan) const {
  using enum ObjectFormat::ClassWord;
  switch (shapes_.format().classWord) {
    case fourBytes: return scanAs<fourBytes, kOrder>(scan);
    case eightBytes: return scanAs<eightBytes, kOrder>(scan);
    case inMark: return scanAs<inMark, kOrder>(scan);
  }
}

void Kernel::countPadding(Scan& scan) const {
  // The walk scans the last object of a full batch again.
  const size_t count =
      scan.count == scan.objects.size() && scan.count > 1 ? scan.count - 1 : scan.count;
  for (const HeapObject& object : scan.objects.first(count))
    scan.freeBytes += chunks_.leastBytes - std::min(chunks_.leastBytes, object.bytes);
}

void Kernel::scan(Scan& scan) const {
  if (forwarding_.mayBeForwarded(scan.span->range.start) ||
      static_cast<ScanMethod>(scan.span->method) == ScanMethod::freeChunks) {
    runScan(scan, [&](Address address, const uint8_t* object, uint64_t available) {
      return decodeAny(*scan.span, address, {object, available});
    });
    if (static_cast<ScanMethod>(scan.span->method) == ScanMethod::freeChunks) countPadding(scan);
  } else if (shapes_.format().byteOrder == std::endian::little) {
    scanInOrder<std::endian::little>(scan);
  } else {
    scanInOrder<std::endian::big>(scan);
  }
}

}  // namespace jddr::hotspot
