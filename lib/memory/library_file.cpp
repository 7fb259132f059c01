#include "memory/library_file.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include <filesystem>

#include "memory/loaded_elf.h"

namespace jddr {
namespace {

std::vector<PackedFile> libraryCandidates(const Dump& dump, const Module& module,
                                          const std::string& sysroot) {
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

}  // namespace

LibraryFile findLibraryFile(const Dump& dump, const Module& module, const std::string& sysroot) {
  if (module.buildId.empty()) return {};
  std::string refusal;
  for (const PackedFile& candidate : libraryCandidates(dump, module, sysroot)) {
    std::unique_ptr<MappedFile> file = tryMapLibrary(candidate.path);
    const auto elf = file ? LoadedElf::read(file->bytes(), module.range.start) : std::nullopt;
    if (!elf) continue;
    const std::string found = elf->image.buildId();
    if (found == module.buildId) {
      std::vector<MemoryRun> runs = readOnlyRunsOf(*elf, file->bytes());
      return {candidate.path, std::move(file), std::move(runs)};
    }
    if (refusal.empty())
      refusal = fmt::format("{} was not used: its build-id is {}, and the dump's is {}",
                            candidate.name, found.empty() ? "absent" : found, module.buildId);
  }
  return {.refusal = refusal};
}

}  // namespace jddr
