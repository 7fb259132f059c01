#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "dump/zstd_stream.h"

struct archive;

namespace jddr {

/// Reads the members of an archive in one pass. A file that is only compressed, or not even that,
/// is an archive with one unnamed member.
class ArchiveReader {
 public:
  struct Block {
    uint64_t offset = 0;
    Bytes bytes;  ///< Valid until the next call.
  };

  /// Reads an open file or pipe, which it does not close.
  explicit ArchiveReader(int descriptor);
  /// Reads the current member of `outer`.
  explicit ArchiveReader(ArchiveReader& outer);

  /// Moves to the next member. False at the end or after an error.
  bool nextMember();
  const std::string& memberName() const { return name_; }
  /// The size that the archive records, which counts a hole at the member's end.
  std::optional<uint64_t> memberBytes() const { return memberBytes_; }
  /// The member's first kFileKindBytes or so, which nextBlock() still gives.
  Bytes memberStart() const { return start_; }
  /// Nothing at the member's end or after an error.
  std::optional<Block> nextBlock();

  /// "gzip", "tar+zstd", "zip"; empty for a plain file.
  std::string description() const;
  /// Why the reading stopped early; empty if it did not.
  const std::string& error() const { return error_; }
  /// Why the current member alone cannot be read whole, as when it is encrypted; empty if it can.
  const std::string& memberError() const { return memberError_; }
  uint64_t consumedBytes() const;

 private:
  ArchiveReader();
  bool succeeded(int status);
  std::string reason() const;
  std::optional<Block> readBlock();
  /// The member's next bytes, with zeros for its holes. Empty at its end.
  Bytes nextSolidBytes();

  std::unique_ptr<ZstdStream> zstd_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string error_;
  std::string memberError_;
  std::optional<Block> afterHole_;
  uint64_t solidBytes_ = 0;
  std::string name_;
  std::optional<uint64_t> memberBytes_;
  std::vector<uint8_t> start_;
  std::deque<std::pair<uint64_t, std::vector<uint8_t>>> readAhead_;
  std::vector<uint8_t> lent_;
  bool memberEnded_ = false;
};

}  // namespace jddr
