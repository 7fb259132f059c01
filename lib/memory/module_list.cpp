#include "memory/module_list.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include "dump/limits.h"
#include "dump/mapped_file.h"
#include "memory/loaded_elf.h"

namespace jddr {
namespace {

/// The kernel marks a file that was removed or replaced while it was mapped.
std::string withoutDeletedMark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.remove_suffix(kMark.size());
  return std::string(path);
}

/// Judges the mappings of one file when the dump lacks its header.
bool looksLikeCode(const Dump& dump, std::span<const FileMapping> mappings) {
  const std::string path = withoutDeletedMark(mappings.front().path);
  return path.ends_with(".so") || path.find(".so.") != std::string::npos ||
         std::ranges::any_of(mappings, [&](const FileMapping& each) {
           const Segment* segment = findByAddress(dump.segments, each.range.start);
           return segment != nullptr && segment->executable;
         });
}

void addModulesOfMappedFiles(const Dump& dump, const SavedMemory& memory,
                             std::vector<Module>& modules) {
  const std::vector<FileMapping>& all = dump.fileMappings;
  for (auto first = all.begin(); first != all.end() && modules.size() < kMaxDumpModules;) {
    const Address base = first->range.start;
    const Bytes header = first->fileOffset == 0 ? memory.bytesFrom(base) : Bytes();
    const std::optional<LoadedElf> elf = LoadedElf::read(header, base);
    const auto last = std::find_if(first + 1, all.end(), [&](const FileMapping& each) {
      return each.path != first->path ||
             (elf ? !elf->range.contains(each.range.start) : each.fileOffset == 0);
    });
    // A library that is mapped whole, in one piece, is being read and was not loaded.
    const bool onlyRead = elf && last == first + 1 && !elf->dynamicSection().empty() &&
                          !dump.truncated && first->range.end != elf->range.end &&
                          first->range.contains(elf->dynamicSection());
    if (elf && !onlyRead)
      modules.push_back({elf->range, withoutDeletedMark(first->path), elf->image.buildId()});
    else if (first->fileOffset == 0 && header.size() < sizeof(llvm::ELF::Elf64_Ehdr) &&
             looksLikeCode(dump, {first, last}))
      modules.push_back({{base, std::prev(last)->range.end}, withoutDeletedMark(first->path)});
    first = last;
  }
}

void makeModulesDisjoint(std::vector<Module>& modules) {
  std::ranges::stable_sort(modules, {}, [](const Module& each) { return each.range.start; });
  for (size_t i = 1; i < modules.size(); ++i) {
    AddressRange& earlier = modules[i - 1].range;
    earlier.end = std::min(earlier.end, modules[i].range.start);
  }
  std::erase_if(modules, [](const Module& each) { return each.range.empty(); });
}

}  // namespace

std::vector<Module> listModules(const Dump& dump, const SavedMemory& memory) {
  std::vector<Module> modules = dump.modules;
  if (modules.empty()) addModulesOfMappedFiles(dump, memory, modules);
  makeModulesDisjoint(modules);
  return modules;
}

}  // namespace jddr
