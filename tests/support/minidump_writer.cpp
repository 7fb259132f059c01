#include "support/minidump_writer.h"

namespace jddr::test {
namespace {

enum MinidumpStreamType : uint32_t {
  kThreadList = 3,
  kModuleList = 4,
  kMemoryList = 5,
  kException = 6,
  kSystemInfo = 7,
  kMemory64List = 9,
  kMemoryInfoList = 16,
};

constexpr size_t kMinidumpDirectoryEnd = 32 + 12 * 16;

}  // namespace

MinidumpWriter::MinidumpWriter(Target target, Platform platform) : target_(target) {
  const std::map<Architecture, uint16_t> processors{
      {Architecture::x86, 0}, {Architecture::x86_64, 9}, {Architecture::aarch64, 12}};
  body_.padTo(kMinidumpDirectoryEnd);
  stream(
      kSystemInfo,
      ByteWriter().u16(processors.at(target.architecture)).padTo(20).u32(platform).padTo(56).data);
}

std::string MinidumpWriter::locate(std::string_view data) {
  const size_t offset = body_.data.size();
  body_.text(data);
  return ByteWriter().u32(data.size()).u32(offset).data;
}

ByteWriter& MinidumpWriter::addEntry(uint32_t type) {
  ++lists_[type].count;
  return lists_[type].entries;
}

std::string MinidumpWriter::contextOf(Address pc, Address sp) const {
  ByteWriter out;
  switch (target_.architecture) {
    case Architecture::x86: return out.padTo(0xB8).u32(pc).padTo(0xC4).u32(sp).padTo(716).data;
    case Architecture::x86_64: return out.padTo(0x98).u64(sp).padTo(0xF8).u64(pc).padTo(1232).data;
    default: return out.padTo(0x100).u64(sp).u64(pc).padTo(912).data;
  }
}

MinidumpWriter& MinidumpWriter::stream(uint32_t type, std::string_view data) {
  directory_.emplace_back(type, locate(data));
  return *this;
}

MinidumpWriter& MinidumpWriter::thread(uint32_t id, Address pc, Address sp) {
  addEntry(kThreadList).u32(id).zeros(36).text(locate(contextOf(pc, sp)));
  return *this;
}

MinidumpWriter& MinidumpWriter::module(AddressRange range, std::u16string_view path,
                                       std::string_view codeView) {
  const size_t nameOffset = body_.data.size();
  body_.u32(2 * path.size());
  for (const char16_t unit : path) body_.u16(unit);
  addEntry(kModuleList)
      .u64(range.start)
      .u32(range.size())
      .zeros(8)
      .u32(nameOffset)
      .zeros(52)
      .text(locate(codeView))
      .zeros(24);
  return *this;
}

MinidumpWriter& MinidumpWriter::exception(uint32_t threadId, uint32_t code, uint32_t flags,
                                          Address address, const std::vector<uint64_t>& parameters,
                                          Address pc) {
  ByteWriter out;
  out.u32(threadId).u32(0).u32(code).u32(flags).u64(0).u64(address).u32(parameters.size()).u32(0);
  for (const uint64_t each : parameters) out.u64(each);
  return stream(kException, out.padTo(160).text(locate(contextOf(pc, 0))).data);
}

MinidumpWriter& MinidumpWriter::smallMemory(Address start, std::string_view bytes) {
  addEntry(kMemoryList).u64(start).text(locate(bytes));
  return *this;
}

MinidumpWriter& MinidumpWriter::memory(Address start, std::string_view bytes) {
  addEntry(kMemory64List).u64(start).u64(bytes.size());
  memory_ += bytes;
  return *this;
}

MinidumpWriter& MinidumpWriter::region(AddressRange range, Protection protection, bool committed) {
  addEntry(kMemoryInfoList)
      .u64(range.start)
      .zeros(16)
      .u64(range.size())
      .u32(committed ? 0x1000 : 0x2000)
      .u32(protection)
      .zeros(8);
  return *this;
}

std::string MinidumpWriter::write() const {
  MinidumpWriter whole = *this;
  for (const auto& [type, list] : lists_) {
    if (type == kMemory64List) continue;
    ByteWriter head;
    if (type == kMemoryInfoList)
      head.u32(16).u32(48).u64(list.count);
    else
      head.u32(list.count);
    whole.stream(type, head.data + list.entries.data);
  }
  if (const auto found = lists_.find(kMemory64List); found != lists_.end()) {
    const List& list = found->second;
    const size_t dataOffset = whole.body_.data.size() + 16 + list.entries.data.size();
    whole.stream(kMemory64List,
                 ByteWriter().u64(list.count).u64(dataOffset).data + list.entries.data);
  }
  ByteWriter out;
  out.text("MDMP").u32(0xa793).u32(whole.directory_.size()).u32(32).padTo(32);
  for (const auto& [type, location] : whole.directory_) out.u32(type).text(location);
  return out.padTo(kMinidumpDirectoryEnd).data + whole.body_.data.substr(kMinidumpDirectoryEnd) +
         memory_;
}

std::string peImageOf(unsigned pointerSize, const std::map<std::string, uint32_t>& exports) {
  constexpr uint32_t kDirectory = 0x1000;
  constexpr uint32_t kAddresses = 0x1100;
  constexpr uint32_t kNames = 0x1200;
  constexpr uint32_t kOrdinals = 0x1300;
  constexpr uint32_t kStrings = 0x1400;
  ByteWriter out;
  out.text("MZ").padTo(0x3c).u32(0x80).padTo(0x80).text("PE").padTo(0x98).u16(
      pointerSize == 8 ? 0x20b : 0x10b);
  out.padTo(pointerSize == 8 ? 0x108 : 0xf8).u32(kDirectory).u32(0x800);
  out.padTo(kDirectory + 20)
      .u32(exports.size())
      .u32(exports.size())
      .u32(kAddresses)
      .u32(kNames)
      .u32(kOrdinals);
  // The addresses are in reverse, so that the ordinals matter.
  out.padTo(kAddresses);
  for (auto each = exports.rbegin(); each != exports.rend(); ++each)
    out.u32(each->second == 0 ? kStrings : each->second);
  ByteWriter strings;
  out.padTo(kNames);
  for (const auto& [name, offset] : exports) {
    out.u32(kStrings + strings.data.size());
    strings.cString(name);
  }
  out.padTo(kOrdinals);
  for (size_t i = exports.size(); i > 0; --i) out.u16(i - 1);
  return out.padTo(kStrings).text(strings.data).padTo(0x2000).data;
}

}  // namespace jddr::test
