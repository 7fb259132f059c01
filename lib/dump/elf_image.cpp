#include "dump/elf_image.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

#include "dump/limits.h"
#include "dump/mapped_file.h"

namespace jddr {
namespace {

constexpr uint16_t kCountIsInSectionZero = 0xffff;  // PN_XNUM

/// Calls `use` with the ELFFile of the right width and byte order. False if there is none.
template <class Use>
bool withElfFile(Bytes file, const Use& use) {
  using namespace llvm::object;
  const llvm::StringRef text = bytesAsText(file);
  const auto open = [&](auto created) {
    auto elf = llvm::expectedToOptional(std::move(created));
    if (!elf || !elf->getHeader().checkMagic()) return false;
    use(*elf);
    return true;
  };
  const auto [width, order] = getElfArchType(text);
  const bool little = order == llvm::ELF::ELFDATA2LSB;
  if (!little && order != llvm::ELF::ELFDATA2MSB) return false;
  if (width == llvm::ELF::ELFCLASS32)
    return little ? open(ELF32LEFile::create(text)) : open(ELF32BEFile::create(text));
  if (width == llvm::ELF::ELFCLASS64)
    return little ? open(ELF64LEFile::create(text)) : open(ELF64BEFile::create(text));
  return false;
}

Architecture architectureOfMachine(uint16_t machine) {
  switch (machine) {
    case llvm::ELF::EM_386: return Architecture::x86;
    case llvm::ELF::EM_X86_64: return Architecture::x86_64;
    case llvm::ELF::EM_ARM: return Architecture::arm;
    case llvm::ELF::EM_AARCH64: return Architecture::aarch64;
    case llvm::ELF::EM_PPC64: return Architecture::ppc64;
    case llvm::ELF::EM_S390: return Architecture::s390x;
    case llvm::ELF::EM_RISCV: return Architecture::riscv64;
    default: return Architecture::unknown;
  }
}

/// Nothing if the count is in a section header that truncation has taken.
template <class Kind>
std::optional<uint64_t> programHeaderCount(const typename Kind::Ehdr& header, Bytes file) {
  if (header.e_phnum != kCountIsInSectionZero) return header.e_phnum;
  const auto* section = recordAt<typename Kind::Shdr>(file, header.e_shoff);
  if (header.e_shoff == 0 || section == nullptr) return std::nullopt;
  return section->sh_info;
}

// ELFFile::program_headers() refuses a table that is cut, and knows no PN_XNUM before LLVM 22.
template <class Kind>
void readProgramHeaders(const llvm::object::ELFFile<Kind>& elf, ElfImage& image) {
  using Header = typename Kind::Phdr;
  const std::optional<uint64_t> count = programHeaderCount<Kind>(elf.getHeader(), image.file);
  uint64_t offset = elf.getHeader().e_phoff;
  uint64_t firstDataOffset = UINT64_MAX;
  // One more than the limit, so that the caller sees that it was passed.
  for (uint64_t i = 0; i < count.value_or(UINT64_MAX) && i <= kMaxDumpSegments; ++i) {
    if (!count && offset + sizeof(Header) > firstDataOffset) return;
    const auto* each = recordAt<Header>(image.file, offset);
    image.programHeadersCut = each == nullptr;
    if (each == nullptr) return;
    image.programHeaders.push_back({each->p_type, each->p_flags, each->p_offset, each->p_vaddr,
                                    each->p_filesz, each->p_memsz});
    if (each->p_filesz != 0) firstDataOffset = std::min<uint64_t>(firstDataOffset, each->p_offset);
    offset += sizeof(Header);
  }
}

}  // namespace

std::optional<ElfImage> ElfImage::read(Bytes file) {
  ElfImage image{.file = file};
  const bool isElf = withElfFile(file, [&]<class Kind>(const llvm::object::ELFFile<Kind>& elf) {
    image.target = {architectureOfMachine(elf.getHeader().e_machine), Kind::Is64Bits ? 8U : 4U,
                    elf.isLE() ? std::endian::little : std::endian::big};
    image.type = elf.getHeader().e_type;
    readProgramHeaders(elf, image);
  });
  return isElf ? std::optional(std::move(image)) : std::nullopt;
}

bool ElfImage::forEachNote(const ElfProgramHeader& segment,
                           const std::function<void(const ElfNote&)>& visit) const {
  const Bytes present = clampedSlice(file, segment.fileOffset, segment.fileBytes);
  bool whole = present.size() == segment.fileBytes;
  if (present.empty()) return whole;
  withElfFile(file, [&]<class Kind>(const llvm::object::ELFFile<Kind>& elf) {
    // libObject yields nothing from a segment that is cut, so it is given a clamped header.
    typename Kind::Phdr clamped{};
    clamped.p_type = llvm::ELF::PT_NOTE;
    clamped.p_offset = static_cast<typename Kind::uint>(segment.fileOffset);
    clamped.p_filesz = static_cast<typename Kind::uint>(present.size());
    clamped.p_align = 4;
    llvm::Error error = llvm::Error::success();
    std::vector<ElfNote> notes;
    for (const auto& note : elf.notes(clamped, error)) {
#if LLVM_VERSION_MAJOR >= 17
      const llvm::ArrayRef<uint8_t> data = note.getDesc(4);
#else
      const llvm::ArrayRef<uint8_t> data = note.getDesc();
#endif
      if (note.getType() == 0 && data.empty()) break;  // Zeroed pages parse as endless notes.
      notes.push_back({note.getName(), note.getType(), {data.data(), data.size()}});
    }
    if (llvm::errorToBool(std::move(error))) whole = false;
    for (const ElfNote& note : notes) visit(note);
  });
  return whole;
}

std::string ElfImage::buildId() const {
  std::string id;
  for (const ElfProgramHeader& segment : programHeaders) {
    if (segment.type != llvm::ELF::PT_NOTE || !id.empty()) continue;
    forEachNote(segment, [&](const ElfNote& note) {
      if (note.name == "GNU" && note.type == llvm::ELF::NT_GNU_BUILD_ID)
        id = llvm::toHex(bytesAsText(clampedSlice(note.data, 0, 64)), /*LowerCase=*/true);
    });
  }
  return id;
}

}  // namespace jddr
