#include "heapdump/hprof/survey.h"

#include <bit>

#include "base/parallel.h"
#include "base/text.h"

namespace jddr::hprof {
namespace {

// Each piece has its own tallies, so there should not be many.
constexpr uint64_t kLeastPieceBytes = 1 << 20;
constexpr uint64_t kMostPieceBytes = 64 << 20;
constexpr uint64_t kUsualPieces = 64;
// Past this, a cut is likely inside a large array, which costs nothing to step over.
constexpr uint64_t kMaxGuessBytes = 64 << 10;
// Only damage makes so many, each of which takes memory.
constexpr size_t kMaxTallies = 1 << 22;

uint64_t secondKeyOf(const InstanceTally& tally) { return tally.fieldBytes; }
uint64_t secondKeyOf(const ArrayTally& tally) { return tally.elementCode; }

/// Tallies by their first two members, in the order in which they were met.
template <class Tally>
class TallyTable {
 public:
  /// Valid until the next call.
  [[gnu::always_inline]] Tally& at(Address classId, uint64_t second) {
    for (size_t slot = slotOf(classId, second);; slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] == 0) [[unlikely]]
        return add(classId, second, slot);
      Tally& tally = tallies[slots_[slot] - 1];
      if (tally.classId == classId && secondKeyOf(tally) == second) [[likely]]
        return tally;
    }
  }

  std::vector<Tally> tallies;

 private:
  size_t slotOf(Address classId, uint64_t second) const {
    return (classId + second) * 0x9E3779B97F4A7C15U >> shift_;
  }

  [[gnu::noinline]] Tally& add(Address classId, uint64_t second, size_t slot) {
    if (tallies.size() == kMaxTallies)
      throw Unanswerable(
          "the file has objects of more than {} classes, which is the limit; it is "
          "likely damaged",
          withCommas(kMaxTallies));
    tallies.push_back({classId, second});
    slots_[slot] = static_cast<uint32_t>(tallies.size());
    if (tallies.size() * 4 < slots_.size()) return tallies.back();
    slots_.assign(slots_.size() * 2, 0);
    --shift_;
    for (uint32_t index = 0; index < tallies.size(); ++index) {
      slot = slotOf(tallies[index].classId, secondKeyOf(tallies[index]));
      while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = index + 1;
    }
    return tallies.back();
  }

  std::vector<uint32_t> slots_ = std::vector<uint32_t>(256);
  unsigned shift_ = 64 - 8;
};

/// The entries that start in `starts`, of a segment that ends at `end`.
struct Stretch {
  AddressRange starts;
  uint64_t end = 0;
  bool isCut = false;  ///< It does not start where its segment does.
};

using Piece = std::vector<Stretch>;

struct Findings {
  void merge(const Findings& later) {
    for (const InstanceTally& each : later.instances.tallies) {
      InstanceTally& own = instances.at(each.classId, each.fieldBytes);
      own.count += each.count;
      if (each.leastGap < own.leastGap)
        std::tie(own.leastGap, own.tightest) = std::pair(each.leastGap, each.tightest);
    }
    for (const ArrayTally& each : later.arrays.tallies) {
      ArrayTally& own = arrays.at(each.classId, each.elementCode);
      own.elements += each.elements;
      for (size_t i = 0; i < own.counts.size(); ++i) own.counts[i] += each.counts[i];
    }
    classes.insert(classes.end(), later.classes.begin(), later.classes.end());
    roots.insert(roots.end(), later.roots.begin(), later.roots.end());
    skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
    spread.merge(later.spread);
  }

  TallyTable<InstanceTally> instances;
  TallyTable<ArrayTally> arrays;
  std::vector<uint64_t> classes;
  std::vector<uint64_t> roots;
  heapdump::AddressSpread spread;
  std::vector<AddressRange> whole;
  std::vector<AddressRange> skipped;
  uint64_t first = 0;  ///< Where the walk began, and where the next one should.
  uint64_t next = 0;
};

template <class Id>
uint64_t tallyEntries(Bytes file, AddressRange starts, uint64_t end, Findings& found) {
  using Form = EntryForm<Id>;
  InstanceTally none;
  InstanceTally* previous = &none;
  Address previousAddress = 0;
  const auto tallyArray = [&](Address classId, uint8_t code, uint32_t length) {
    ArrayTally& tally = found.arrays.at(classId, code);
    tally.elements += length;
    ++tally.counts[length % ArrayTally::kResidues];
    previous = &none;
  };
  return walkEntries<Id>(
      file, starts, end, [&](const uint8_t* entry) __attribute__((always_inline)) {
        const Entry tag{*entry};
        const Address address = Form::address(entry);
        if ((tag < Entry::instance || tag > Entry::primitiveArray) &&
            tag != Entry::arrayWithoutData) [[unlikely]] {
          (tag == Entry::classDump ? found.classes : found.roots)
              .push_back(static_cast<uint64_t>(entry - file.data()));
          return;
        }
        found.spread.add(address);
        if (address - previousAddress < previous->leastGap) [[unlikely]] {
          previous->leastGap = address - previousAddress;
          previous->tightest = previousAddress;
        }
        previousAddress = address;
        if (tag == Entry::instance) {
          previous = &found.instances.at(Form::classOfInstance(entry), Form::fieldBytes(entry));
          ++previous->count;
        } else if (tag == Entry::objectArray) {
          tallyArray(Form::classOfArray(entry), kReferenceCode, Form::length(entry));
        } else {
          tallyArray(0, Form::elementCode(entry), Form::length(entry));
        }
      });
}

std::vector<Piece> cutIntoPieces(const std::vector<AddressRange>& segments) {
  const uint64_t pieceBytes =
      std::clamp((segments.back().end - segments.front().start) / kUsualPieces, kLeastPieceBytes,
                 kMostPieceBytes);
  std::vector<Piece> pieces;
  uint64_t room = 0;
  for (const AddressRange& segment : segments) {
    const bool isLarge = segment.size() > 2 * pieceBytes;
    for (uint64_t start = segment.start; start < segment.end;) {
      const uint64_t end = isLarge ? std::min(segment.end, start + pieceBytes) : segment.end;
      if (isLarge || room == 0) {
        pieces.emplace_back();
        room = isLarge ? 0 : pieceBytes;
      }
      pieces.back().push_back({{start, end}, segment.end, start != segment.start});
      room -= std::min(room, end - start);
      start = end;
    }
  }
  return pieces;
}

/// As the heap walk does, it starts a piece inside a segment at a guess, which counts only if the
/// walk from the piece before lands exactly there.
class Surveyor {
 public:
  Surveyor(const Outline& outline, bool isCut)
      : file_(outline.file),
        idBytes_(outline.idBytes),
        isCut_(isCut),
        pieces_(cutIntoPieces(outline.segments)) {}

  Survey run(Work& work) {
    work.progress.begin("Reading the heap dump", pieces_.size());
    std::vector<std::optional<Findings>> found(pieces_.size());
    parallelInOrder(
        work.jobs, pieces_.size(), [&](size_t index) { found[index] = walkAhead(pieces_[index]); },
        [&](size_t index) {
          finish(pieces_[index], std::exchange(found[index], {}));
          work.progress.advance(1);
          return true;
        });
    all_.spread.tidy();
    result_.instances = std::move(all_.instances.tallies);
    result_.arrays = std::move(all_.arrays.tallies);
    result_.classes = std::move(all_.classes);
    result_.roots = std::move(all_.roots);
    result_.spread = std::move(all_.spread);
    reportSkipped();
    return std::move(result_);
  }

 private:
  std::optional<Findings> walkAhead(const Piece& piece) const {
    const auto& [starts, end, isCut] = piece.front();
    if (!isCut) return walk(piece, starts.start);
    const auto guess = findPlausibleEntry(
        file_, starts.intersection({starts.start, starts.start + kMaxGuessBytes}), end, idBytes_);
    return guess ? std::optional(walk(piece, *guess)) : std::nullopt;
  }

  Findings walk(const Piece& piece, uint64_t first) const {
    Findings found{.first = first};
    for (const auto& [starts, end, isCut] : piece) {
      for (found.next = std::max(first, starts.start); found.next < starts.end;) {
        const uint64_t start = found.next;
        found.next =
            (idBytes_ == 4 ? tallyEntries<uint32_t>
                           : tallyEntries<uint64_t>)(file_, {start, starts.end}, end, found);
        if (found.next != start) found.whole.push_back({start, found.next});
        if (found.next >= starts.end) break;
        const uint64_t stuck = found.next;
        found.next = isLastOfCutFile(stuck, end)
                         ? end
                         : findPlausibleEntry(file_, {stuck + 1, starts.end}, end, idBytes_)
                               .value_or(starts.end);
        if (!isLastOfCutFile(stuck, end)) found.skipped.push_back({stuck, found.next});
      }
    }
    return found;
  }

  /// Whether the entry there is one that the file's end has cut, so that the rest is its data.
  bool isLastOfCutFile(uint64_t position, uint64_t end) const {
    constexpr uint64_t kLongestRoot = 17;
    const Entry tag{file_[position]};
    return isCut_ && end == file_.size() &&
           (end - position < kLongestRoot ||
            (tag >= Entry::classDump && tag <= Entry::primitiveArray));
  }

  void finish(const Piece& piece, std::optional<Findings> found) {
    if (piece.front().isCut && (!found || found->first != next_)) {
      if (next_ >= piece.front().starts.end) return;
      found = walk(piece, next_);
    }
    next_ = found->next;
    all_.merge(*found);
    result_.pieces.push_back(std::move(found->whole));
  }

  void reportSkipped() {
    if (all_.skipped.empty()) return;
    uint64_t bytes = 0;
    for (const AddressRange& each : all_.skipped) bytes += each.size();
    result_.damage.add(
        fmt::format("the file is damaged: {} of its heap, from offset {}, are no "
                    "objects, and were skipped",
                    humanBytes(bytes), withCommas(all_.skipped.front().start)));
  }

  Bytes file_;
  unsigned idBytes_;
  bool isCut_;
  std::vector<Piece> pieces_;
  Findings all_;
  Survey result_;
  uint64_t next_ = 0;
};

}  // namespace

Survey surveyHeap(const Outline& outline, bool isCut, Work& work) {
  return Surveyor(outline, isCut).run(work);
}

}  // namespace jddr::hprof
