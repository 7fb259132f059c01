#pragma once

#include "dump/dump.h"
#include "dump/elf_image.h"

namespace jddr {

/// Fills in the threads, the signal, the mapped files and the process from a core's notes.
void readCoreNotes(const ElfImage& core, Dump& dump);

}  // namespace jddr
