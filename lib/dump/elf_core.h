#pragma once

#include "dump/dump.h"
#include "dump/elf_image.h"

namespace jddr {

/// Fills in `dump` from an ELF file of type ET_CORE.
void readElfCore(const ElfImage& core, Dump& dump);

}  // namespace jddr
