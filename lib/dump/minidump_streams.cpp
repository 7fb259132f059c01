#include "dump/minidump_streams.h"

#include "base/text.h"
#include "dump/limits.h"

namespace jddr {

MinidumpStreams::MinidumpStreams(Bytes file, std::string_view path) : file_(file) {
  using llvm::minidump::Directory;
  if (const auto* header = recordAt<llvm::minidump::Header>(file, 0)) {
    refuseOverLimit(path, header->NumberOfStreams, kMaxMinidumpStreams, "stream");
    const uint64_t bytes = header->NumberOfStreams * sizeof(Directory);
    directory_ = recordsIn<Directory>(clampedSlice(file, header->StreamDirectoryRVA, bytes));
    promisedBytes_ = header->StreamDirectoryRVA + bytes;
  }
  if (directory_.empty())
    throw Unanswerable(
        "{} is a minidump with no streams: it is cut short or was not finished; dump again", path);
  for (const Directory& entry : directory_)
    if (entry.Type != Type::Unused && entry.Location.DataSize != 0)
      promisedBytes_ =
          std::max(promisedBytes_, uint64_t{entry.Location.RVA} + entry.Location.DataSize);
}

std::vector<Bytes> MinidumpStreams::all(Type type) const {
  std::vector<Bytes> streams;
  for (const llvm::minidump::Directory& entry : directory_)
    if (entry.Type == type) streams.push_back(at(entry.Location));
  return streams;
}

Bytes MinidumpStreams::first(Type type) const {
  const std::vector<Bytes> streams = all(type);
  return streams.empty() ? Bytes() : streams.front();
}

std::string MinidumpStreams::textAt(uint64_t offset) const {
  const auto* bytes = recordAt<llvm::support::ulittle32_t>(file_, offset);
  if (bytes == nullptr) return {};
  const auto units = recordsIn<llvm::support::ulittle16_t>(
      clampedSlice(file_, offset + 4, std::min<uint64_t>(*bytes, 2 * kMaxDumpPathBytes)));
  const std::u16string text(units.begin(), units.end());
  return utf8FromUtf16(text.substr(0, text.find(u'\0')));
}

}  // namespace jddr
