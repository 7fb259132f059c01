#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>

#include "base/text.h"
#include "dump/limits.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

/// The size that the headers promise.
uint64_t promisedCoreBytes(const ElfImage& core) {
  uint64_t end = 0;
  for (const ElfProgramHeader& each : core.programHeaders)
    if (each.fileBytes != 0 && (each.type == llvm::ELF::PT_LOAD || each.type == llvm::ELF::PT_NOTE))
      end = std::max(end, each.fileOffset + std::min(each.fileBytes, UINT64_MAX - each.fileOffset));
  return end;
}

/// The kernel writes the notes before the memory, and gdb after it.
bool notesFollowMemory(const ElfImage& core) {
  const auto& headers = core.programHeaders;
  const auto notes = std::ranges::find(headers, llvm::ELF::PT_NOTE, &ElfProgramHeader::type);
  return notes != headers.end() && std::ranges::any_of(headers, [&](const ElfProgramHeader& each) {
           return each.fileBytes != 0 && each.fileOffset < notes->fileOffset;
         });
}

std::string_view likelyCauseOfCut(const Dump& dump) {
  constexpr uint64_t kGiB = uint64_t{1} << 30;
  if (!dump.damage.complete()) return "that damage; copy the file again";
  if (dump.fileBytes == 2 * kGiB || dump.fileBytes == 32 * kGiB)
    return "systemd-coredump's cap; raise ProcessSizeMax and ExternalSizeMax and dump again";
  if (dump.writer != "gcore" && dump.fileBytes % 512 == 0)
    return "a core size limit or a full disk; set ulimit -c unlimited and dump again";
  return "a full disk or an unfinished copy; copy the file or dump again";
}

/// Their notes have other layouts under the same names.
void refuseOtherSystems(const ElfImage& core, std::string_view path) {
  const uint8_t system = core.file[llvm::ELF::EI_OSABI];
  if (system == llvm::ELF::ELFOSABI_SOLARIS || system == llvm::ELF::ELFOSABI_FREEBSD ||
      system == llvm::ELF::ELFOSABI_NETBSD || system == llvm::ELF::ELFOSABI_OPENBSD)
    throw Unanswerable("{} is a Solaris or BSD core, which is not read; use jhsdb", path);
}

}  // namespace

void readElfCore(const ElfImage& core, Dump& dump) {
  refuseOtherSystems(core, dump.path);
  refuseOverLimit(dump.path, core.programHeaders.size(), kMaxDumpSegments, "segment");
  dump.format = DumpFormat::elf;
  dump.target = core.target;
  dump.operatingSystem = "linux";
  if (notesFollowMemory(core)) dump.writer = "gcore";

  for (const ElfProgramHeader& header : core.programHeaders) {
    if (header.type != llvm::ELF::PT_LOAD) continue;
    Segment& segment = dump.segments.emplace_back(segmentInFile(
        core.file, header.fileOffset, header.fileBytes, header.address, header.memoryBytes));
    segment.readable = (header.flags & llvm::ELF::PF_R) != 0;
    segment.writable = (header.flags & llvm::ELF::PF_W) != 0;
    segment.executable = (header.flags & llvm::ELF::PF_X) != 0;
  }
  if (makeSegmentsDisjoint(dump.segments))
    dump.damage.add("the core's segments overlap, so its headers are damaged");
  if (core.programHeadersCut || dump.segments.empty())
    throw Unanswerable(
        "{} is a core with no memory: it is cut short or damaged in its headers; dump again",
        dump.path);

  const uint64_t promised = promisedCoreBytes(core);
  dump.truncated = promised > dump.fileBytes;
  if (dump.truncated)
    dump.damage.add(fmt::format(
        "the core is truncated: the last {} of {} are missing, likely from {}",
        humanBytes(promised - dump.fileBytes), humanBytes(promised), likelyCauseOfCut(dump)));
  readCoreNotes(core, dump);
}

}  // namespace jddr
