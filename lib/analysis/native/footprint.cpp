#include "analysis/native/footprint.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "analysis/threads/thread_set.h"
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

  addPart("java_heap", "Java heap",
          [&] { return writableBytesIn(dump, extentsOf(jvm.heap().regions())); });
  addPart("class_metadata", "Class metadata", fromVm(&NativeMemory::classMetadataBytes));
  addPart("code_cache", "Code cache", fromVm(&NativeMemory::codeCacheBytes));
  addPart("thread_stacks", "Thread stacks",
          [&] { return writableBytesIn(dump, stackRanges(jvm)); });
  addPart("direct_buffers", "Direct buffers", [&] { return directBufferBytes(jvm); });
  addPart("library_data", "Libraries' data",
          [&] { return writableBytesIn(dump, extentsOf(jvm.memory().modules())); });
  addPart("other_vm", "The VM's other memory", [&] {
    std::optional<uint64_t> bytes;
    for (const NativeCategory& category : footprint.categories)
      bytes = bytes.value_or(0) + bytesWithoutPart(category);
    return bytes;
  });
  footprint.parts.push_back(
      {"unexplained", "Unexplained",
       footprint.writableBytes - std::min(footprint.writableBytes, explained)});
  return footprint;
}

}  // namespace jddr
