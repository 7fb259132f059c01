#include "analysis/native/footprint.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "analysis/threads/thread_set.h"
#include "dump/mapped_file.h"
#include "jdk/library.h"

namespace jddr {
namespace {

// OpenJ9's and Native Memory Tracking's names for memory that has a part of its own.
constexpr auto kCategoriesWithParts = std::to_array<std::string_view>(
    {"Java Heap", "Classes", "Class", "Metaspace", "Shared class space", "JIT Code Cache", "Code",
     "Java Stack", "Native Stack", "Thread Stack", "Direct Byte Buffers", "Other"});

// Mostly reserved, not committed.
constexpr std::string_view kReservedCategory = "Unused <32bit allocation regions";

/// The bytes of `ranges`, each counted once, that the process could write. OpenJ9 marks even
/// reserved address space as writable in its dumps, but not as readable.
uint64_t writableBytesIn(const Dump& dump, std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges);
  uint64_t bytes = 0;
  Address counted = 0;
  for (AddressRange range : ranges) {
    range.start = std::max(range.start, counted);
    counted = std::max(counted, range.end);
    auto segment = std::ranges::partition_point(
        dump.segments, [&](const Segment& each) { return each.range.end <= range.start; });
    for (; segment != dump.segments.end() && segment->range.start < range.end; ++segment)
      if (segment->readable && segment->writable)
        bytes += segment->range.intersection(range).size();
  }
  return bytes;
}

template <class Item>
std::vector<AddressRange> extentsOf(const std::vector<Item>& items) {
  std::vector<AddressRange> ranges(items.size());
  std::ranges::transform(items, ranges.begin(), &Item::range);
  return ranges;
}

std::vector<AddressRange> stackRanges(const Jvm& jvm) {
  const Dump& dump = jvm.memory().dump();
  std::vector<AddressRange> ranges;
  std::unordered_set<uint64_t> known;
  for (const Thread& thread : jvm.threads().all()) {
    ranges.insert(ranges.end(), {thread.nativeStack, thread.javaStack});
    if (!thread.nativeStack.empty()) known.insert(thread.nativeId);
  }
  // HotSpot's collector runs on other threads. A guard page starts the mapping of each stack.
  for (const NativeThread& thread : dump.threads) {
    if (!thread.registers || known.contains(thread.id)) continue;
    if (const Segment* stack = findByAddress(dump.segments, thread.registers->sp))
      ranges.push_back({stack->range.start, thread.registers->sp});
  }
  return ranges;
}

/// A dump does not say which pages were resident, but one that was never touched is zeros.
uint64_t touchedBytesIn(const AddressSpace& memory, std::vector<AddressRange> ranges) {
  constexpr uint64_t kPageBytes = 4096;
  static constexpr std::array<uint8_t, kPageBytes> kZeros{};
  std::ranges::sort(ranges);
  uint64_t bytes = 0;
  Address next = 0;
  for (const AddressRange& range : ranges) {
    for (const Segment& segment : memory.dump().segments) {
      const AddressRange saved =
          range.intersection({segment.range.start, segment.range.start + segment.saved.size()});
      for (Address page = std::max(next, saved.start); page < saved.end;
           next = page += kPageBytes) {
        const Bytes some = clampedSlice(segment.saved, page - segment.range.start,
                                        std::min(kPageBytes, saved.end - page));
        if (std::memcmp(some.data(), kZeros.data(), some.size()) != 0) bytes += some.size();
      }
    }
  }
  return bytes;
}

/// Also fills in Footprint::mappedFiles. ZGC's heap is a mapped file, and so may a heap's archive
/// be.
std::vector<AddressRange> mappedFileRanges(const Jvm& jvm, std::span<const AddressRange> heap,
                                           Footprint& footprint) {
  std::vector<AddressRange> ranges;
  std::map<std::string, uint64_t> byPath;
  for (const FileMapping& each : jvm.memory().dump().fileMappings) {
    const auto overlaps = [&](AddressRange range) {
      return !range.intersection(each.range).empty();
    };
    if (jvm.memory().moduleAt(each.range.start) != nullptr || std::ranges::any_of(heap, overlaps) ||
        each.path.find("java_heap") != std::string::npos)
      continue;
    byPath[each.path] += each.range.size();
    // The archive of classes is metadata.
    if (!each.path.ends_with(".jsa")) ranges.push_back(each.range);
  }
  footprint.mappedFiles.assign(byPath.begin(), byPath.end());
  std::ranges::stable_sort(footprint.mappedFiles, std::greater(),
                           [](const auto& each) { return each.second; });
  return ranges;
}

uint64_t bytesWithoutPart(const NativeCategory& category) {
  if (std::ranges::count(kCategoriesWithParts, category.name) != 0 ||
      category.name == kReservedCategory)
    return 0;
  uint64_t bytes = category.bytes;
  for (const NativeCategory& child : category.children)
    bytes -= std::min(bytes, child.bytes - bytesWithoutPart(child));
  return bytes;
}

}  // namespace

Footprint measureFootprint(const Jvm& jvm, Diagnostics& diagnostics) {
  Work work;
  Footprint footprint = measureFootprint(jvm, nullptr, work);
  diagnostics.merge(work.diagnostics);
  return footprint;
}

Footprint measureFootprint(const Jvm& jvm, const Marking* marking, Work& work) {
  Diagnostics& diagnostics = work.diagnostics;
  const Dump& dump = jvm.memory().dump();
  Footprint footprint{writableBytesIn(dump, {{0, UINT64_MAX}})};
  uint64_t explained = 0;
  const auto addPart = [&](std::string_view key, std::string_view label, const auto& measure) {
    FootprintPart& part = footprint.parts.emplace_back(FootprintPart{key, label});
    attemptPart(diagnostics, label, [&] { part.bytes = measure(); });
    explained += part.bytes.value_or(0);
  };
  std::optional<NativeMemory> vm;
  attemptPart(diagnostics, "the VM's accounts", [&] { vm = jvm.nativeMemory(diagnostics); });
  const auto fromVm = [&](uint64_t NativeMemory::*member) {
    return [&vm, member] { return vm ? std::optional((*vm).*member) : std::nullopt; };
  };
  if (vm) footprint.categories = vm->categories;

  if (marking != nullptr) footprint.held = findHeldMemory(*marking, work);
  const auto heldBy = [&](HeldKind kind, bool onlyUncounted) {
    uint64_t bytes = 0;
    for (const HeldMemory& each : footprint.held)
      if (each.kind == kind) bytes += onlyUncounted ? each.uncountedBytes : each.tally.bytes;
    return bytes;
  };
  std::vector<AddressRange> heap, stacks;
  addPart("java_heap", "Java heap",
          [&] { return writableBytesIn(dump, heap = extentsOf(jvm.heap().regions())); });
  addPart("class_metadata", "Class metadata", fromVm(&NativeMemory::classMetadataBytes));
  addPart("code_cache", "Code cache", fromVm(&NativeMemory::codeCacheBytes));
  addPart("thread_stacks", "Thread stacks, touched", [&] {
    return footprint.touchedStackBytes = touchedBytesIn(jvm.memory(), stacks = stackRanges(jvm));
  });
  addPart("untouched_stacks", "Thread stacks, only reserved", [&] {
    const uint64_t all = writableBytesIn(dump, stacks);
    return all - std::min(all, footprint.touchedStackBytes.value_or(0));
  });
  addPart("mapped_files", "Mapped files, writable",
          [&] { return writableBytesIn(dump, mappedFileRanges(jvm, heap, footprint)); });
  addPart("library_data", "Libraries' data",
          [&] { return writableBytesIn(dump, extentsOf(jvm.memory().modules())); });
  // These three come from malloc.
  const uint64_t beforeMalloc = explained;
  addPart("direct_buffers", "Direct buffers",
          [&] { return directBufferBytes(jvm) + heldBy(HeldKind::directBuffer, true); });
  addPart("zlib_streams", "zlib streams, estimated", [&] {
    return marking != nullptr ? std::optional(heldBy(HeldKind::zlibStream, false)) : std::nullopt;
  });
  addPart("other_vm", "The VM's other memory", [&] {
    std::optional<uint64_t> bytes;
    for (const NativeCategory& category : footprint.categories)
      bytes = bytes.value_or(0) + bytesWithoutPart(category);
    return bytes;
  });
  std::vector<AddressRange> others = stacks;
  if (!heap.empty()) others.push_back({heap.front().start, heap.back().end});
  footprint.malloc = measureMalloc(jvm.memory(), others, work.progress);
  const auto ifMalloc = [&](uint64_t bytes) {
    return footprint.malloc ? std::optional(bytes) : std::nullopt;
  };
  const MallocUsage usage = footprint.malloc.value_or(MallocUsage());
  addPart("malloc_other", "Other memory from malloc", [&] {
    return ifMalloc(usage.inUseBytes - std::min(usage.inUseBytes, explained - beforeMalloc));
  });
  addPart("malloc_free", "Free in malloc's arenas", [&] { return ifMalloc(usage.freeBytes); });
  footprint.parts.push_back(
      {"unexplained", "Unexplained",
       footprint.writableBytes - std::min(footprint.writableBytes, explained)});
  return footprint;
}

}  // namespace jddr
