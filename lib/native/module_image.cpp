#include <elf.h>

#include <cstddef>

#include "dump/elf_image.h"
#include "native/module_debugger.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxModuleFileBytes = 1 << 30;

// The section table is never loaded.
template <class Header>
void forgetSections(std::vector<char>& file) {
  if (file.size() < sizeof(Header)) return file.clear();
  std::fill_n(&file[offsetof(Header, e_shoff)], sizeof(Header::e_shoff), 0);
  std::fill(&file[offsetof(Header, e_shnum)], file.data() + sizeof(Header), 0);
}

}  // namespace

std::vector<char> rebuildElfFile(const AddressSpace& memory, const Module& module) {
  const auto image = ElfImage::read(memory.bytesFrom(module.range.start));
  if (!image) return {};
  const uint64_t maxBytes = std::min(module.range.size(), kMaxModuleFileBytes);
  std::vector<char> file;
  std::optional<uint64_t> bias;
  uint64_t copiedBytes = 0;
  for (const ElfProgramHeader& segment : image->programHeaders) {
    if (segment.type != PT_LOAD) continue;
    if (!bias) bias = module.range.start - (segment.address - segment.fileOffset);
    if (segment.fileOffset > maxBytes || segment.fileBytes > maxBytes - copiedBytes) return {};
    if (!memory.has(*bias + segment.address, segment.fileBytes)) {
      if ((segment.flags & PF_W) == 0) return {};
      continue;
    }
    const Bytes bytes = memory.bytes(*bias + segment.address, segment.fileBytes);
    file.resize(std::max<size_t>(file.size(), segment.fileOffset + bytes.size()));
    std::ranges::copy(bytes, file.data() + segment.fileOffset);
    copiedBytes += bytes.size();
  }
  if (image->target.pointerSize == 8) {
    forgetSections<Elf64_Ehdr>(file);
  } else {
    forgetSections<Elf32_Ehdr>(file);
  }
  return file;
}

}  // namespace jddr
