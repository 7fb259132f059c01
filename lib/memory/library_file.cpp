#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include "memory/file_search.h"
#include "memory/library_traces.h"
#include "memory/loaded_elf.h"
#include "memory/module_list.h"

namespace jddr {
namespace {

std::vector<MemoryRun> readOnlyRunsOf(const LoadedElf& elf, Bytes file) {
  std::vector<MemoryRun> runs;
  for (const ElfProgramHeader& each : elf.image.programHeaders) {
    if (each.type != llvm::ELF::PT_LOAD || (each.flags & llvm::ELF::PF_W) != 0) continue;
    const Bytes bytes = clampedSlice(file, each.fileOffset, each.fileBytes);
    const Address start = elf.bias + each.address;
    if (!bytes.empty()) runs.push_back({{start, start + bytes.size()}, bytes.data()});
  }
  std::ranges::sort(runs, {}, &MemoryRun::range);
  return runs;
}

/// In the dump, where this file has its own: neither cut off, left out nor zeroed.
bool hasDynamicSection(const Dump& dump, const SavedMemory& memory, const LoadedElf& elf) {
  const AddressRange section = elf.dynamicSection();
  const Bytes bytes = memory.bytesFrom(section.start);
  return dump.fileMappings.empty() ||
         (bytes.size() >= section.size() && !readDynamicEntries(dump.target, bytes).empty());
}

/// The dynamic section holds the places and sizes of a library's tables and the ends of its code,
/// so nearly any rebuild changes it. The loader only adds its bias to some entries.
bool hasSameLayout(const Dump& dump, const SavedMemory& memory, const LoadedElf& elf, Bytes file) {
  const auto& headers = elf.image.programHeaders;
  const auto dynamic = std::ranges::find(headers, llvm::ELF::PT_DYNAMIC, &ElfProgramHeader::type);
  if (dynamic == headers.end() || elf.image.target != dump.target) return false;
  const auto onDisk = readDynamicEntries(dump.target, clampedSlice(file, dynamic->fileOffset));
  const auto loaded = readDynamicEntries(dump.target, memory.bytesFrom(elf.dynamicSection().start));
  const Bytes firstPage =
      clampedSlice(memory.bytesFrom(elf.range.start), 0, std::min<uint64_t>(file.size(), 4096));
  return !onDisk.empty() && std::ranges::equal(firstPage, file.first(firstPage.size())) &&
         std::ranges::equal(onDisk, loaded, [&](const auto& left, const auto& right) {
           return left.first == right.first &&
                  (left.second == right.second || left.second + elf.bias == right.second ||
                   left.first == llvm::ELF::DT_DEBUG);
         });
}

}  // namespace

LibraryFile findLibraryFile(const Dump& dump, const SavedMemory& memory, const Module& module,
                            const std::string& sysroot) {
  LibraryFile result;
  if (dump.operatingSystem != "linux" || dump.isLog()) return result;
  const bool byLayout = module.buildId.empty();
  const bool onlyGiven =
      byLayout && memory.bytesFrom(module.range.start).empty() && !dump.truncated;
  for (const PackedFile& candidate : placesOfFile(dump, module.path, sysroot, onlyGiven)) {
    std::unique_ptr<MappedFile> file = tryMapFile(candidate.path);
    const auto elf = file ? LoadedElf::read(file->bytes(), module.range.start) : std::nullopt;
    if (!elf) continue;
    LibraryMatch match;
    if (!byLayout) {
      const std::string found = elf->image.buildId();
      match.refusal = found == module.buildId
                          ? ""
                          : fmt::format("its build-id is {}, and the dump's is {}",
                                        found.empty() ? "absent" : found, module.buildId);
    } else if (!hasDynamicSection(dump, memory, *elf)) {
      match = matchByTraces(dump, memory, module, *elf, readOnlyRunsOf(*elf, file->bytes()));
    } else if (!hasSameLayout(dump, memory, *elf, file->bytes())) {
      match.refusal = "its layout differs from the dump's";
    } else if (onlyGiven) {
      match.doubt =
          "libraries with neither build-id nor header in the dump were matched to the files given "
          "by their layout alone";
    }
    if (match.refusal.empty()) {
      std::vector<MemoryRun> runs = readOnlyRunsOf(*elf, file->bytes());
      return {candidate.path, std::move(file), std::move(runs), match.doubt};
    }
    if (result.warning.empty()) result.warning = candidate.name + " was not used: " + match.refusal;
  }
  return result;
}

}  // namespace jddr
