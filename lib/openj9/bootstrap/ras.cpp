#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "openj9/bootstrap/bootstrap.h"

namespace jddr::openj9 {
namespace {

// The fixed part of J9RAS (runtime/oti/j9nonbuilder.h).
constexpr std::string_view kEyecatcher{"J9VMRAS\0", 8};
constexpr uint64_t kBitPatterns = 0xaa55aa55'aa55aa55;
constexpr size_t kBitPatternsOffset = 8;
constexpr size_t kVersionOffset = 0x10;
constexpr size_t kBlobOffset = 0x18;
constexpr size_t kRasHeaderBytes = 0x20;
constexpr uint32_t kFirstVersionWithBlob = 0x20000;

std::optional<RasHeader> rasIn(const Segment& segment, const Target& target) {
  const uint8_t* const first = segment.saved.data();
  for (size_t offset = 0; offset + kRasHeaderBytes <= segment.saved.size(); offset += 4) {
    const auto* hit = static_cast<const uint8_t*>(memmem(
        first + offset, segment.saved.size() - offset, kEyecatcher.data(), kEyecatcher.size()));
    if (hit == nullptr) break;
    offset = static_cast<size_t>(hit - first);
    if (offset + kRasHeaderBytes > segment.saved.size() ||
        load<uint64_t>(hit + kBitPatternsOffset, target.byteOrder) != kBitPatterns)
      continue;
    const bool hasBlob =
        load<uint32_t>(hit + kVersionOffset, target.byteOrder) >= kFirstVersionWithBlob;
    return RasHeader{
        segment.range.start + offset,
        hasBlob ? loadUnsigned(hit + kBlobOffset, target.pointerSize, target.byteOrder) : 0};
  }
  return std::nullopt;
}

const Module* moduleMatching(const AddressSpace& memory, std::string_view pattern) {
  const auto found = std::ranges::find_if(memory.modules(), [&](const Module& module) {
    return matchesWildcard(pattern, toLower(module.name()));
  });
  return found == memory.modules().end() ? nullptr : &*found;
}

}  // namespace

const Module* findVmModule(const AddressSpace& memory) { return moduleMatching(memory, "*j9vm2*"); }

std::optional<RasHeader> findRas(const AddressSpace& memory) {
  const Module* library = findVmModule(memory);
  // Another VM's heap is not worth a search.
  if (library == nullptr && (moduleMatching(memory, "libjvm.*") != nullptr ||
                             moduleMatching(memory, "jvm.dll") != nullptr))
    return std::nullopt;
  // J9RAS starts in the library's data. With compressed references it moves to low memory.
  for (const bool inLibrary : {true, false}) {
    for (const Segment& segment : memory.dump().segments) {
      if (inLibrary != (library != nullptr && library->range.contains(segment.range.start)) ||
          !segment.writable)
        continue;
      if (const auto ras = rasIn(segment, memory.target())) return ras;
    }
  }
  return std::nullopt;
}

}  // namespace jddr::openj9
