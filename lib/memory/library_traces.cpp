#include "memory/library_traces.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include <cstring>
#include <set>

namespace jddr {
namespace {

constexpr uint64_t kPageBytes = 4096;

/// Each segment must start and end with a mapping, at its own place in the file.
bool fitsFileTable(const Dump& dump, const Module& module, const LoadedElf& elf) {
  Address end = 0;
  for (const ElfProgramHeader& each : elf.image.programHeaders) {
    if (each.type != llvm::ELF::PT_LOAD || each.fileBytes == 0) continue;
    const Address start = elf.bias + each.address;
    const FileMapping* first = findByAddress(dump.fileMappings, start);
    const FileMapping* last = findByAddress(dump.fileMappings, start + each.fileBytes - 1);
    const Segment* segment = findByAddress(dump.segments, start);
    if (first == nullptr || last == nullptr || !first->path.starts_with(module.path) ||
        !last->path.starts_with(module.path) ||
        first->fileOffset + (start - first->range.start) != each.fileOffset ||
        (segment != nullptr && segment->executable != ((each.flags & llvm::ELF::PF_X) != 0)))
      return false;
    end = last->range.end;
    if ((each.flags & (llvm::ELF::PF_X | llvm::ELF::PF_W)) != 0 &&
        end != alignUp(start + each.fileBytes, kPageBytes))
      return false;
  }
  const FileMapping* next = findByAddress(dump.fileMappings, end);
  return next == nullptr || next->fileOffset == 0 || !next->path.starts_with(module.path);
}

/// How many bytes both have. Nothing if any differ.
std::optional<uint64_t> compareSavedPages(const SavedMemory& memory,
                                          const std::vector<MemoryRun>& runs) {
  uint64_t compared = 0;
  for (const MemoryRun& run : runs) {
    for (Address at = run.range.start; at < run.range.end; at = memory.nextStart(at)) {
      const size_t bytes = std::min<uint64_t>(memory.bytesFrom(at).size(), run.range.end - at);
      if (bytes != 0 && std::memcmp(memory.bytesFrom(at).data(), run.from(at).data(), bytes) != 0)
        return std::nullopt;
      compared += bytes;
    }
  }
  return compared;
}

/// x86-64's direct call, its calls through a register or memory, and its system call.
bool endsInCall(Bytes code) {
  const auto back = [&](size_t count) { return code[code.size() - count]; };
  const auto isIndirect = [&](size_t length, unsigned mode) {
    return back(length) == 0xff && (back(length - 1) & 0xf8) == (mode << 6 | 0x10);
  };
  return back(5) == 0xe8 || isIndirect(2, 3) || isIndirect(2, 0) || isIndirect(3, 1) ||
         isIndirect(4, 1) || isIndirect(6, 2) || (back(6) == 0xff && back(5) == 0x15) ||
         (back(2) == 0x0f && back(1) == 0x05);
}

/// The different addresses of the library's code that threads are at, or have on their stacks.
std::set<Address> codeInUse(const Dump& dump, const SavedMemory& memory, AddressRange module) {
  constexpr uint64_t kStackBytes = 4096;
  constexpr size_t kEnough = 200;
  std::set<Address> found;
  const auto add = [&](Address address) {
    const Segment* segment =
        module.contains(address) ? findByAddress(dump.segments, address) : nullptr;
    if (segment != nullptr && segment->executable) found.insert(address);
  };
  for (const NativeThread& thread : dump.threads) {
    if (!thread.registers || found.size() > kEnough) continue;
    add(thread.registers->pc);
    for (uint64_t offset = 0; offset < kStackBytes; offset += dump.target.pointerSize)
      add(memory.word(thread.registers->sp + offset).value_or(0));
  }
  return found;
}

}  // namespace

LibraryMatch matchByTraces(const Dump& dump, const SavedMemory& memory, const Module& module,
                           const LoadedElf& elf, const std::vector<MemoryRun>& readOnlyRuns) {
  constexpr uint64_t kCallBytes = 6, kLeastAddresses = 6;
  if (elf.image.target != dump.target || !fitsFileTable(dump, module, elf))
    return {"its layout differs from the dump's"};
  const std::optional<uint64_t> compared = compareSavedPages(memory, readOnlyRuns);
  if (!compared) return {"its bytes differ from those that the dump has of it"};
  uint64_t addresses = 0, calls = 0;
  if (dump.target.architecture == Architecture::x86_64) {
    for (const Address address : codeInUse(dump, memory, elf.range)) {
      const MemoryRun* run = findByAddress(readOnlyRuns, address - kCallBytes);
      if (run == nullptr || !run->range.contains(address)) continue;
      ++addresses;
      calls += endsInCall(run->from(address - kCallBytes).first(kCallBytes)) ? 1U : 0U;
    }
  }
  // A stack also holds pointers to functions. In another build, few addresses follow a call.
  if (addresses >= kLeastAddresses && calls * 3 < addresses)
    return {
        fmt::format("only {} of the threads' {} addresses in it follow a call", calls, addresses)};
  if (*compared > kPageBytes || calls >= kLeastAddresses)
    return {.doubt =
                "libraries whose build-ids are lost almost surely match the files at hand, by "
                "their sizes and by their pages or return addresses"};
  return {.doubt =
              "libraries whose build-ids are lost likely match the files at hand, by their sizes "
              "alone"};
}

}  // namespace jddr
