#include "dump/dump.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include "dump/elf_core.h"
#include "dump/mapped_file.h"

namespace jddr {

Dump openDump(const std::string& path, Work& /*work*/) {
  const auto file = std::make_shared<const MappedFile>(path);
  Dump dump{.path = path, .fileBytes = file->bytes().size(), .storage = file};
  const std::optional<ElfImage> elf = ElfImage::read(file->bytes());
  if (!elf || elf->type != llvm::ELF::ET_CORE)
    throw Unanswerable(fmt::format("{} is not a core dump", path));
  readElfCore(*elf, dump);
  return dump;
}

}  // namespace jddr
