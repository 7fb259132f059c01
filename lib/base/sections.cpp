#include "base/sections.h"

#include <llvm/Support/xxhash.h>

#include <array>

#include "base/parallel.h"
#include "base/target.h"

namespace jddr {
namespace {

constexpr std::string_view kIndexMagic = "jddr index\n";
constexpr uint64_t kChecksumChunkBytes = 1 << 20;
constexpr uint64_t kSectionAlignment = 4096;

/// Ends the file, and says where the list of sections is.
struct IndexTrailer {
  uint64_t offset;
  uint64_t bytes;
  uint64_t checksum;
};

std::string_view charactersIn(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool liesIn(Bytes file, uint64_t offset, uint64_t bytes) {
  return offset <= file.size() && bytes <= file.size() - offset;
}

}  // namespace

void Fingerprint::mix(std::string_view text) {
  mix(llvm::xxHash64(llvm::StringRef(text.data(), text.size())));
}

uint64_t checksumOf(Bytes bytes, unsigned jobs) {
  std::vector<uint64_t> hashes((bytes.size() + kChecksumChunkBytes - 1) / kChecksumChunkBytes);
  const auto hashChunk = [&](size_t index) {
    const std::string_view chunk =
        charactersIn(bytes).substr(index * kChecksumChunkBytes, kChecksumChunkBytes);
    hashes[index] = llvm::xxHash64(llvm::StringRef(chunk.data(), chunk.size()));
  };
  if (hashes.size() == 1) hashChunk(0);
  if (hashes.size() > 1) parallelFor(jobs, hashes.size(), hashChunk);
  Fingerprint all;
  for (const uint64_t each : hashes) all.add(each);
  return all.value();
}

Bytes SectionReader::next(uint64_t count, uint64_t elementBytes, uint64_t alignment) {
  const uint64_t start = alignUp(used_, alignment);
  if (start > bytes_.size() || count > (bytes_.size() - start) / elementBytes)
    throw Unanswerable("the stored index is malformed; remove it with 'jddr index DUMP --remove'");
  used_ = start + count * elementBytes;
  return bytes_.subspan(start, count * elementBytes);
}

void SectionReader::take(std::string_view& text) { text = charactersIn(next(nextCount(), 1)); }

void SectionReader::take(std::string& text) { text = charactersIn(next(nextCount(), 1)); }

void SectionReader::take(Diagnostics& diagnostics) {
  for (uint64_t left = nextCount(); left != 0; --left) {
    Diagnostic each;
    (*this)(each.address, each.message, each.partial);
    diagnostics.record(std::move(each));
  }
}

SectionWriter::SectionWriter(OutputFile& file) : file_(file) {
  append(kIndexMagic.data(), kIndexMagic.size());
  put(kIndexFormatVersion);
  SectionEntry header;
  end(header);
}

void SectionWriter::append(const void* data, uint64_t bytes, uint64_t alignment) {
  chunk_.resize(alignUp(chunk_.size(), alignment));
  for (std::string_view rest(static_cast<const char*>(data), bytes); !rest.empty();) {
    if (chunk_.size() == kChecksumChunkBytes) flush();
    const std::string_view taken = rest.substr(0, kChecksumChunkBytes - chunk_.size());
    chunk_ += taken;
    rest.remove_prefix(taken.size());
  }
}

void SectionWriter::flush() {
  if (chunk_.empty()) return;
  checksum_.add(chunk_);
  // Most of an unpacked core may be zeros.
  chunk_.find_first_not_of('\0') == std::string::npos ? file_.skip(chunk_.size())
                                                      : file_.write(chunk_);
  chunk_.clear();
}

void SectionWriter::end(SectionEntry& entry) {
  flush();
  entry.bytes = file_.size() - entry.offset;
  entry.checksum = std::exchange(checksum_, {}).value();
  file_.skip(alignUp(file_.size(), kSectionAlignment) - file_.size());
}

void SectionWriter::put(Bytes bytes) {
  put(uint64_t{bytes.size()});
  append(bytes.data(), bytes.size(), kStoredArrayAlignment);
}

void SectionWriter::put(std::string_view text) {
  put(uint64_t{text.size()});
  append(text.data(), text.size());
}

void SectionWriter::put(const Diagnostics& diagnostics) {
  put(uint64_t{diagnostics.size()});
  for (const Diagnostic& each : diagnostics) {
    put(each.address);
    put(each.message);
    put(each.partial);
  }
}

void SectionWriter::finish() {
  SectionEntry list{.offset = file_.size()};
  put(entries_);
  end(list);
  put(IndexTrailer{list.offset, list.bytes, list.checksum});
  flush();
  file_.commit();
}

std::optional<uint32_t> indexFormatVersionOf(Bytes file) {
  if (file.size() < kIndexMagic.size() + sizeof(uint32_t) ||
      !charactersIn(file).starts_with(kIndexMagic))
    return std::nullopt;
  return load<uint32_t>(&file[kIndexMagic.size()], std::endian::native);
}

StoredSections::StoredSections(Bytes file, std::string path) : file_(file), path_(std::move(path)) {
  const std::optional<uint32_t> version = indexFormatVersionOf(file);
  if (version && *version != kIndexFormatVersion)
    throw Unanswerable("it has format version {}, and this jddr reads {}", *version,
                       kIndexFormatVersion);
  if (!version || file.size() < kSectionAlignment) throw Unanswerable("it is damaged");
  IndexTrailer list{};
  SectionReader(file.last(sizeof list))(list);
  if (!liesIn(file, list.offset, list.bytes) ||
      checksumOf(file.subspan(list.offset, list.bytes), 1) != list.checksum)
    throw Unanswerable("it is damaged");
  SectionReader(file.subspan(list.offset, list.bytes))(entries_);
}

std::optional<SectionReader> StoredSections::find(std::string_view name, uint64_t fingerprint,
                                                  Work& work) const {
  const auto entry = std::ranges::find(entries_, name, &SectionEntry::name);
  if (entry == entries_.end()) return std::nullopt;
  const char* fault = "was made with other options or by another release";
  if (entry->fingerprint == fingerprint) {
    if (liesIn(file_, entry->offset, entry->bytes)) {
      const Bytes bytes = file_.subspan(entry->offset, entry->bytes);
      if (checksumOf(bytes, work.jobs) == entry->checksum) return SectionReader(bytes);
    }
    fault = "is damaged";
  }
  work.diagnostics.warn(fmt::format(
      "a part of the index {} {}, and was ignored; 'jddr index' writes it anew", path_, fault));
  return std::nullopt;
}

}  // namespace jddr
