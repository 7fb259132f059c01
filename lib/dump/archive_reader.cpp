#include "dump/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <llvm/ADT/ScopeExit.h>

#include <array>
#include <clocale>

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
  zstd_ = ZstdStream::open(descriptor);
  const auto read = [](archive* reader, void* source, const void** bytes) -> la_ssize_t {
    auto& stream = *static_cast<ZstdStream*>(source);
    const Bytes next = stream.next();
    *bytes = next.data();
    if (!next.empty() || stream.error().empty()) return static_cast<la_ssize_t>(next.size());
    archive_set_error(reader, -1, "%s", stream.error().c_str());
    return ARCHIVE_FATAL;
  };
  succeeded(zstd_ ? archive_read_open(archive_.get(), zstd_.get(), nullptr, read, nullptr)
                  : archive_read_open_fd(archive_.get(), descriptor, kBlockBytes));
}

ArchiveReader::ArchiveReader(ArchiveReader& outer) : ArchiveReader() {
  const auto read = [](archive*, void* source, const void** bytes) -> la_ssize_t {
    const Bytes next = static_cast<ArchiveReader*>(source)->nextSolidBytes();
    *bytes = next.data();
    return static_cast<la_ssize_t>(next.size());
  };
  succeeded(archive_read_open(archive_.get(), &outer, nullptr, read, nullptr));
}

std::string ArchiveReader::reason() const {
  const char* given = archive_error_string(archive_.get());
  std::string text = given != nullptr ? given : "it ends too soon";
  if (text.find("requires too much memory") != std::string::npos)
    return "zstd --long is read only from a file of its own, not from a pipe or inside an archive";
  return text.erase(text.find_last_not_of(" \n.") + 1);
}

bool ArchiveReader::succeeded(int status) {
  if (status == ARCHIVE_OK) return true;
  if (status == ARCHIVE_FAILED || status == ARCHIVE_WARN) {
    // Java's zips of over 4 GiB give their sizes in a form that libarchive warns of.
    if (reason().find("is wrong size") == std::string::npos) memberError_ = reason();
  } else if (status != ARCHIVE_EOF && error_.empty()) {
    error_ = reason();
  }
  return status == ARCHIVE_WARN;
}

bool ArchiveReader::nextMember() {
  if (!error_.empty()) return false;
  // libarchive gives names in the locale's character set, and a dump has them in UTF-8.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto restore = llvm::make_scope_exit([earlier = uselocale(kUtf8)] { uselocale(earlier); });
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  // A warning here is about the name's character set or an attribute.
  memberError_.clear();
  if (status != ARCHIVE_WARN && !succeeded(status) && status != ARCHIVE_FAILED) return false;
  const char* name = archive_entry_pathname(entry);
  name_ = archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW ? "" : name != nullptr ? name : "?";
  memberBytes_.reset();
  if (archive_entry_size_is_set(entry) != 0) memberBytes_ = archive_entry_size(entry);

  memberEnded_ = !memberError_.empty();
  afterHole_.reset();
  solidBytes_ = 0;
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
  while (size == 0 && !memberEnded_) {
    const int status = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
    memberEnded_ = status != ARCHIVE_OK;  // A warning comes with the last block.
    if (!succeeded(status)) size = 0;
  }
  if (size == 0) return std::nullopt;
  return Block{static_cast<uint64_t>(offset), {static_cast<const uint8_t*>(bytes), size}};
}

std::optional<ArchiveReader::Block> ArchiveReader::nextBlock() {
  if (readAhead_.empty()) return readBlock();
  const uint64_t offset = readAhead_.front().first;
  lent_ = std::move(readAhead_.front().second);
  readAhead_.pop_front();
  return Block{offset, lent_};
}

Bytes ArchiveReader::nextSolidBytes() {
  static constexpr std::array<uint8_t, 64 << 10> kZeros{};
  if (!afterHole_) afterHole_ = nextBlock();
  const bool isWhole = error_.empty() && memberError_.empty();
  const uint64_t holeEnd = afterHole_ ? afterHole_->offset : isWhole ? memberBytes_.value_or(0) : 0;
  Bytes next;
  if (solidBytes_ < holeEnd) {
    next = clampedSlice(kZeros, 0, holeEnd - solidBytes_);
  } else if (afterHole_) {
    next = afterHole_->bytes;
    afterHole_.reset();
  }
  solidBytes_ += next.size();
  return next;
}

std::string ArchiveReader::description() const {
  const int format = archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  std::string text = format == ARCHIVE_FORMAT_TAR   ? "tar"
                     : format == ARCHIVE_FORMAT_ZIP ? "zip"
                                                    : "";
  // The last filter is the file itself.
  for (int i = 0; i < archive_filter_count(archive_.get()) - 1; ++i)
    text.append(text.empty() ? "" : "+").append(archive_filter_name(archive_.get(), i));
  return zstd_ ? text + (text.empty() ? "" : "+") + "zstd" : text;
}

uint64_t ArchiveReader::consumedBytes() const {
  if (zstd_) return zstd_->consumedBytes();
  return static_cast<uint64_t>(archive_filter_bytes(archive_.get(), -1));
}

}  // namespace jddr
