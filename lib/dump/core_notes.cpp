#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/ELF.h>

#include "base/text.h"
#include "dump/faults.h"
#include "dump/limits.h"
#include "dump/mapped_file.h"
#include "dump/read_dump.h"
#include "dump/registers.h"

namespace jddr {
namespace {

/// Decodes the structures of Linux's elfcore.h.
class CoreNoteReader {
 public:
  explicit CoreNoteReader(Dump& dump) : dump_(dump), wordBytes_(dump.target.pointerSize) {}

  void read(const ElfNote& note) {
    if (note.name == "GDB") dump_.writer = "gcore";
    if (note.name != "CORE") return;
    data_ = note.data;
    switch (note.type) {
      case llvm::ELF::NT_PRSTATUS: return readThread();
      case llvm::ELF::NT_PRPSINFO: return readProcess();
      case llvm::ELF::NT_SIGINFO: return readSignal();
      case llvm::ELF::NT_AUXV: return readAuxiliaryVector();
      case llvm::ELF::NT_FILE: return readFileMappings();
      default: return;
    }
  }

 private:
  bool wide() const { return wordBytes_ == 8; }
  /// Zero past the end of the note.
  uint64_t field(uint64_t offset, unsigned bytes) const {
    if (clampedSlice(data_, offset, bytes).size() < bytes) return 0;
    return loadUnsigned(&data_[offset], bytes, dump_.target.byteOrder);
  }
  uint64_t word(uint64_t index) const { return field(index * wordBytes_, wordBytes_); }

  void setFault(Fault fault) {
    fault.threadId = dump_.threads.front().id;
    fault.registers = dump_.threads.front().registers;
    dump_.fault = std::move(fault);
  }

  void readThread() {
    refuseOverLimit(dump_.path, dump_.threads.size() + 1, kMaxDumpThreads, "thread");
    dump_.threads.push_back({field(wide() ? 32 : 24, 4),
                             readElfRegisters(dump_.target, clampedSlice(data_, wide() ? 112 : 72)),
                             field(16 + wordBytes_, wordBytes_)});
    const auto signal = static_cast<int>(field(12, 2));
    if (dump_.threads.size() == 1 && isLinuxFault(signal)) setFault(linuxFault(signal, {}, {}));
  }

  // The first thread is the one that took the signal.
  void readSignal() {
    if (dump_.writer.empty()) dump_.writer = "kernel";  // An emulator writes no such note.
    if (dump_.threads.size() != 1) return;
    if (auto fault = readSignalInfo(dump_.target, data_)) setFault(std::move(*fault));
  }

  // The user and group ids differ in width between CPUs, so this counts from the end.
  void readProcess() {
    constexpr size_t kArgumentsBytes = 80;
    constexpr size_t kFromProcessId = 16 + 16 + kArgumentsBytes;
    if (data_.size() < kFromProcessId) return;
    dump_.processId = field(data_.size() - kFromProcessId, 4);
    dump_.commandLine = llvm::StringRef(textBeforeNul(data_.last(kArgumentsBytes))).rtrim().str();
  }

  void readAuxiliaryVector() {
    constexpr uint64_t kProgramHeaders = 3;  // AT_PHDR
    constexpr uint64_t kVdso = 33;           // AT_SYSINFO_EHDR
    for (uint64_t i = 0; word(i) != 0; i += 2) {
      if (word(i) == kProgramHeaders) dump_.programHeaders = word(i + 1);
      if (word(i) != kVdso) continue;
      if (const Segment* segment = findByAddress(dump_.segments, word(i + 1)))
        dump_.modules = {{{word(i + 1), segment->range.end}, "[vdso]"}};
    }
  }

  void readFileMappings() {
    const uint64_t count = word(0);
    const uint64_t pageBytes = word(1);
    if (count > data_.size() / wordBytes_ / 3 || count > kMaxDumpSegments) {
      dump_.damage.warn("the list of mapped files (NT_FILE) is damaged and was not used");
      return;
    }
    dump_.fileMappings.clear();
    Bytes paths = clampedSlice(data_, (2 + 3 * count) * wordBytes_);
    for (uint64_t i = 2; i < 2 + 3 * count; i += 3) {
      const std::string_view path = textBeforeNul(paths);
      paths = clampedSlice(paths, path.size() + 1);
      const AddressRange range{word(i), word(i + 1)};
      if (range.empty() || path.empty()) continue;
      dump_.fileMappings.push_back(
          {range, word(i + 2) * pageBytes, std::string(path.substr(0, kMaxDumpPathBytes))});
    }
    std::ranges::stable_sort(dump_.fileMappings, {}, &FileMapping::range);
  }

  Dump& dump_;
  unsigned wordBytes_;
  Bytes data_;
};

}  // namespace

void readCoreNotes(const ElfImage& core, Dump& dump) {
  CoreNoteReader reader(dump);
  bool whole = true;
  uint64_t unreadBytes = core.file.size();  // Bounds the work where segments overlap.
  for (const ElfProgramHeader& segment : core.programHeaders) {
    if (segment.type != llvm::ELF::PT_NOTE) continue;
    const uint64_t bytes = clampedSlice(core.file, segment.fileOffset, segment.fileBytes).size();
    if (bytes > unreadBytes) break;
    unreadBytes -= bytes;
    whole &= core.forEachNote(segment, [&](const ElfNote& note) { reader.read(note); });
  }
  if (dump.threads.empty())
    dump.damage.add("the core's notes are lost, and with them the signal and all registers");
  else if (!whole)
    dump.damage.add(fmt::format("the core's notes are cut short or damaged after {}",
                                countOf(dump.threads.size(), "thread")));
}

}  // namespace jddr
