#include <cstring>
#include <map>

#include "hotspot/recovery/recovery.h"
#include "memory/file_search.h"

namespace jddr::hotspot {
namespace {

// An archive starts with a magic number, a checksum of its header, which has those of its regions,
// and a version. The VM keeps a copy of that header on the C heap.
bool isArchiveOf(const Dump& dump, Bytes file) {
  constexpr size_t kIdentityBytes = 12;
  if (file.size() < kIdentityBytes) return false;
  std::vector<Bytes> places;
  for (const Segment& each : dump.segments)
    if (each.writable && !each.saved.empty()) places.push_back(each.saved);
  std::ranges::stable_sort(places, {}, [](Bytes each) { return each.size(); });
  return std::ranges::any_of(places, [&](Bytes each) {
    return memmem(each.data(), each.size(), file.data(), kIdentityBytes) != nullptr;
  });
}

std::shared_ptr<const MappedFile> findArchive(const AddressSpace& memory, const std::string& path) {
  Diagnostics refused;
  for (const PackedFile& place : placesOfFile(memory.dump(), path, memory.sysroot())) {
    std::shared_ptr<const MappedFile> file = tryMapFile(place.path);
    if (file && isArchiveOf(memory.dump(), file->bytes())) return file;
    if (file)
      refused.warn(place.name + " was not used: its checksum is not that of the VM's archive");
  }
  memory.note(refused);
  return nullptr;
}

}  // namespace

// The kernel leaves a private mapping out only if the process never wrote to it.
void fillFromArchives(const AddressSpace& memory) {
  const Dump& dump = memory.dump();
  std::map<std::string, std::shared_ptr<const MappedFile>> files;
  for (const FileMapping& mapping : dump.fileMappings) {
    if (!mapping.path.ends_with(".jsa")) continue;
    for (const Gap& gap : memory.gapsIn(mapping.range)) {
      if (gap.absence != Absence::filtered) continue;
      if (!files.contains(mapping.path)) files[mapping.path] = findArchive(memory, mapping.path);
      const auto& file = files[mapping.path];
      if (!file) continue;
      const uint64_t offset = mapping.fileOffset + (gap.range.start - mapping.range.start);
      memory.supply(gap.range.start, clampedSlice(file->bytes(), offset, gap.range.size()), file);
    }
  }
}

void requireArchives(const AddressSpace& memory) {
  for (const FileMapping& mapping : memory.dump().fileMappings) {
    if (!mapping.path.ends_with(".jsa")) continue;
    for (const Gap& gap : memory.gapsIn(mapping.range))
      if (gap.absence == Absence::filtered && gap.range.size() > 4096)
        throw Unanswerable("the JDK's own classes cannot be read: their memory {}",
                           memory.explain(gap));
  }
}

}  // namespace jddr::hotspot
