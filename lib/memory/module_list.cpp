#include "memory/module_list.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include "dump/limits.h"
#include "memory/loaded_elf.h"

namespace jddr {
namespace {

/// The kernel marks a file that was removed or replaced while it was mapped.
std::string withoutDeletedMark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.remove_suffix(kMark.size());
  return std::string(path);
}

bool isExecutableAt(const Dump& dump, Address address) {
  const Segment* segment = findByAddress(dump.segments, address);
  return segment != nullptr && segment->executable;
}

/// Judges the mappings of one file when the dump lacks its header.
bool looksLikeCode(const Dump& dump, std::span<const FileMapping> mappings) {
  const std::string path = withoutDeletedMark(mappings.front().path);
  return path.ends_with(".so") || path.find(".so.") != std::string::npos ||
         std::ranges::any_of(mappings, [&](const FileMapping& each) {
           return isExecutableAt(dump, each.range.start);
         });
}

/// A loaded file has a mapping for each segment. One that has a single mapping is only being read.
bool isOnlyRead(const LoadedElf& elf, std::span<const FileMapping> mappings) {
  return mappings.size() == 1 && std::ranges::count(elf.image.programHeaders, llvm::ELF::PT_LOAD,
                                                    &ElfProgramHeader::type) > 1;
}

std::vector<Module> modulesOfMappedFiles(const Dump& dump, const SavedMemory& memory) {
  std::vector<Module> modules;
  const std::vector<FileMapping>& all = dump.fileMappings;
  for (auto first = all.begin(); first != all.end();) {
    refuseOverLimit(dump.path, modules.size(), kMaxDumpModules, "module");
    const Address base = first->range.start;
    if (first->fileOffset != 0) {
      ++first;
      continue;
    }
    const Bytes header = memory.bytesFrom(base);
    const std::optional<LoadedElf> elf = LoadedElf::read(header, base);
    // A small library's data may also be mapped from the start of its file.
    const auto last = std::find_if(first + 1, all.end(), [&](const FileMapping& each) {
      if (each.path != first->path) return true;
      if (elf) return !elf->range.contains(each.range.start);
      return each.fileOffset == 0 && isExecutableAt(dump, each.range.start);
    });
    if (elf && !isOnlyRead(*elf, {first, last}))
      modules.push_back({elf->range, withoutDeletedMark(first->path), elf->image.buildId()});
    else if (!elf && looksLikeCode(dump, {first, last}) && (header.empty() || last > first + 1))
      modules.push_back({{base, std::prev(last)->range.end}, withoutDeletedMark(first->path)});
    first = last;
  }
  return modules;
}

std::string sharedObjectName(const Dump& dump, const SavedMemory& memory, const LoadedElf& elf) {
  auto entries = readDynamicEntries(dump.target, memory.bytesFrom(elf.dynamicSection().start));
  if (!entries.contains(llvm::ELF::DT_SONAME)) return {};
  const Address name = elf.relocated(entries[llvm::ELF::DT_STRTAB]) + entries[llvm::ELF::DT_SONAME];
  return std::string(textBeforeNul(clampedSlice(memory.bytesFrom(name), 0, kMaxDumpPathBytes)));
}

/// With no header, the module is taken to end with the writable segment after its dynamic section.
AddressRange rangeOfHeaderlessModule(const Dump& dump, const LinkMapEntry& entry) {
  const Segment* last = findByAddress(dump.segments, entry.dynamicSection);
  if (last == nullptr) return {};
  const Segment* next = findByAddress(dump.segments, last->range.end);
  if (!last->writable && next != nullptr && next->writable) last = next;
  // An executable that is not position-independent has no bias to tell its start.
  const Segment* first =
      findByAddress(dump.segments, entry.bias != 0 ? entry.bias : dump.programHeaders);
  return first == nullptr
             ? AddressRange{}
             : AddressRange{entry.bias != 0 ? entry.bias : first->range.start, last->range.end};
}

/// For a core with no NT_FILE note: the ELF headers in memory, and the dynamic loader's list.
std::vector<Module> modulesInMemory(const Dump& dump, const SavedMemory& memory) {
  std::map<Address, Module> byDynamicSection;
  std::vector<LinkMapEntry> linkMap;
  if (dump.programHeaders != 0)
    linkMap = readLinkMap(dump.target, memory, {dump.programHeaders, UINT64_MAX});
  Address covered = 0;
  for (const Segment& segment : dump.segments) {
    if (segment.writable || segment.range.start < covered ||
        byDynamicSection.size() == kMaxDumpModules)
      continue;
    const std::optional<LoadedElf> elf = LoadedElf::read(segment.saved, segment.range.start);
    if (!elf || elf->dynamicSection().empty()) continue;
    covered = elf->range.end;
    byDynamicSection[elf->dynamicSection().start] = {
        elf->range, sharedObjectName(dump, memory, *elf), elf->image.buildId()};
    if (linkMap.empty()) linkMap = readLinkMap(dump.target, memory, elf->dynamicSection());
  }
  for (const LinkMapEntry& entry : linkMap) {
    Module& module = byDynamicSection[entry.dynamicSection];
    if (module.range.empty()) module.range = rangeOfHeaderlessModule(dump, entry);
    if (!entry.path.empty()) module.path = entry.path;
    if (module.path.empty() && &entry == &linkMap.front())
      module.path =
          dump.commandLine.unredacted().substr(0, dump.commandLine.unredacted().find(' '));
  }
  std::vector<Module> modules;
  for (auto& [section, module] : byDynamicSection) {
    if (module.path.empty()) module.path = fmt::format("module-{:x}", module.range.start);
    if (!module.range.empty()) modules.push_back(std::move(module));
  }
  return modules;
}

/// LLDB lists only a library's first segments, and may not give its build-id.
void completeFromHeader(const SavedMemory& memory, Module& module) {
  const auto elf = LoadedElf::read(memory.bytesFrom(module.range.start), module.range.start);
  if (!elf) return;
  module.range.end = std::max(module.range.end, elf->range.end);
  if (std::string id = elf->image.buildId(); !id.empty()) module.buildId = std::move(id);
}

}  // namespace

std::vector<Module> listModules(const Dump& dump, const SavedMemory& memory) {
  std::vector<Module> modules = dump.modules;
  for (Module& module : modules) completeFromHeader(memory, module);
  if (dump.format == DumpFormat::elf || modules.empty()) {
    std::vector<Module> found = modulesOfMappedFiles(dump, memory);
    if (found.empty()) found = modulesInMemory(dump, memory);
    // In front, since of two at one address the later is kept.
    modules.insert(modules.begin(), found.begin(), found.end());
  }
  std::ranges::stable_sort(modules, {}, [](const Module& each) { return each.range.start; });
  for (size_t i = 1; i < modules.size(); ++i)
    modules[i - 1].range.end = std::min(modules[i - 1].range.end, modules[i].range.start);
  std::erase_if(modules, [](const Module& each) { return each.range.empty(); });
  return modules;
}

}  // namespace jddr
