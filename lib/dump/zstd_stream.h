#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/address.h"

struct ZSTD_DCtx_s;

namespace jddr {

/// Unpacks a zstd file with any size of window. libarchive refuses what `zstd --long` writes.
class ZstdStream {
 public:
  /// Null unless the open file, which is not closed, is a regular one that starts as zstd's do.
  static std::unique_ptr<ZstdStream> open(int descriptor);
  explicit ZstdStream(int descriptor);

  /// Valid until the next call. Empty at the end or after an error.
  Bytes next();
  const std::string& error() const { return error_; }
  uint64_t consumedBytes() const { return consumed_; }

 private:
  int descriptor_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> decoder_;
  std::vector<uint8_t> input_;
  std::vector<uint8_t> output_;
  Bytes unread_;
  uint64_t consumed_ = 0;
  bool isInFrame_ = false;
  std::string error_;
};

}  // namespace jddr
