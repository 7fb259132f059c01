#include <zlib.h>

#include <vector>

#include "base/parallel.h"
#include "base/text.h"
#include "dump/limits.h"
#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

constexpr std::string_view kBlockSizeComment = "HPROF BLOCKSIZE=";
constexpr size_t kGzipHeaderBytes = 10;
constexpr uint64_t kMaxBlockBytes = 16 << 20;

struct GzipBlock {
  std::vector<uint8_t> bytes;
  uint64_t packedBytes = 0;  ///< 0 if no whole member is there.
};

GzipBlock inflateMember(Bytes packed, uint64_t maxBytes) {
  constexpr int kGzipOnly = 16 + MAX_WBITS;
  GzipBlock block{std::vector<uint8_t>(maxBytes + 1)};
  z_stream stream{.next_in = const_cast<uint8_t*>(packed.data()),
                  .avail_in = static_cast<uInt>(std::min<uint64_t>(packed.size(), UINT32_MAX)),
                  .next_out = block.bytes.data(),
                  .avail_out = static_cast<uInt>(block.bytes.size())};
  if (inflateInit2(&stream, kGzipOnly) != Z_OK) throw std::bad_alloc();
  if (inflate(&stream, Z_FINISH) == Z_STREAM_END) block.packedBytes = stream.total_in;
  block.bytes.resize(stream.total_out);
  inflateEnd(&stream);
  return block;
}

}  // namespace

// Nothing says where a member ends, so each place that looks like the start of one is tried. It
// counts only if the member before ends exactly there.
std::optional<Unpacked> unpackGzipBlocks(Bytes file, Work& work) {
  const std::string_view comment = textBeforeNul(clampedSlice(file, kGzipHeaderBytes, 64));
  if (!comment.starts_with(kBlockSizeComment)) return std::nullopt;
  const uint64_t blockBytes = parseCount(comment.substr(kBlockSizeComment.size())).value_or(0);
  if (blockBytes == 0 || blockBytes > kMaxBlockBytes) return std::nullopt;

  constexpr std::string_view kMemberStart = "\x1F\x8B\x08";
  const std::string_view text = bytesAsText(file);
  std::vector<uint64_t> starts;
  for (size_t start = 0; start != std::string_view::npos;
       start = text.find(kMemberStart, start + 1))
    if (start + kGzipHeaderBytes < file.size() &&
        load<uint32_t>(&file[start + 4], std::endian::little) == 0)
      starts.push_back(start);  // HotSpot gives a member no time.

  Unpacked result{.container = "gzip"};
  ScratchFile& unpacked = result.files.emplace_back();
  std::vector<GzipBlock> blocks(starts.size());
  uint64_t next = 0;
  uint64_t written = 0;
  work.progress.begin("unpacking", file.size());
  parallelInOrder(
      work.jobs, starts.size(),
      [&](size_t index) { blocks[index] = inflateMember(file.subspan(starts[index]), blockBytes); },
      [&](size_t index) {
        const GzipBlock block = std::move(blocks[index]);
        if (starts[index] != next) return starts[index] < next;
        unpacked.write(written, block.bytes);
        written += block.bytes.size();
        next += block.packedBytes;
        work.progress.advance(block.packedBytes);
        return written <= kMaxUnpackedBytes;
      });
  if (next != file.size()) return std::nullopt;
  unpacked.resize(written);
  result.dumpPath = unpacked.path();
  return result;
}

}  // namespace jddr
