#include "jvm/heap_walk.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "base/parallel.h"
#include "base/text.h"
#include "dump/mapped_file.h"
#include "jvm/span_walker.h"

namespace jddr {
namespace {

// Large enough to pay for a sink, small enough to keep every core busy to the end.
constexpr uint64_t kPieceBytes = 4 << 20;
// Past this, the cut is likely inside a large array, which costs nothing to walk in order.
constexpr uint64_t kMaxGuessBytes = 64 << 10;

struct Stretch {
  size_t region = 0;
  const Span* span = nullptr;
  AddressRange range;
};

/// One task: several whole spans, or one cut of a large span.
using Piece = std::vector<Stretch>;

struct WalkedPiece {
  std::unique_ptr<ObjectSink> sink;  ///< Null if there was nowhere to start.
  Address start = 0;
  std::vector<SpanWalker::Result> results;  ///< One for each stretch.
};

std::vector<Piece> cutIntoPieces(const std::vector<Region>& regions) {
  std::vector<Piece> pieces;
  uint64_t room = 0;
  for (size_t index = 0; index < regions.size(); ++index) {
    for (const Span& span : regions[index].spans) {
      if (span.content != Span::Content::objects) continue;
      const bool isCut = span.range.size() > kPieceBytes;
      for (AddressRange rest = span.range; !rest.empty();) {
        const uint64_t bytes = isCut ? std::min(rest.size(), kPieceBytes) : rest.size();
        if (isCut || bytes > room) {
          pieces.emplace_back();
          room = isCut ? bytes : std::max(bytes, kPieceBytes);
        }
        pieces.back().push_back({index, &span, {rest.start, rest.start + bytes}});
        room -= bytes;
        rest.start += bytes;
      }
    }
  }
  return pieces;
}

uint64_t bytesOf(const Piece& piece) {
  uint64_t bytes = 0;
  for (const Stretch& stretch : piece) bytes += stretch.range.size();
  return bytes;
}

bool startsItsSpan(const Stretch& stretch) {
  return stretch.range.start == stretch.span->range.start;
}

/// The part of a region's usage that needs no walk.
RegionUsage usageOutsideWalk(const Region& region) {
  RegionUsage usage{.freeBytes = region.range.size()};
  for (const Span& span : region.spans) {
    usage.freeBytes -= span.range.size();
    if (span.content == Span::Content::objectData) usage.objectBytes += span.range.size();
    if (span.content == Span::Content::overhead) usage.overheadBytes += span.range.size();
  }
  return usage;
}

void reportSkipped(const Heap& heap, std::span<const SkippedBytes> skipped,
                   Diagnostics& diagnostics) {
  while (!skipped.empty()) {
    const SkippedBytes& first = skipped.front();
    const Region& region = *findByAddress(heap.regions(), first.range.start);
    size_t places = 0;
    uint64_t bytes = 0;
    for (; places < skipped.size() && region.range.contains(skipped[places].range.start); ++places)
      bytes += skipped[places].range.size();
    diagnostics.add(
        first.range.start,
        fmt::format("skipped {} in {} of the {} region at {}, first at {}: {}", humanBytes(bytes),
                    countOf(places, "place"), region.kind, hex(region.range.start),
                    hex(first.range.start), explainSkipped(heap, first).message));
    skipped = skipped.subspan(places);
  }
}

class ParallelWalk {
 public:
  ParallelWalk(const Jvm& jvm, const SinkFactory& makeSink)
      : memory_(jvm.memory()),
        walker_(jvm.memory(), jvm.heap(), jvm.objects().layout().alignment),
        makeSink_(makeSink),
        pieces_(cutIntoPieces(jvm.heap().regions())) {
    for (const Region& region : jvm.heap().regions())
      summary_.usage.push_back(usageOutsideWalk(region));
  }

  WalkSummary run(Work& work) {
    uint64_t totalBytes = 0;
    for (const Piece& piece : pieces_) totalBytes += bytesOf(piece);
    work.progress.begin("Walking the heap", totalBytes);
    std::vector<WalkedPiece> walked(pieces_.size());
    parallelInOrder(
        work.jobs, pieces_.size(),
        [&](size_t index) {
          walked[index] = walkAhead(pieces_[index]);
          work.progress.advance(bytesOf(pieces_[index]));
        },
        [&](size_t index) { return finish(pieces_[index], std::move(walked[index])); });
    return std::move(summary_);
  }

 private:
  WalkedPiece walkAhead(const Piece& piece) const {
    const Stretch& first = piece.front();
    if (startsItsSpan(first)) return walkFrom(piece, first.range.start);
    const AddressRange window{first.range.start, first.range.start + kMaxGuessBytes};
    const auto guess = walker_.findPlausibleStart(*first.span, window.intersection(first.range));
    return guess ? walkFrom(piece, *guess) : WalkedPiece{};
  }

  WalkedPiece walkFrom(const Piece& piece, Address start) const {
    WalkedPiece walked{makeSink_(), start};
    for (const auto& [region, span, range] : piece)
      walked.results.push_back(
          walker_.walk(*span, {std::max(start, range.start), range.end}, *walked.sink));
    const AddressRange all{start, piece.back().range.end};
    if (walked.sink->isLastReader() && all.size() <= 2 * kPieceBytes)
      memory_.dump().unmapForNow(clampedSlice(memory_.bytesFrom(start), 0, all.size()));
    return walked;
  }

  /// A guessed start counts only if the walk, carried on from the last piece, lands exactly on it.
  bool finish(const Piece& piece, WalkedPiece walked) {
    const Stretch& cut = piece.front();
    if (startsItsSpan(cut)) return commit(piece, walked);
    if (walked.sink) {
      if (!catchUp(cut, walked.start)) return false;
      if (next_ == walked.start) return commit(piece, walked);
    }
    return catchUp(cut, cut.range.end);
  }

  bool catchUp(const Stretch& cut, Address until) {
    if (next_ >= until) return true;
    const Piece bridge{{cut.region, cut.span, {next_, until}}};
    return commit(bridge, walkFrom(bridge, next_));
  }

  bool commit(const Piece& piece, const WalkedPiece& walked) {
    for (size_t i = 0; i < piece.size(); ++i) {
      const SpanWalker::Result& result = walked.results[i];
      summary_.usage[piece[i].region] += result.usage;
      summary_.skipped.insert(summary_.skipped.end(), result.skipped.begin(), result.skipped.end());
      next_ = result.next;
    }
    return walked.sink->commit();
  }

  const AddressSpace& memory_;
  SpanWalker walker_;
  const SinkFactory& makeSink_;
  std::vector<Piece> pieces_;
  WalkSummary summary_;
  Address next_ = 0;  ///< How far the committed pieces reach.
};

class FilteringSink : public ObjectSink {
 public:
  using Visitor = std::function<bool(const HeapObject&)>;

  FilteringSink(const std::vector<bool>& wantedClasses, const Visitor& visit)
      : wantedClasses_(wantedClasses), visit_(visit) {}

  void add(std::span<const HeapObject> objects) override {
    for (const HeapObject& object : objects)
      if (wantedClasses_[object.classIndex]) kept_.push_back(object);
  }
  bool commit() override { return std::ranges::all_of(kept_, std::cref(visit_)); }

 private:
  const std::vector<bool>& wantedClasses_;
  const Visitor& visit_;
  std::vector<HeapObject> kept_;
};

/// A store's objects are numbered, so there is nothing to guess or to step over.
WalkSummary walkStore(const HeapStore& store, Work& work, const SinkFactory& makeSink) {
  constexpr uint64_t kPieceObjects = 1 << 16;
  const uint64_t count = store.records(work).index.size();
  work.progress.begin("Walking the heap", count);
  std::vector<std::unique_ptr<ObjectSink>> sinks((count + kPieceObjects - 1) / kPieceObjects);
  const auto walk = [&](size_t piece) {
    sinks[piece] = makeSink();
    std::array<HeapObject, 512> batch;
    const uint64_t end = std::min(count, (piece + 1) * kPieceObjects);
    for (uint64_t first = piece * kPieceObjects; first < end; first += batch.size()) {
      const std::span objects(batch.data(), std::min<uint64_t>(batch.size(), end - first));
      store.describe(static_cast<ObjectId>(first), objects);
      sinks[piece]->add(objects);
    }
    work.progress.advance(end - piece * kPieceObjects);
  };
  parallelInOrder(work.jobs, sinks.size(), walk,
                  [&](size_t piece) { return std::exchange(sinks[piece], {})->commit(); });
  return {};
}

struct LastObjectSink : ObjectSink {
  void add(std::span<const HeapObject> objects) override { last = objects.back(); }
  bool commit() override { return true; }

  std::optional<HeapObject> last;
};

}  // namespace

RegionUsage& RegionUsage::operator+=(const RegionUsage& other) {
  objectBytes += other.objectBytes;
  freeBytes += other.freeBytes;
  overheadBytes += other.overheadBytes;
  unknownBytes += other.unknownBytes;
  objects += other.objects;
  return *this;
}

Problem explainSkipped(const Heap& heap, const SkippedBytes& skipped) {
  Problem problem;
  if (skipped.wrongLength) {
    problem.kind = "size";
    problem.message =
        fmt::format("the array's length overruns the next object; expected it to end by {}",
                    hex(skipped.range.end));
  } else {
    problem = heap.explainStuck(*skipped.span, skipped.range.start);
  }
  problem.address = skipped.range.start;
  problem.previousObject = skipped.previousObject;
  return problem;
}

HeapPresence measureHeapPresence(const Jvm& jvm, Diagnostics& diagnostics) {
  std::map<Absence, std::pair<Gap, uint64_t>> firstAndBytes;
  HeapPresence presence;
  for (const Region& region : jvm.heap().regions()) {
    for (const Span& span : region.spans) {
      if (span.content == Span::Content::overhead) continue;
      presence.usedBytes += span.range.size();
      for (const Gap& gap : jvm.memory().gapsIn(span.range))
        firstAndBytes.try_emplace(gap.absence, gap, 0).first->second.second += gap.range.size();
    }
  }
  for (const auto& [absence, missing] : firstAndBytes) {
    const auto& [first, bytes] = missing;
    presence.missingBytes += bytes;
    diagnostics.add(first.range.start,
                    fmt::format("{} of the heap's {} in use, from {}, {}", humanBytes(bytes),
                                humanBytes(presence.usedBytes), hex(first.range.start),
                                jvm.memory().explain(first)));
  }
  return presence;
}

WalkSummary walkHeap(const Jvm& jvm, Work& work, const SinkFactory& makeSink) {
  if (jvm.store() != nullptr) return walkStore(*jvm.store(), work, makeSink);
  // A walk can step over a gap inside an array without meeting it, so the gaps are asked for.
  measureHeapPresence(jvm, work.diagnostics);
  jvm.heap().prepare(work);
  WalkSummary summary = ParallelWalk(jvm, makeSink).run(work);
  reportSkipped(jvm.heap(), summary.skipped, work.diagnostics);
  return summary;
}

WalkSummary forEachObject(const Jvm& jvm, Work& work, const std::vector<bool>& wantedClasses,
                          const std::function<bool(const HeapObject&)>& visit) {
  return walkHeap(jvm, work, [&] { return std::make_unique<FilteringSink>(wantedClasses, visit); });
}

std::optional<HeapObject> objectContaining(const Jvm& jvm, Work& work, Address address) {
  if (const HeapStore* store = jvm.store()) {
    const ObjectId before = store->records(work).index.findAtOrBefore(address);
    HeapObject object{};
    if (before != kNoObject) store->describe(before, {&object, 1});
    return address - object.address < object.bytes ? std::optional(object) : std::nullopt;
  }
  const Region* region = findByAddress(jvm.heap().regions(), address);
  const Span* span = region == nullptr ? nullptr : findByAddress(region->spans, address);
  if (span == nullptr || span->content != Span::Content::objects) return std::nullopt;
  jvm.heap().prepare(work);
  const SpanWalker walker(jvm.memory(), jvm.heap(), jvm.objects().layout().alignment);
  LastObjectSink sink;
  walker.walk(*span, {span->range.start, address + 1}, sink);
  if (!sink.last || address - sink.last->address >= sink.last->bytes) return std::nullopt;
  // An array's size may count data that lies elsewhere, so its end is the walk's next step.
  const Address start = sink.last->address;
  if (walker.walk(*span, {start, start + 1}, sink).next <= address) return std::nullopt;
  return sink.last;
}

}  // namespace jddr
