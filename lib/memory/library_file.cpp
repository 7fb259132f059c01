#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include <filesystem>

#include "memory/loaded_elf.h"
#include "memory/module_list.h"

namespace jddr {
namespace {

std::vector<PackedFile> libraryCandidates(const Dump& dump, const Module& module,
                                          const std::string& sysroot, bool onlyGiven) {
  namespace fs = std::filesystem;
  std::vector<PackedFile> candidates;
  for (const PackedFile& packed : dump.packedFiles)
    if (fs::path(packed.name).filename() == module.name()) candidates.push_back(packed);
  const auto add = [&](const fs::path& path) { candidates.push_back({path, path}); };
  // The sysroot may mirror the whole machine, or be the JDK's folder, or hold just the file.
  const fs::path relative = fs::path(module.path).lexically_normal().relative_path();
  for (auto first = relative.begin(); !sysroot.empty() && first != relative.end(); ++first) {
    fs::path path = sysroot;
    std::for_each(first, relative.end(), [&](const fs::path& part) { path /= part; });
    add(path);
  }
  if (onlyGiven) return candidates;
  add(module.path);
  add(fs::path(dump.path).replace_filename(module.name()));
  return candidates;
}

/// Null unless `path` is a regular file that can be read. A device is never opened.
std::unique_ptr<MappedFile> tryMapLibrary(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  try {
    return std::make_unique<MappedFile>(path);
  } catch (const Unanswerable&) {
    return nullptr;
  }
}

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
  if (dump.operatingSystem != "linux") return result;
  const bool onlyGiven = module.buildId.empty() && memory.bytesFrom(module.range.start).empty();
  for (const PackedFile& candidate : libraryCandidates(dump, module, sysroot, onlyGiven)) {
    std::unique_ptr<MappedFile> file = tryMapLibrary(candidate.path);
    const auto elf = file ? LoadedElf::read(file->bytes(), module.range.start) : std::nullopt;
    if (!elf) continue;
    const bool byLayout = module.buildId.empty();
    const std::string found = elf->image.buildId();
    if (byLayout ? hasSameLayout(dump, memory, *elf, file->bytes()) : found == module.buildId) {
      result.path = candidate.path;
      result.readOnlyRuns = readOnlyRunsOf(*elf, file->bytes());
      result.file = std::move(file);
      result.warning = onlyGiven ? "the dump has neither the build-id nor the header of some "
                                   "libraries; the files given were matched by their layout alone"
                                 : "";
      break;
    }
    if (!result.warning.empty()) continue;
    result.warning = candidate.name + " was not used: " +
                     (byLayout ? "its layout differs from the dump's"
                               : fmt::format("its build-id is {}, and the dump's is {}",
                                             found.empty() ? "absent" : found, module.buildId));
  }
  return result;
}

}  // namespace jddr
