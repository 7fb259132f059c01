#include "dump/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {

// Named one by one, since libarchive runs an outside program for some other filters.
ArchiveReader::ArchiveReader() : archive_(archive_read_new(), archive_read_free) {
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                             archive_read_support_filter_xz, archive_read_support_filter_lz4,
                             archive_read_support_filter_bzip2, archive_read_support_format_tar,
                             archive_read_support_format_zip, archive_read_support_format_raw,
                             archive_read_support_format_empty})
    support(archive_.get());
}

ArchiveReader::ArchiveReader(int descriptor) : ArchiveReader() {
  constexpr size_t kBlockBytes = 256 << 10;
  succeeded(archive_read_open_fd(archive_.get(), descriptor, kBlockBytes));
}

ArchiveReader::ArchiveReader(ArchiveReader& outer) : ArchiveReader() {
  const auto read = [](archive*, void* source, const void** bytes) -> la_ssize_t {
    const std::optional<Block> block = static_cast<ArchiveReader*>(source)->nextBlock();
    if (!block) return 0;
    *bytes = block->bytes.data();
    return static_cast<la_ssize_t>(block->bytes.size());
  };
  succeeded(archive_read_open(archive_.get(), &outer, nullptr, read, nullptr));
}

bool ArchiveReader::succeeded(int status) {
  if (status == ARCHIVE_OK) return true;
  if (status != ARCHIVE_EOF && error_.empty()) {
    const char* reason = archive_error_string(archive_.get());
    error_ = reason != nullptr ? reason : "it ends too soon";
    error_.erase(error_.find_last_not_of(" \n.") + 1);
  }
  return false;
}

bool ArchiveReader::nextMember() {
  if (!error_.empty()) return false;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  // A warning here is about the name's character set or an attribute.
  if (status != ARCHIVE_WARN && !succeeded(status)) return false;
  const char* name = archive_entry_pathname(entry);
  name_ = archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW ? "" : name != nullptr ? name : "?";
  memberBytes_.reset();
  if (archive_entry_size_is_set(entry) != 0) memberBytes_ = archive_entry_size(entry);

  memberEnded_ = false;
  start_.clear();
  readAhead_.clear();
  while (start_.size() < kFileKindBytes) {
    const std::optional<Block> block = readBlock();
    if (!block) break;
    readAhead_.emplace_back(block->offset, std::vector(block->bytes.begin(), block->bytes.end()));
    if (block->offset != start_.size()) break;
    const Bytes wanted = clampedSlice(block->bytes, 0, kFileKindBytes);
    start_.insert(start_.end(), wanted.begin(), wanted.end());
  }
  return true;
}

std::optional<ArchiveReader::Block> ArchiveReader::readBlock() {
  const void* bytes = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  while (size == 0 && !memberEnded_)
    memberEnded_ = !succeeded(archive_read_data_block(archive_.get(), &bytes, &size, &offset));
  if (memberEnded_) return std::nullopt;
  return Block{static_cast<uint64_t>(offset), {static_cast<const uint8_t*>(bytes), size}};
}

std::optional<ArchiveReader::Block> ArchiveReader::nextBlock() {
  if (readAhead_.empty()) return readBlock();
  const uint64_t offset = readAhead_.front().first;
  lent_ = std::move(readAhead_.front().second);
  readAhead_.pop_front();
  return Block{offset, lent_};
}

std::string ArchiveReader::description() const {
  const int format = archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  std::string text = format == ARCHIVE_FORMAT_TAR   ? "tar"
                     : format == ARCHIVE_FORMAT_ZIP ? "zip"
                                                    : "";
  // The last filter is the file itself.
  for (int i = 0; i < archive_filter_count(archive_.get()) - 1; ++i)
    text.append(text.empty() ? "" : "+").append(archive_filter_name(archive_.get(), i));
  return text;
}

uint64_t ArchiveReader::consumedBytes() const {
  return static_cast<uint64_t>(archive_filter_bytes(archive_.get(), -1));
}

}  // namespace jddr
