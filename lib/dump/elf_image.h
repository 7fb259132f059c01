#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/target.h"

namespace jddr {

struct ElfProgramHeader {
  uint32_t type = 0;
  uint32_t flags = 0;
  uint64_t fileOffset = 0;
  Address address = 0;
  uint64_t fileBytes = 0;
  uint64_t memoryBytes = 0;
};

struct ElfNote {
  std::string_view name;
  uint32_t type = 0;
  Bytes data;
};

/// The headers of an ELF file of any width and byte order: a core, or a library's first page.
struct ElfImage {
  Bytes file;
  Target target;
  uint16_t type = 0;
  std::vector<ElfProgramHeader> programHeaders;
  bool programHeadersCut = false;

  /// Nothing if `file` has no whole ELF header. Keeps the program headers that are there.
  static std::optional<ElfImage> read(Bytes file);

  /// Visits the notes of a PT_NOTE segment. False if they are cut short or damaged.
  bool forEachNote(const ElfProgramHeader& segment,
                   const std::function<void(const ElfNote&)>& visit) const;
  /// Lower-case hexadecimal; empty if `file` does not reach a build-id note.
  std::string buildId() const;
};

}  // namespace jddr
