#pragma once

#include <future>
#include <vector>

#include "dump/scratch_file.h"

namespace jddr {

/// Writes to a scratch file on another thread, as that takes about as long as unpacking.
class WriteBehind {
 public:
  explicit WriteBehind(ScratchFile& file) : file_(file) {}

  /// This and finish() throw what an earlier write threw.
  void write(uint64_t offset, Bytes bytes);
  void finish();

 private:
  struct Batch {
    std::vector<uint8_t> bytes;
    std::vector<AddressRange> places;  ///< In the file, for those bytes in turn.
  };

  void handOver();

  ScratchFile& file_;
  Batch filling_;
  Batch writing_;
  std::future<void> written_;  ///< Last, as it waits for the thread that uses the rest.
};

}  // namespace jddr
