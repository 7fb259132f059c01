#include "support/elf_writer.h"

namespace jddr::test {
namespace {

enum ElfSegmentType : uint32_t { kElfLoad = 1, kElfDynamic = 2, kElfNote = 4 };

uint16_t elfMachineOf(Architecture architecture) {
  const std::map<Architecture, uint16_t> machines{{Architecture::x86, 3},
                                                  {Architecture::x86_64, 62},
                                                  {Architecture::aarch64, 183},
                                                  {Architecture::ppc64, 21},
                                                  {Architecture::s390x, 22}};
  return machines.at(architecture);
}

uint64_t elfHeadersBytes(const Target& target, uint64_t programHeaders) {
  return target.pointerSize == 8 ? 64 + 56 * programHeaders : 52 + 32 * programHeaders;
}

ByteWriter startElfFile(const Target& target, uint16_t type, uint64_t programHeaders,
                        uint64_t sectionOffset = 0) {
  const bool wide = target.pointerSize == 8;
  ByteWriter out(target);
  out.text("\177ELF")
      .number(wide ? 2 : 1, 1)
      .number(target.byteOrder == std::endian::little ? 1 : 2, 1);
  out.number(1, 1).padTo(16).u16(type).u16(elfMachineOf(target.architecture)).u32(1);
  out.word(0)
      .word(wide ? 64 : 52)
      .word(sectionOffset)
      .u32(0)
      .u16(wide ? 64 : 52)
      .u16(wide ? 56 : 32);
  out.u16(std::min<uint64_t>(programHeaders, 0xffff))
      .u16(wide ? 64 : 40)
      .u16(sectionOffset != 0 ? 1 : 0)
      .u16(0);
  return out;
}

void writeProgramHeader(ByteWriter& out, const Target& target, uint32_t type, uint32_t flags,
                        uint64_t offset, AddressRange range, uint64_t fileBytes) {
  out.u32(type);
  if (target.pointerSize == 8) out.u32(flags);
  out.word(offset).word(range.start).word(0).word(fileBytes).word(range.size());
  if (target.pointerSize == 4) out.u32(flags);
  out.word(4);
}

std::string elfNoteOf(const Target& target, std::string_view name, uint32_t type,
                      std::string_view data) {
  return ByteWriter(target)
      .u32(name.size() + 1)
      .u32(data.size())
      .u32(type)
      .cString(name)
      .align(4)
      .text(data)
      .align(4)
      .data;
}

/// One bucket holds every symbol.
std::string hashTableOf(const LibrarySpec& library) {
  ByteWriter out(library.target);
  if (!library.gnuHash) {
    const unsigned entry =
        library.target.architecture == Architecture::s390x ? library.target.pointerSize : 4;
    return out.number(1, entry).number(library.exports.size() + 1, entry).data;
  }
  out.u32(1).u32(1).u32(1).u32(0).word(UINT64_MAX).u32(library.exports.empty() ? 0 : 1);
  for (const auto& [name, offset] : library.exports) {
    uint32_t hash = 5381;
    for (const char each : name) hash = hash * 33 + static_cast<uint8_t>(each);
    out.u32(name == library.exports.rbegin()->first ? hash | 1 : hash & ~1U);
  }
  return out.data;
}

}  // namespace

ElfCoreWriter& ElfCoreWriter::segment(Address start, std::string saved, uint64_t size,
                                      uint32_t permissions) {
  size = std::max<uint64_t>(size, saved.size());
  loads_.push_back({start, std::move(saved), size, permissions});
  return *this;
}

ElfCoreWriter& ElfCoreWriter::note(uint32_t type, std::string_view data) {
  notes_ += elfNoteOf(target_, "CORE", type, data);
  return *this;
}

ElfCoreWriter& ElfCoreWriter::thread(uint32_t id, int signal) {
  ByteWriter out(target_);
  out.zeros(12)
      .u16(static_cast<uint64_t>(signal))
      .align(4)
      .word(0)
      .word(0)
      .u32(id)
      .zeros(12)
      .zeros(size_t{8} * target_.pointerSize);
  for (unsigned i = 0; i < 48; ++i) out.word(0x100 + i);
  return note(1, out.data);
}

ElfCoreWriter& ElfCoreWriter::signalInfo(int signal, int code, Address address) {
  ByteWriter out(target_);
  out.u32(static_cast<uint32_t>(signal))
      .u32(0)
      .u32(static_cast<uint32_t>(code))
      .align(target_.pointerSize);
  return note(0x53494749, out.word(address).padTo(128).data);
}

ElfCoreWriter& ElfCoreWriter::process(uint32_t id, std::string_view arguments) {
  ByteWriter out(target_);
  out.zeros(target_.pointerSize == 8 ? 24 : 12).u32(id).zeros(12).zeros(16);
  return note(3, out.text(arguments).zeros(80 - arguments.size()).data);
}

ElfCoreWriter& ElfCoreWriter::programHeadersAt(Address address) {
  return note(6, ByteWriter(target_).word(6).word(4096).word(3).word(address).word(0).word(0).data);
}

ElfCoreWriter& ElfCoreWriter::files(const std::vector<FileMapping>& mappings) {
  ByteWriter out(target_);
  out.word(mappings.size()).word(4096);
  for (const FileMapping& each : mappings)
    out.word(each.range.start).word(each.range.end).word(each.fileOffset / 4096);
  for (const FileMapping& each : mappings) out.cString(each.path);
  return note(0x46494c45, out.data);
}

std::string ElfCoreWriter::write(bool notesLast) const {
  const uint64_t count = loads_.size() + 1;
  const uint64_t headersEnd = elfHeadersBytes(target_, count);
  std::string memory;
  for (const Load& each : loads_) memory += each.saved;
  const bool countInSection = count >= 0xffff;

  ByteWriter out = startElfFile(target_, 4, count,
                                countInSection ? headersEnd + memory.size() + notes_.size() : 0);
  writeProgramHeader(out, target_, kElfNote, 0, headersEnd + (notesLast ? memory.size() : 0), {},
                     notes_.size());
  uint64_t offset = headersEnd + (notesLast ? 0 : notes_.size());
  for (const Load& each : loads_) {
    writeProgramHeader(out, target_, kElfLoad, each.permissions, offset,
                       {each.start, each.start + each.size}, each.saved.size());
    offset += each.saved.size();
  }
  out.text(notesLast ? memory + notes_ : notes_ + memory);
  if (countInSection)
    out.u32(0).u32(0).word(0).word(0).word(0).word(0).u32(0).u32(count).word(0).word(0);
  return out.data;
}

std::string LibrarySpec::write(Address relocation) const {
  constexpr uint64_t kNote = 0x200;
  constexpr uint64_t kHash = 0x1000;
  constexpr uint64_t kSymbols = 0x1200;
  constexpr uint64_t kStrings = 0x1600;
  const std::string note = buildId.empty() ? "" : elfNoteOf(target, "GNU", 3, buildId);
  ByteWriter out = startElfFile(target, 3, 4);
  writeProgramHeader(out, target, kElfLoad, 5, 0, {0, kDynamicOffset}, kDynamicOffset);
  writeProgramHeader(out, target, kElfLoad, 6, kDynamicOffset, {kDynamicOffset, 3 * kPageBytes},
                     kPageBytes);
  writeProgramHeader(out, target, kElfDynamic, 6, kDynamicOffset,
                     {kDynamicOffset, kDynamicOffset + 0x100}, 0x100);
  writeProgramHeader(out, target, kElfNote, 4, kNote, {kNote, kNote + note.size()}, note.size());
  out.padTo(kNote).text(note).padTo(kHash).text(hashTableOf(*this));

  const bool wide = target.pointerSize == 8;
  ByteWriter strings;
  strings.cString("").cString(name);
  out.padTo(kSymbols).zeros(wide ? 24 : 16);
  for (const auto& [symbol, offset] : exports) {
    const unsigned section = offset == 0 ? 0 : 1;
    out.u32(strings.data.size());
    if (wide)
      out.u16(0).u16(section).u64(offset).u64(0);
    else
      out.u32(offset).u32(0).u16(0).u16(section);
    strings.cString(symbol);
  }
  out.padTo(kStrings)
      .text(strings.data)
      .padTo(kConstantsOffset)
      .text(constants)
      .padTo(kDynamicOffset);
  out.word(14)
      .word(1)
      .word(gnuHash ? 0x6ffffef5 : 4)
      .word(relocation + kHash)
      .word(6)
      .word(relocation + kSymbols);
  out.word(5)
      .word(relocation + kStrings)
      .word(10)
      .word(strings.data.size())
      .word(21)
      .word(debugRecord);
  return out.padTo(3 * kPageBytes).data;
}

}  // namespace jddr::test
