#include <llvm/BinaryFormat/ELF.h>

#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

struct LookAlike {
  size_t offset;  ///< npos: anywhere near the start.
  std::string_view mark;
  std::string_view description;
};

constexpr size_t kAnyOffset = std::string_view::npos;
constexpr std::string_view kMachO =
    "a Mach-O file; macOS cores are not read, so use lldb, jhsdb or jdmpview";
constexpr std::string_view kAixCore = "an AIX core, which is not read; use jdmpview";
constexpr std::string_view kZosDump = "a z/OS dump, which is not read; use jdmpview";

constexpr LookAlike kLookAlikes[] = {
    {0, "JAVA PROFILE 1.0.1,", "a text profile of the old HPROF agent; run that with format=b"},
    {0, {"FLR\0", 4}, "a Flight Recorder file, not a dump; open it with jfr or Mission Control"},
    {0, "\xCF\xFA\xED\xFE", kMachO},
    {0, "\xCE\xFA\xED\xFE", kMachO},
    {4, "\x0F\xEE\xDD\xB1", kAixCore},
    {4, "\x0F\xEE\xDD\xB2", kAixCore},
    {0, "\xC4\xD9\xF1\x40", kZosDump},
    {0, "\xC4\xD9\xF2\x40", kZosDump},
    {0, "7z\xBC\xAF", "a 7-Zip archive; unpack it first"},
    {0, "Rar!", "a RAR archive; unpack it first"},
    {0, "PAGEDU", "a Windows kernel dump, not a process's; use WinDbg"},
    {0, "MZ", "a Windows executable or library, not a dump; give the .mdmp or .dmp file"},
    {0, "\177ELF", "an ELF file that is cut short or damaged in its header; copy it or dump again"},
    {0, "ProblemType:", "an apport report; run apport-unpack on it and give the CoreDump file"},
    {kAnyOffset, "Full thread dump", "a thread dump, not a core dump; read it in a text editor"},
};

}  // namespace

std::optional<DumpFormat> formatOfHeapDump(Bytes start) {
  const std::string_view text = bytesAsText(start);
  if (text.starts_with("JAVA PROFILE 1.0") && !text.starts_with("JAVA PROFILE 1.0.1,"))
    return DumpFormat::hprof;
  if (text.starts_with(std::string_view("\0\x12portable heap dump", 20))) return DumpFormat::phd;
  return std::nullopt;
}

std::optional<DumpFormat> formatOfLog(Bytes start) {
  const std::string_view text = bytesAsText(clampedSlice(start, 0, kFileKindBytes));
  const auto isAmongText = [&](std::string_view mark) { return text.find(mark) < text.find('\0'); };
  if (isAmongText("0SECTION ") && isAmongText("1TI")) return DumpFormat::javacore;
  if (isAmongText("A fatal error has been detected by the") ||
      isAmongText("There is insufficient memory for the Java"))
    return DumpFormat::hsErr;
  return std::nullopt;
}

FileKind kindOfFile(Bytes start) {
  if (isMinidump(start)) return FileKind::dump;
  if (formatOfHeapDump(start)) return FileKind::heapDump;
  const std::optional<ElfImage> elf = ElfImage::read(clampedSlice(start, 0, kFileKindBytes));
  if (!elf) return formatOfLog(start) ? FileKind::log : FileKind::other;
  return elf->type == llvm::ELF::ET_CORE ? FileKind::dump : FileKind::library;
}

std::string describeOtherFile(Bytes start) {
  const std::string_view text = bytesAsText(clampedSlice(start, 0, kFileKindBytes));
  if (text.empty()) return "empty; a core size limit of 0 or a full disk leaves such a file";
  if (kindOfFile(start) == FileKind::library)
    return "an executable or a library, not a dump; give the core file";
  for (const auto& [offset, mark, description] : kLookAlikes) {
    const bool found = offset == kAnyOffset
                           ? text.find(mark) != std::string_view::npos
                           : text.substr(std::min(offset, text.size())).starts_with(mark);
    if (found) return std::string(description);
  }
  const bool isText = std::ranges::none_of(text, [](uint8_t each) { return each < '\t'; });
  return isText ? "a text file, not an ELF core or a minidump" : "not an ELF core or a minidump";
}

}  // namespace jddr
