#pragma once

#include <map>

#include "dump/elf_image.h"

namespace jddr {

/// An executable or a library, placed as the process had it.
struct LoadedElf {
  ElfImage image;
  uint64_t bias = 0;  ///< Added to the addresses in the headers.
  AddressRange range;

  /// `header` is the start of the file, which was mapped at `base`.
  static std::optional<LoadedElf> read(Bytes header, Address base);

  /// Empty for a static executable.
  AddressRange dynamicSection() const;
  /// A pointer from the dynamic section, which glibc relocates in place and musl does not.
  Address relocated(uint64_t pointer) const {
    return range.contains(pointer) ? pointer : pointer + bias;
  }
};

/// The entries of a dynamic section, by tag.
std::map<uint64_t, uint64_t> readDynamicEntries(const Target& target, Bytes section);

}  // namespace jddr
