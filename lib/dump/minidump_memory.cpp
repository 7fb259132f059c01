#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include "dump/limits.h"
#include "dump/minidump_streams.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

/// Both the head of a Memory64List (count, file offset) and its entries (address, size).
struct WordPair64 {
  llvm::support::ulittle64_t first;
  llvm::support::ulittle64_t second;
};

/// Returns the file size that the saved ranges need.
uint64_t readSavedRanges(const MinidumpStreams& streams, Dump& dump) {
  using Type = MinidumpStreams::Type;
  uint64_t neededBytes = 0;
  const auto add = [&](Address start, uint64_t bytes, uint64_t offset) {
    refuseOverLimit(dump.path, dump.segments.size() + 1, kMaxDumpSegments, "segment");
    dump.segments.push_back(segmentInFile(streams.file(), offset, bytes, start, bytes));
    dump.segments.back().writable = true;
    neededBytes = std::max(neededBytes, llvm::SaturatingAdd(offset, bytes));
  };
  const auto addDescribed = [&](const llvm::minidump::MemoryDescriptor& each) {
    if (each.Memory.RVA != 0) add(each.StartOfMemoryRange, each.Memory.DataSize, each.Memory.RVA);
  };

  const auto large = recordsIn<WordPair64>(streams.first(Type::Memory64List));
  uint64_t offset = large.empty() ? 0 : uint64_t{large[0].second};
  for (size_t i = 1; i < large.size() && i <= large[0].first; ++i) {
    add(large[i].first, large[i].second, offset);
    offset = llvm::SaturatingAdd<uint64_t>(offset, large[i].second);
  }
  for (const auto& each : streams.list<llvm::minidump::MemoryDescriptor>(Type::MemoryList))
    addDescribed(each);
  if (!large.empty()) return neededBytes;
  for (const auto& thread : streams.list<llvm::minidump::Thread>(Type::ThreadList))
    addDescribed(thread.Stack);
  return neededBytes;
}

std::vector<Segment> readCommittedRegions(Bytes stream) {
  using llvm::minidump::MemoryInfo;
  const auto* header = recordAt<llvm::minidump::MemoryInfoListHeader>(stream, 0);
  if (header == nullptr || header->SizeOfEntry < sizeof(MemoryInfo)) return {};
  std::vector<Segment> regions;
  for (uint64_t i = 0; i < std::min<uint64_t>(header->NumberOfEntries, kMaxDumpSegments); ++i) {
    const auto* info = recordAt<MemoryInfo>(stream, header->SizeOfHeader + i * header->SizeOfEntry);
    if (info == nullptr) break;
    if (info->State != llvm::minidump::MemoryState::Commit) continue;
    const auto protection =
        static_cast<uint32_t>(llvm::minidump::MemoryProtection{info->Protect});  // PAGE_* bits
    Segment& region =
        regions.emplace_back(segmentInFile({}, 0, 0, info->BaseAddress, info->RegionSize));
    region.readable = (protection & 0xEE) != 0;
    region.writable = (protection & 0xCC) != 0;
    region.executable = (protection & 0xF0) != 0;
  }
  return regions;
}

/// Breakpad and LLDB keep a copy of /proc/PID/maps.
void readLinuxMaps(Bytes stream, std::vector<Segment>& regions, Dump& dump) {
  for (llvm::StringRef line : llvm::split(bytesAsText(stream), '\n')) {
    if (regions.size() >= kMaxDumpSegments) break;
    const auto next = [&](char separator) {
      const auto [field, rest] = line.split(separator);
      line = rest;
      return field;
    };
    AddressRange range;
    uint64_t fileOffset = 0;
    if (next('-').getAsInteger(16, range.start) || next(' ').getAsInteger(16, range.end)) continue;
    const llvm::StringRef permissions = next(' ');
    if (next(' ').getAsInteger(16, fileOffset) || range.empty()) continue;
    regions.push_back({.range = range,
                       .readable = permissions.contains('r'),
                       .writable = permissions.contains('w'),
                       .executable = permissions.contains('x')});
    if (const size_t path = line.find('/'); path != llvm::StringRef::npos)
      dump.fileMappings.push_back({range, fileOffset, line.substr(path, kMaxDumpPathBytes).str()});
  }
  std::ranges::stable_sort(dump.fileMappings, {}, &FileMapping::range);
}

/// Gives the saved segments their regions' permissions, and adds the parts that were not saved.
void overlayRegions(const std::vector<Segment>& regions, std::vector<Segment>& saved) {
  std::vector<Segment> omitted;
  auto next = saved.begin();
  for (const Segment& region : regions) {
    Segment rest = region;
    const auto omitUpTo = [&](Address end) {
      if (rest.range.start >= end) return;
      omitted.push_back(rest);
      omitted.back().range.end = end;
    };
    for (; next != saved.end() && next->range.start < region.range.end; ++next) {
      omitUpTo(next->range.start);
      rest.range.start = std::max(rest.range.start, next->range.end);
      if (region.range.contains(next->range.start)) {
        next->readable = region.readable;
        next->writable = region.writable;
        next->executable = region.executable;
      }
      if (next->range.end > region.range.end) break;  // It also covers the next region.
    }
    omitUpTo(region.range.end);
  }
  saved.insert(saved.end(), omitted.begin(), omitted.end());
  makeSegmentsDisjoint(saved);
}

/// Windows writes a Memory64List whenever it saves all memory. LLDB needs none for a small process.
bool holdsOnlyStacks(const MinidumpStreams& streams, const Dump& dump) {
  constexpr uint64_t kMostBytesBesideStacks = 1 << 20;
  if (!streams.first(MinidumpStreams::Type::Memory64List).empty()) return false;
  if (dump.operatingSystem == "windows") return true;
  uint64_t allowed = kMostBytesBesideStacks;
  for (const auto& thread : streams.list<llvm::minidump::Thread>(MinidumpStreams::Type::ThreadList))
    allowed += thread.Stack.Memory.DataSize;
  uint64_t total = 0;
  for (const Segment& each : dump.segments) total += each.saved.size() + each.cutBytes;
  return total <= allowed;
}

}  // namespace

uint64_t readMinidumpMemory(const MinidumpStreams& streams, Dump& dump) {
  using Type = MinidumpStreams::Type;
  const uint64_t neededBytes = readSavedRanges(streams, dump);
  makeSegmentsDisjoint(dump.segments);  // Overlaps are usual here: a stack is listed twice.
  dump.stacksOnly = holdsOnlyStacks(streams, dump);

  std::vector<Segment> regions = readCommittedRegions(streams.first(Type::MemoryInfoList));
  readLinuxMaps(streams.first(Type::LinuxMaps), regions, dump);
  makeSegmentsDisjoint(regions);
  overlayRegions(regions, dump.segments);
  return neededBytes;
}

}  // namespace jddr
