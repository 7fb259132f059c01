#include "memory/loaded_elf.h"

#include <llvm/BinaryFormat/ELF.h>

namespace jddr {

std::optional<LoadedElf> LoadedElf::read(Bytes header, Address base) {
  constexpr uint64_t kPageBytes = 4096;
  constexpr size_t kMaxHeaderBytes = 64 << 10;
  std::optional<ElfImage> image =
      ElfImage::read(header.first(std::min(header.size(), kMaxHeaderBytes)));
  if (!image || (image->type != llvm::ELF::ET_DYN && image->type != llvm::ELF::ET_EXEC))
    return std::nullopt;
  std::optional<uint64_t> bias;
  Address end = base;
  for (const ElfProgramHeader& each : image->programHeaders) {
    if (each.type != llvm::ELF::PT_LOAD) continue;
    if (!bias) bias = base - (each.address - each.fileOffset);
    end = std::max(end, alignUp(*bias + each.address + each.memoryBytes, kPageBytes));
  }
  if (!bias || end == base) return std::nullopt;
  return LoadedElf{std::move(*image), *bias, {base, end}};
}

AddressRange LoadedElf::dynamicSection() const {
  constexpr uint64_t kMaxDynamicBytes = 16 << 10;
  for (const ElfProgramHeader& each : image.programHeaders)
    if (each.type == llvm::ELF::PT_DYNAMIC)
      return {bias + each.address,
              bias + each.address + std::min(each.memoryBytes, kMaxDynamicBytes)};
  return {};
}

std::map<uint64_t, uint64_t> readDynamicEntries(const Target& target, Bytes section) {
  constexpr size_t kMaxEntries = 4096;
  const size_t word = target.pointerSize;
  std::map<uint64_t, uint64_t> entries;
  for (size_t i = 0; i < std::min(section.size() / (2 * word), kMaxEntries); ++i) {
    const uint8_t* entry = &section[i * 2 * word];
    const uint64_t tag = loadUnsigned(entry, target.pointerSize, target.byteOrder);
    if (tag == llvm::ELF::DT_NULL) break;
    entries.emplace(tag, loadUnsigned(entry + word, target.pointerSize, target.byteOrder));
  }
  return entries;
}

}  // namespace jddr
