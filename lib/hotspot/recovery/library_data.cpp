#include "hotspot/recovery/library_data.h"

#include <cstring>
#include <utility>

#include "dump/mapped_file.h"
#include "memory/loaded_elf.h"

namespace jddr::hotspot::recovery {
namespace {

// From the ELF specification and its x86-64 supplement.
constexpr uint32_t kLoadSegment = 1, kWritable = 2;
constexpr uint64_t kNamesTag = 5, kSymbolsTag = 6, kHashTag = 0x6ffffef5, kRelocationsTag = 7,
                   kRelocationBytesTag = 8, kInitializersTag = 25, kInitializerBytesTag = 27,
                   kPackedBytesTag = 35, kPackedTag = 36;
constexpr uint32_t kAbsolute = 1, kGlobalData = 6, kRelative = 8;
constexpr uint64_t kEntryBytes = 24;  // Of a relocation, and of a symbol.

constexpr std::string_view kTables[] = {"Struct", "Type", "IntConstant", "LongConstant"};
constexpr std::string_view kTableMembers[] = {
    "TypeName",  "FieldName",     "TypeString", "IsStatic", "Offset", "Address", "SuperclassName",
    "IsOopType", "IsIntegerType", "IsUnsigned", "Size",     "Name",   "Value"};

uint64_t signedAt(Bytes code, size_t offset) {
  return static_cast<uint64_t>(int64_t{load<int32_t>(&code[offset], std::endian::little)});
}

}  // namespace

LibraryData::LibraryData(const AddressSpace& memory, const Module& module, bool isOverwritten)
    : memory_(memory), module_(module) {
  constexpr uint64_t kMaxDataBytes = 64 << 20;
  const std::optional<std::string> path = memory.matchingFile(module);
  if (!path)
    throw Unanswerable(
        "they can be rebuilt with the help of {}; get that very file and give its folder to "
        "--sysroot",
        module.path);
  if (memory.target().architecture != Architecture::x86_64)
    throw Unanswerable("they can be rebuilt only for x86-64");
  const MappedFile file(*path);
  const std::optional<LoadedElf> elf = LoadedElf::read(file.bytes(), module.range.start);
  if (!elf) throw Unanswerable("{} has changed", *path);
  bias_ = elf->bias;
  dynamic_ = elf->dynamicSection();
  bytes_ = std::make_shared<std::vector<uint8_t>>();
  for (const ElfProgramHeader& each : elf->image.programHeaders) {
    const Address start = bias_ + each.address;
    if (each.type != kLoadSegment) continue;
    if ((each.flags & kWritable) == 0) {
      readOnly_.push_back({start, start + each.fileBytes});
      continue;
    }
    const AddressRange longer{range_.empty() ? start : range_.start, start + each.memoryBytes};
    if (start < range_.end || longer.size() > kMaxDataBytes || each.memoryBytes > longer.size())
      throw Unanswerable("{} is laid out in an unknown way", *path);
    range_ = longer;
    bytes_->resize(range_.size());
    std::ranges::copy(
        clampedSlice(file.bytes(), each.fileOffset, std::min(each.fileBytes, each.memoryBytes)),
        bytes_->data() + (start - range_.start));
  }
  if (dynamic_.empty() || !range_.contains(dynamic_))
    throw Unanswerable("{} is no shared library", *path);
  if (isOverwritten) memory.discard(range_);
  // patchelf moves the tables of symbols to a writable segment of their own.
  auto tags =
      readDynamicEntries(memory_.target(), Bytes(*bytes_).subspan(dynamic_.start - range_.start));
  for (const ElfProgramHeader& each : elf->image.programHeaders)
    for (const uint64_t tag : {kNamesTag, kSymbolsTag, kHashTag})
      if (each.type == kLoadSegment && tags[tag] - each.address < each.fileBytes)
        restore({bias_ + each.address, bias_ + each.address + each.fileBytes});
  relocate();
  applyConstantStores();
}

uint64_t LibraryData::word(Address address) const {
  if (address < range_.start || address > range_.end - 8) return 0;
  return load<uint64_t>(&(*bytes_)[address - range_.start], std::endian::little);
}

void LibraryData::store(Address address, uint64_t value) {
  if (address < range_.start || address > range_.end - 8) return;
  for (unsigned index = 0; index < 8; ++index)
    (*bytes_)[address - range_.start + index] = static_cast<uint8_t>(value >> 8 * index);
}

// Symbols of other libraries stay 0. No table of the VM's holds one.
void LibraryData::relocate() {
  auto tags =
      readDynamicEntries(memory_.target(), Bytes(*bytes_).subspan(dynamic_.start - range_.start));
  const Bytes table = memory_.bytes(bias_ + tags[kRelocationsTag], tags[kRelocationBytesTag]);
  for (size_t at = 0; at + kEntryBytes <= table.size(); at += kEntryBytes) {
    const auto field = [&](size_t index) {
      return load<uint64_t>(&table[at + 8 * index], std::endian::little);
    };
    const auto type = static_cast<uint32_t>(field(1));
    const Address symbol = bias_ + tags[kSymbolsTag] + (field(1) >> 32) * kEntryBytes;
    if (type == kRelative) store(bias_ + field(0), bias_ + field(2));
    if ((type == kAbsolute || type == kGlobalData) && memory_.read<uint16_t>(symbol + 6) != 0)
      store(bias_ + field(0), bias_ + memory_.readWord(symbol + 8) + field(2));
  }
  // An even entry is a place, and an odd one has a bit for each of the 63 words that come next.
  Address next = 0;
  for (uint64_t at = 0; at < tags[kPackedBytesTag]; at += 8) {
    const uint64_t entry = memory_.readWord(bias_ + tags[kPackedTag] + at);
    const bool isPlace = entry % 2 == 0;
    if (isPlace) next = bias_ + entry;
    for (uint64_t bits = isPlace ? 1 : entry >> 1, place = next; bits != 0; bits >>= 1, place += 8)
      if (bits % 2 != 0) store(place, word(place) + bias_);
    next += isPlace ? 8 : 63 * 8;
  }
}

// HotSpot's offset_of() is no constant expression, so the compiler leaves the fields' offsets to
// the library's initializers, as runs of `movq $constant, place`. Nothing is run: those stores are
// read off the code, from each initializer to the next.
void LibraryData::applyConstantStores() {
  constexpr uint64_t kMaxInitializerBytes = 32 << 10, kLongestStore = 17;
  auto tags =
      readDynamicEntries(memory_.target(), Bytes(*bytes_).subspan(dynamic_.start - range_.start));
  std::vector<Address> starts;
  for (uint64_t at = 0; at < std::min(tags[kInitializerBytesTag], range_.size()); at += 8)
    starts.push_back(word(bias_ + tags[kInitializersTag] + at));
  std::ranges::sort(starts);
  for (size_t index = 0; index < starts.size(); ++index) {
    const uint64_t toNext =
        index + 1 < starts.size() ? starts[index + 1] - starts[index] : UINT32_MAX;
    const Bytes code = clampedSlice(memory_.bytesFrom(starts[index]), 0,
                                    std::min(toNext, kMaxInitializerBytes) + kLongestStore);
    const std::string_view text = bytesAsText(code);
    Address loaded = 0;  // What rax last took from the table of addresses.
    for (size_t at = 0; at + kLongestStore < text.size(); ++at) {
      const Address here = starts[index] + at;
      const std::string_view start = text.substr(at, 3);
      if (start == "\x48\xc7\x05")
        store(here + 11 + signedAt(code, at + 3), signedAt(code, at + 7));
      if (start == "\x48\x8b\x05") loaded = word(here + 7 + signedAt(code, at + 3));
      if (start == std::string_view("\x48\xc7\0", 3))
        store(std::exchange(loaded, 0), signedAt(code, at + 3));
    }
  }
}

void LibraryData::restore(AddressRange part) const {
  for (const Gap& gap : memory_.gapsIn(part.intersection(range_)))
    memory_.supply(gap.range.start,
                   Bytes(*bytes_).subspan(gap.range.start - range_.start, gap.range.size()),
                   bytes_);
}

Address LibraryData::exported(std::string_view name) const {
  return findExport(memory_, module_, name).value_or(0);
}

void LibraryData::restoreStructureTables() const {
  restore(dynamic_);
  const auto restored = [&](const std::string& name) {
    const Address variable = exported("gHotSpotVM" + name);
    restore({variable, variable + 8});
    return word(variable);
  };
  for (const std::string_view table : kTables) {
    for (const std::string_view member : kTableMembers)
      restored(fmt::format("{}Entry{}Offset", table, member));
    const uint64_t stride = restored(fmt::format("{}EntryArrayStride", table));
    const Address first = restored(fmt::format("{}s", table));
    if (stride == 0 || stride > range_.size())
      throw Unanswerable("this build of {} fills in its description of itself in an unknown way",
                         module_.name());
    Address last = first;
    while (word(last) != 0) last += stride;  // Each entry starts with a name.
    restore({first, last + stride});
  }
}

Address LibraryData::findConstant(std::string_view text) const {
  for (auto part = readOnly_.rbegin(); part != readOnly_.rend(); ++part) {
    for (Address at = part->start; at < part->end && memory_.has(at);
         at += memory_.bytesFrom(at).size()) {
      const Bytes bytes = memory_.bytesFrom(at);
      if (const void* found = memmem(bytes.data(), bytes.size(), text.data(), text.size()))
        return at + static_cast<uint64_t>(static_cast<const uint8_t*>(found) - bytes.data());
    }
  }
  return 0;
}

}  // namespace jddr::hotspot::recovery
