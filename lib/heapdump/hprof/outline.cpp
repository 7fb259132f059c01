#include "heapdump/hprof/outline.h"

#include <llvm/ADT/StringRef.h>

#include "base/text.h"
#include "dump/mapped_file.h"

namespace jddr::hprof {
namespace {

constexpr std::string_view kMagic = "JAVA PROFILE ";
constexpr uint64_t kFileHeaderBytes = 31;
constexpr uint64_t kRecordHeaderBytes = 9;
constexpr uint8_t kLastPlainTag = 0x0E;

bool holdsHeap(uint8_t tag) {
  return Record{tag} == Record::heap || Record{tag} == Record::heapSegment;
}

bool isOfHeap(uint8_t tag) { return holdsHeap(tag) || Record{tag} == Record::heapEnd; }

class OutlineReader {
 public:
  OutlineReader(Dump& dump, uint64_t number)
      : dump_(dump), file_(dump.file), wanted_(std::max<uint64_t>(number, 1)) {}

  Outline read(bool wasChosen) {
    for (uint64_t position = 0; position < file_.size();)
      position = startsFile(position) ? readFileHeader(position) : readRecord(position);
    if (isInDump_ && isWanted()) dump_.truncated = true;
    if (dumps_ == 0)
      throw Unanswerable(
          "{} {}", dump_.path,
          dump_.truncated
              ? "is an HPROF file that is cut short before its heap; the VM was likely killed"
              : "has no heap in it; it is a profile, or is cut short");
    if (dumps_ < wanted_)
      throw UsageError("{} has only {}", dump_.path, countOf(dumps_, "heap dump"));
    if (dumps_ > 1 && !wasChosen)
      dump_.damage.warn(
          fmt::format("{0} has {1} heap dumps, and this is the first; give {0}#{1} "
                      "for the last",
                      dump_.path, dumps_));
    if (dump_.truncated)
      dump_.damage.add(
          fmt::format("{} is cut short after {}, so objects and roots may be missing; "
                      "the VM was likely killed while it wrote, or the disk full",
                      dump_.path, humanBytes(file_.size())));
    for (auto* each :
         {&result_.strings, &result_.classesBySerial, &result_.frames, &result_.traces})
      std::ranges::sort(*each, {}, &Keyed::key);
    return std::move(result_);
  }

 private:
  bool isWanted() const { return dumps_ == wanted_; }
  /// Whether the chosen dump has ended, so that the rest of the file cannot spoil it.
  bool isDone() const { return dumps_ > wanted_ || (isWanted() && !isInDump_); }

  bool startsFile(uint64_t position) const {
    return file_[position] == kMagic[0] && bytesAsText(file_.subspan(position)).starts_with(kMagic);
  }

  /// Files that were joined each have their own ids.
  uint64_t readFileHeader(uint64_t position) {
    if (isInDump_ && isWanted()) dump_.truncated = true;
    isInDump_ = false;
    isInOtherFile_ = isDone();
    if (file_.size() - position < kFileHeaderBytes) return cut();
    idBytes_ = big<uint32_t>(&file_[position + 19]);
    const std::string version(textBeforeNul(file_.subspan(position + kMagic.size(), 6)));
    if (version != "1.0.1" && version != "1.0.2" && version != "1.0.3")
      throw Unanswerable("{} is HPROF of version {}; 1.0.1 to 1.0.3 are read", dump_.path, version);
    if (idBytes_ != 4 && idBytes_ != 8)
      throw Unanswerable("{} is damaged: its ids would have {} bytes", dump_.path, idBytes_);
    if (!isInOtherFile_) result_ = {file_, version, idBytes_};
    return position + kFileHeaderBytes;
  }

  uint64_t cut() {
    dump_.truncated = dump_.truncated || !isDone();
    return file_.size();
  }

  uint64_t readRecord(uint64_t position) {
    const uint8_t tag = file_[position];
    if (!isOfHeap(tag) && (tag == 0 || tag > kLastPlainTag)) return skipDamage(position);
    const uint64_t body = position + kRecordHeaderBytes;
    if (body > file_.size()) return cut();
    const uint32_t bytes = big<uint32_t>(&file_[body - 4]);
    if (holdsHeap(tag)) return readHeap(tag, body, bytes);
    if (bytes > file_.size() - body)
      return nextSegmentFrom(body) == file_.size() ? cut() : skipDamage(position);
    if (Record{tag} == Record::heapEnd) isInDump_ = false;
    if (!isInOtherFile_) keep(Record{tag}, body, bytes);
    return body + bytes;
  }

  void keep(Record tag, uint64_t body, uint32_t bytes) {
    const auto add = [&](std::vector<Keyed>& records, unsigned keyBytes) {
      if (bytes >= keyBytes)
        records.push_back({loadUnsigned(&file_[body], keyBytes, std::endian::big), body + keyBytes,
                           bytes - keyBytes});
    };
    if (tag == Record::loadClass) add(result_.classesBySerial, 4);
    if (tag == Record::frame) add(result_.frames, idBytes_);
    if (tag == Record::trace) add(result_.traces, 4);
    if (tag != Record::string || bytes < idBytes_) return;
    add(result_.strings, idBytes_);
    const std::string_view text = bytesAsText(file_.subspan(body + idBytes_, bytes - idBytes_));
    if (text.starts_with(kNoteMark)) result_.noteTexts.push_back(text.substr(kNoteMark.size()));
  }

  uint64_t readHeap(uint8_t tag, uint64_t body, uint32_t bytes) {
    if (!isInDump_ || Record{tag} == Record::heap) ++dumps_;
    isInDump_ = true;
    const uint64_t end = endOfHeap(body, bytes);
    if (isWanted()) result_.segments.push_back({body, std::min<uint64_t>(end, file_.size())});
    if (end > file_.size()) return cut();
    isInDump_ = Record{tag} == Record::heapSegment;
    return end;
  }

  /// Past the file's end if the record is cut short. Old VMs wrote only the low 32 bits of its
  /// length, and JDK 8 and 11 write the length last, so that a killed one leaves 0.
  uint64_t endOfHeap(uint64_t body, uint32_t bytes) const {
    const auto followsHeap = [&](uint64_t end) {
      return end == file_.size() || (file_.size() - end >= kRecordHeaderBytes &&
                                     isOfHeap(file_[end]) && big<uint32_t>(&file_[end + 1]) == 0);
    };
    for (uint64_t end = body + bytes; end <= file_.size(); end += uint64_t{1} << 32)
      if (followsHeap(end)) return end;
    if (bytes != 0 && body + bytes <= file_.size()) return body + bytes;
    if (bytes == 0 && isOfHeap(file_[body])) return body;
    const uint64_t next = nextSegmentFrom(body);  // If there is one, the length is damaged.
    return next == file_.size() ? next + 1 : next;
  }

  /// The file's size if none follows.
  uint64_t nextSegmentFrom(uint64_t position) const {
    constexpr std::string_view kSegmentStart("\x1C\0\0\0\0", 5);
    const std::string_view text = bytesAsText(file_);
    for (; (position = text.find(kSegmentStart, position)) != std::string_view::npos; ++position) {
      const uint64_t body = position + kRecordHeaderBytes;
      if (body >= file_.size()) break;
      const uint64_t end = body + big<uint32_t>(&file_[body - 4]);
      if (end > body && end < file_.size() && isOfHeap(file_[end]) &&
          findPlausibleEntry(file_, {body, body + 1}, end, idBytes_))
        return position;
    }
    return file_.size();
  }

  uint64_t skipDamage(uint64_t position) {
    const uint64_t next = nextSegmentFrom(position + 1);
    if (!isDone())
      dump_.damage.add(
          fmt::format("{} is damaged: {} from offset {} are no record, and were skipped",
                      dump_.path, humanBytes(next - position), withCommas(position)));
    return next;
  }

  Dump& dump_;
  Bytes file_;
  uint64_t wanted_;
  Outline result_;
  unsigned idBytes_ = 8;
  uint64_t dumps_ = 0;
  bool isInDump_ = false;
  bool isInOtherFile_ = false;
};

}  // namespace

const Keyed* Outline::find(const std::vector<Keyed>& sorted, uint64_t key) {
  const auto found = std::ranges::lower_bound(sorted, key, {}, &Keyed::key);
  return found != sorted.end() && found->key == key ? &*found : nullptr;
}

std::string_view Outline::text(uint64_t id) const {
  const Keyed* record = find(strings, id);
  return record == nullptr ? "" : bytesAsText(file.subspan(record->position, record->bytes));
}

NoteRows Outline::notes(std::string_view kind, size_t columns) const {
  NoteRows rows;
  for (const std::string_view note : noteTexts) {
    auto [line, rest] = llvm::StringRef(note.data(), note.size()).split('\n');
    if (std::string_view(line) != kind) continue;
    while (!rest.empty()) {
      std::tie(line, rest) = rest.split('\n');
      std::vector<uint64_t> row;
      for (uint64_t value = 0; !line.consumeInteger(16, value); line = line.ltrim(' '))
        row.push_back(value);
      if (row.size() >= columns) rows.push_back(std::move(row));
    }
  }
  return rows;
}

Outline readOutline(Dump& dump, uint64_t number) {
  return OutlineReader(dump, number).read(number != 0);
}

}  // namespace jddr::hprof
