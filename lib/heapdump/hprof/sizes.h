#pragma once

#include "heapdump/hprof/class_entries.h"
#include "heapdump/hprof/survey.h"

namespace jddr::hprof {

constexpr std::string_view kStackChunkClass = "jdk.internal.vm.StackChunk";

/// What objects took in the VM, which HPROF does not record.
struct Sizes {
  uint64_t ofArray(uint8_t elementCode, uint64_t length) const {
    const uint64_t data = length * bytesOfCode(elementCode, layout.references.bytes);
    return std::max<uint64_t>(alignUp(arrayBases[elementCode] + data, layout.alignment),
                              leastArrayBytes);
  }

  VmLayout layout;
  std::array<uint32_t, 12> arrayBases{};  ///< By the code of the elements' type.
  uint32_t leastArrayBytes = 0;
  // For each ClassEntry.
  std::vector<uint32_t> instanceBytes;
  std::vector<uint32_t> mirrorBytes;  ///< 0 for a class that had no java.lang.Class object.
  unsigned wordBytes = 8;
};

/// Takes them from an export's notes, or works them out as the VM would have laid the objects out.
/// `chosen` is what --layout said; a bad one throws UsageError.
Sizes workOutSizes(const Outline& outline, const Survey& survey,
                   const std::vector<ClassEntry>& classes, std::string_view chosen,
                   Diagnostics& diagnostics);

}  // namespace jddr::hprof
