#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/CRC.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "base/text.h"
#include "dump/archive_reader.h"
#include "dump/limits.h"
#include "dump/read_dump.h"
#include "dump/write_behind.h"

namespace jddr {
namespace {

class Unpacker {
 public:
  Unpacker(int descriptor, const std::string& name, Progress& progress)
      : descriptor_(descriptor), name_(name), progress_(progress), outermost_(descriptor) {
    struct stat status {};
    if (fstat(descriptor, &status) == 0) packedBytes_ = static_cast<uint64_t>(status.st_size);
  }

  Unpacked run() {
    progress_.begin("unpacking", packedBytes_);
    search(outermost_, "", 1);
    if (result_.dumpPath.empty() && firstLog_) {
      result_.dumpPath = firstLog_->path;
      result_.container = firstLog_->name;
      result_.packedFiles.clear();
    }
    if (result_.dumpPath.empty()) throw Unanswerable(explainNoDump());
    if (!error_.empty())
      result_.damage.add(
          fmt::format("{} is cut short or damaged ({}); copy it again", name_, error_));
    return std::move(result_);
  }

 private:
  void search(ArchiveReader& reader, const std::string& outerContainer, unsigned depth) {
    while (reader.nextMember()) {
      refuseOverLimit(name_, ++members_, kMaxArchiveMembers, "member");
      if (depth > kMaxArchiveNesting && !reader.memberName().empty())
        throw Unanswerable("{} has archives nested more than {} deep, which is the limit", name_,
                           kMaxArchiveNesting);
      std::string container = reader.description();
      container += (container.empty() || outerContainer.empty() ? "" : "+") + outerContainer;
      if (!reader.memberName().empty()) member_ = reader.memberName();
      const FileKind kind = kindOfFile(reader.memberStart());
      const bool isOnlyMember = reader.memberName().empty();
      if (reader.memberStart().empty() && !reader.memberError().empty())
        noteUnreadable(reader);
      else if (kind == FileKind::dump || kind == FileKind::heapDump)
        takeDump(reader, container, kind == FileKind::dump);
      else if (kind == FileKind::log)
        takeLog(reader, container);
      else if (isOnlyMember)
        noteOtherFile(reader, container);
      else if (kind == FileKind::library || member_.ends_with("j9ddr.dat") ||
               member_.ends_with(".jsa"))
        takePackedFile(reader);
      else if (!hasCore_ && !member_.ends_with(".jar"))
        searchMember(reader, container, depth + 1);
      if (isOnlyMember) break;  // Looking for another would read all of this one.
    }
    if (error_.empty()) error_ = reader.error();
  }

  void searchMember(ArchiveReader& reader, const std::string& container, unsigned depth) {
    ArchiveReader inner(reader);
    const std::string earlierError = error_, earlierDump = result_.dumpPath;
    search(inner, container, depth);
    if (result_.dumpPath != earlierDump || error_ == earlierError) return;
    // A damaged member beside the dump does not harm it.
    otherFile_ = fmt::format("holds no dump; its {} cannot be unpacked ({})", member_,
                             std::exchange(error_, earlierError));
  }

  /// OpenJ9 writes a heap dump beside its core, and the core has more.
  void takeDump(ArchiveReader& reader, const std::string& container, bool isCore) {
    if (!result_.dumpPath.empty() && isCore == hasCore_)
      result_.damage.warn(fmt::format("{} holds several dumps: {} was read, and {} was not", name_,
                                      dumpMember_, member_));
    if (hasCore_ || (!isCore && !result_.dumpPath.empty())) return;
    hasCore_ = isCore;
    dumpMember_ = member_;
    result_.container = container;
    result_.dumpPath = copyMember(reader, container == "gzip");
  }

  void noteUnreadable(const ArchiveReader& reader) {
    otherFile_ =
        fmt::format("holds no dump; its {} cannot be unpacked ({})", member_, reader.memberError());
    result_.damage.warn(
        fmt::format("{} in {} was skipped: {}", member_, name_, reader.memberError()));
  }

  void takeLog(ArchiveReader& reader, const std::string& container) {
    if (result_.packedFiles.size() >= kMaxPackedFiles) return;
    result_.packedFiles.push_back({member_, copyMember(reader, container == "gzip"), true});
    if (!firstLog_) firstLog_ = {container, result_.packedFiles.back().path};
  }

  void takePackedFile(ArchiveReader& reader) {
    if (result_.packedFiles.size() < kMaxPackedFiles)
      result_.packedFiles.push_back({member_, copyMember(reader, false)});
    else
      result_.damage.warn(
          fmt::format("only the first {} libraries in {} were unpacked", kMaxPackedFiles, name_));
  }

  void noteOtherFile(const ArchiveReader& reader, const std::string& container) {
    if (!otherFile_.empty()) return;
    const std::string what = describeOtherFile(reader.memberStart());
    otherFile_ = !member_.empty()    ? fmt::format("holds no dump; its {} is {}", member_, what)
                 : container.empty() ? "is " + what
                                     : fmt::format("is, inside its {}, {}", container, what);
  }

  std::string explainNoDump() const {
    if (!error_.empty())
      return fmt::format(
          "{} cannot be unpacked ({}); copy it again, or unpack it with its own tool", name_,
          error_);
    if (!otherFile_.empty()) return name_ + " " + otherFile_;
    return name_ + (outermost_.description().empty() ? " is empty" : " holds no dump");
  }

  /// Returns the path of the copy.
  std::string copyMember(ArchiveReader& reader, bool isWholeGzip) {
    ScratchFile& file = result_.files.emplace_back();
    WriteBehind writer(file);
    uint64_t end = 0;
    uint32_t checksum = 0;
    refuseIfTooLarge(reader.memberBytes().value_or(0));
    while (const std::optional<ArchiveReader::Block> block = reader.nextBlock()) {
      end = block->offset + block->bytes.size();
      refuseIfTooLarge(end);
      writer.write(block->offset, block->bytes);
      if (isWholeGzip) checksum = llvm::crc32(checksum, {block->bytes.data(), block->bytes.size()});
      const uint64_t consumed = std::max(reported_, outermost_.consumedBytes());
      progress_.advance(consumed - std::exchange(reported_, consumed));
    }
    writer.finish();
    // After an error the rest is missing, and must not read as zeros.
    if (error_.empty()) error_ = reader.memberError();
    if (reader.error().empty() && reader.memberError().empty())
      end = std::max(end, reader.memberBytes().value_or(0));
    file.resize(end);
    unpackedBytes_ += end;
    if (isWholeGzip) checkGzipTrailer(checksum, end);
    return file.path();
  }

  void refuseIfTooLarge(uint64_t memberBytes) const {
    if (memberBytes > kMaxUnpackedBytes - unpackedBytes_)
      throw Unanswerable("{} unpacks to more than {}, which is the limit", name_,
                         humanBytes(kMaxUnpackedBytes));
  }

  // libarchive ignores gzip's checksum. The size beside it tells that the file is one stream.
  void checkGzipTrailer(uint32_t checksum, uint64_t bytes) {
    std::array<uint8_t, 8> trailer{};
    if (pread(descriptor_, trailer.data(), 8, static_cast<off_t>(packedBytes_) - 8) != 8) return;
    if (load<uint32_t>(&trailer[4], std::endian::little) == lowBits(bytes, 32) &&
        load<uint32_t>(trailer.data(), std::endian::little) != checksum)
      error_ = "its checksum is wrong";
  }

  int descriptor_;
  const std::string& name_;
  Progress& progress_;
  ArchiveReader outermost_;
  Unpacked result_;

  uint64_t packedBytes_ = 0;
  uint64_t reported_ = 0;
  uint64_t unpackedBytes_ = 0;
  size_t members_ = 0;
  std::string member_;  ///< The innermost name.
  std::string dumpMember_;
  bool hasCore_ = false;
  std::optional<PackedFile> firstLog_;  ///< With its container for a name.
  std::string otherFile_;  ///< Completes "NAME ...", from the first file that was no dump.
  std::string error_;
};

}  // namespace

Unpacked unpackDump(int descriptor, const std::string& name, Progress& progress) {
  return Unpacker(descriptor, name, progress).run();
}

}  // namespace jddr
