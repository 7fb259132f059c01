#include "dump/zstd_stream.h"

#include <unistd.h>
#include <zstd.h>

#include <array>

#include "base/target.h"

namespace jddr {

std::unique_ptr<ZstdStream> ZstdStream::open(int descriptor) {
  std::array<uint8_t, 4> magic{};
  const bool isZstd = pread(descriptor, magic.data(), magic.size(), 0) == 4 &&
                      load<uint32_t>(magic.data(), std::endian::little) == ZSTD_MAGICNUMBER;
  return isZstd ? std::make_unique<ZstdStream>(descriptor) : nullptr;
}

ZstdStream::ZstdStream(int descriptor)
    : descriptor_(descriptor),
      decoder_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      input_(ZSTD_DStreamInSize()),
      output_(ZSTD_DStreamOutSize()) {
  ZSTD_DCtx_setParameter(decoder_.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

Bytes ZstdStream::next() {
  ZSTD_outBuffer out{output_.data(), output_.size(), 0};
  while (out.pos == 0 && error_.empty()) {
    if (unread_.empty()) {
      const ssize_t count =
          pread(descriptor_, input_.data(), input_.size(), static_cast<off_t>(consumed_));
      unread_ = Bytes(input_).first(static_cast<size_t>(std::max<ssize_t>(count, 0)));
      consumed_ += unread_.size();
    }
    const bool isAtEnd = unread_.empty();
    if (isAtEnd && !isInFrame_) break;
    ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
    const size_t status = ZSTD_decompressStream(decoder_.get(), &out, &in);
    unread_ = unread_.subspan(in.pos);
    isInFrame_ = status != 0;
    if (ZSTD_isError(status) != 0) error_ = ZSTD_getErrorName(status);
    if (isAtEnd && out.pos == 0 && isInFrame_ && error_.empty()) error_ = "Truncated zstd input";
  }
  return Bytes(output_).first(out.pos);
}

}  // namespace jddr
