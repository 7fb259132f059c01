#include <llvm/BinaryFormat/ELF.h>

#include "dump/limits.h"
#include "memory/module_list.h"

namespace jddr {
namespace {

/// Each entry must point back at the one before, which ends any cycle and rejects a false start.
std::vector<LinkMapEntry> walkLinkMap(const SavedMemory& memory, uint64_t wordBytes,
                                      Address entry) {
  enum Member { kBias, kName, kDynamic, kNext, kPrevious };
  std::vector<LinkMapEntry> entries;
  const auto member = [&](Member index) { return memory.word(entry + index * wordBytes); };
  for (Address previous = 0;
       entry != 0 && member(kPrevious) == previous && entries.size() < kMaxDumpModules;) {
    const Bytes name =
        clampedSlice(memory.bytesFrom(member(kName).value_or(0)), 0, kMaxDumpPathBytes);
    entries.push_back({member(kBias).value_or(0), member(kDynamic).value_or(0),
                       std::string(textBeforeNul(name))});
    previous = entry;
    entry = member(kNext).value_or(0);
  }
  return entries;
}

}  // namespace

std::vector<LinkMapEntry> readLinkMap(const Target& target, const SavedMemory& memory,
                                      AddressRange executableData) {
  constexpr uint64_t kMaxSearchedBytes = 4 << 20;
  constexpr uint64_t kMaxDynamicBytes = 4096;
  const uint64_t word = target.pointerSize;
  uint64_t searched = 0;
  for (Address at = alignUp(executableData.start, word);
       at < executableData.end && searched < kMaxSearchedBytes; searched += word) {
    const std::optional<uint64_t> tag = memory.word(at);
    if (tag == llvm::ELF::DT_DEBUG) {
      const Address first = memory.word(memory.word(at + word).value_or(0) + word).value_or(0);
      // The first entry is the executable, so its dynamic section is the one that holds this tag.
      if (at - memory.word(first + 2 * word).value_or(0) < kMaxDynamicBytes)
        return walkLinkMap(memory, word, first);
    }
    at = tag ? at + word : memory.nextStart(at);
  }
  return {};
}

}  // namespace jddr
