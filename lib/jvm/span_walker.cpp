#include "jvm/span_walker.h"

#include <utility>

namespace jddr {
namespace {

// Room for the kernel's lanes. A batch stays in the nearest caches until the sink has read it.
constexpr size_t kBatchObjects = 1536;
constexpr uint64_t kSmallObjectBytes = 1024;
// Fewer would take data for objects; more would lose the objects between two wounds.
constexpr size_t kPlausibleRun = 3;
// No header is longer. A walk that stops this near to a gap has met the gap, not damage.
constexpr uint64_t kMaxHeaderBytes = 32;
// How far into a suspect array we look for the objects that its length would hide.
constexpr uint64_t kMaxArraySearchBytes = 1 << 20;

/// A prefetch is dropped where a page is still to be mapped. A read maps it and its neighbours.
void mapAhead(const Scan& done, uint64_t passedBytes, uintptr_t& lastBlock) {
  constexpr uint64_t kFaultAroundBytes = 64 << 10;
  if (passedBytes + kFaultAroundBytes >= done.bytes.size()) return;
  const volatile uint8_t* const ahead = &done.bytes[passedBytes + kFaultAroundBytes];
  const uintptr_t block = reinterpret_cast<uintptr_t>(ahead) / kFaultAroundBytes;
  if (std::exchange(lastBlock, block) != block) [[maybe_unused]]
    const uint8_t touched = *ahead;
}

/// In whole words, and counted no further than `limit`.
uint64_t leadingZeros(Bytes bytes, uint64_t limit) {
  uint64_t count = 0;
  while (count < limit && count + 8 <= bytes.size() &&
         load<uint64_t>(&bytes[count], std::endian::native) == 0)
    count += 8;
  return count;
}

}  // namespace

Scan SpanWalker::scan(const Span& span, AddressRange stretch, std::span<HeapObject> objects) const {
  const Bytes bytes = memory_.bytesFrom(stretch.start);
  Scan scan{.span = &span,
            .bytes = bytes.first(std::min<uint64_t>(bytes.size(), span.range.end - stretch.start)),
            .next = stretch.start,
            .until = stretch.end,
            .objects = objects};
  if (!scan.bytes.empty()) heap_.scan(scan);
  scan.stuck = scan.stuck || scan.next == stretch.start;
  return scan;
}

bool SpanWalker::isStuckAt(const Span& span, Address address) const {
  std::array<HeapObject, 1> object;
  return address < span.range.end && scan(span, {address, address + 1}, object).stuck;
}

bool SpanWalker::isPlausibleStart(const Span& span, Address address) const {
  std::array<HeapObject, kPlausibleRun> run;
  // One step first: data that looks like a row of holes would make the search quadratic.
  if (scan(span, {address, address + 1}, run).count == 0) return false;
  return !scan(span, {address, span.range.end}, run).stuck;
}

std::optional<Address> SpanWalker::findPlausibleStart(const Span& span, AddressRange window) const {
  Address address = alignUp(window.start, alignment_);
  while (address < window.end) {
    const Bytes bytes = memory_.bytesFrom(address);
    if (bytes.empty()) {
      address = alignUp(memory_.gapsIn({address, window.end}).front().range.end, alignment_);
    } else if (const uint64_t zeros = leadingZeros(bytes, window.end - address);
               zeros >= kMaxHeaderBytes + alignment_) {
      address += alignDown(zeros - kMaxHeaderBytes, alignment_);  // No header is all zeros.
    } else if (isPlausibleStart(span, address)) {
      return address;
    } else {
      address += alignment_;
    }
  }
  return std::nullopt;
}

std::optional<Address> SpanWalker::findStartInside(const Span& span, const HeapObject& array,
                                                   Address claimedEnd) const {
  const Address searchEnd = std::min(claimedEnd, array.address + kMaxArraySearchBytes);
  const auto start = findPlausibleStart(span, {array.address + alignment_, searchEnd});
  if (!start) return std::nullopt;
  // They are real objects only if they lead on, over the place where the walk got stuck.
  std::array<HeapObject, kBatchObjects> batch;
  for (Address next = *start; next <= claimedEnd;) {
    const Scan step = scan(span, {next, claimedEnd + 1}, batch);
    if (step.stuck) return std::nullopt;
    next = step.next;
  }
  return start;
}

SpanWalker::Result SpanWalker::walk(const Span& span, AddressRange stretch,
                                    ObjectSink& sink) const {
  Result result{.next = stretch.start};
  std::array<HeapObject, kBatchObjects> batch;
  std::optional<Address> previous;
  uintptr_t mapped = 0;
  while (result.next < stretch.end) {
    Scan step = scan(span, {result.next, stretch.end}, batch);
    // Only among small objects: the pages inside a large one need not be read from disk at all.
    if (const uint64_t passed = step.next - result.next; passed < step.count * kSmallObjectBytes)
      mapAhead(step, passed, mapped);
    // An array is handed on only once the walk has got past it, as its length may be damaged.
    if (step.count == batch.size()) {
      step.next = batch[--step.count].address;
    } else if (!step.stuck) {
      step.stuck = isStuckAt(span, step.next);
    }

    const bool damaged =
        step.stuck && memory_.has(step.next, std::min(kMaxHeaderBytes, span.range.end - step.next));
    std::optional<Address> resume;
    if (damaged && step.count > 0 && batch[step.count - 1].length > 0) {
      resume = findStartInside(span, batch[step.count - 1], step.next);
      if (resume) step.next = batch[--step.count].address;
    }

    if (step.count > 0) {
      sink.add({batch.data(), step.count});
      previous = batch[step.count - 1].address;
    }
    const uint64_t freeBytes = std::min(step.freeBytes, step.next - result.next);
    result.usage += {.objectBytes = step.next - result.next - freeBytes,
                     .freeBytes = freeBytes,
                     .objects = step.count};
    result.next = step.next;
    if (!step.stuck) continue;

    const bool wrongLength = resume.has_value();
    if (!resume) resume = findPlausibleStart(span, {step.next + 1, span.range.end});
    result.next = resume.value_or(span.range.end);
    result.usage.unknownBytes += result.next - step.next;
    if (damaged) result.skipped.push_back({{step.next, result.next}, &span, previous, wrongLength});
  }
  return result;
}

}  // namespace jddr
