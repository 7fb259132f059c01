#include "hotspot/gc/heap.h"

#include "hotspot/gc/checker.h"
#include "hotspot/gc/collector.h"
#include "hotspot/gc/fillers.h"
#include "hotspot/gc/kernel.h"
#include "hotspot/gc/open_buffers.h"

namespace jddr::hotspot {
namespace {

bool hasLayout(std::span<const Space> spaces, Space::Layout layout) {
  return std::ranges::find(spaces, layout, &Space::layout) != spaces.end();
}

/// Memory that a thread or the collector is filling, but that the VM does not export as such,
/// holds stale objects. Those spaces cannot be parsed.
std::vector<Space> readSpacesToWalk(const Jvm& jvm, const OpenBuffers& buffers,
                                    Diagnostics& damage) {
  std::vector<Space> spaces = readSpaces(jvm.context(), damage);
  const auto giveUpParsing = [&](bool eden, const std::string& why) {
    for (Space& space : spaces) {
      const bool isEden = space.kind == "eden" || space.kind == "heap" || space.kind == "regular";
      if (isEden != eden || space.layout != Space::Layout::contiguous) continue;
      space.layout = Space::Layout::unparsable;
      damage.warn(why + ", only reachable objects are listed");
    }
  };
  if (buffers.mayBeIncomplete)
    giveUpParsing(true, "a thread was taking a new allocation buffer: where threads allocate");
  // Serial copies one object at a time; the others copy into buffers.
  if (objectsOf(jvm).references().forwarding().phase() == Forwarding::Phase::copying &&
      collectorOf(jvm.context()) != Collector::serial)
    giveUpParsing(false, "a collection was copying objects: outside eden");
  return spaces;
}

class HotSpotHeap final : public Heap {
 public:
  HotSpotHeap(const Jvm& jvm, Diagnostics& damage)
      : memory_(jvm.memory()),
        objects_(objectsOf(jvm)),
        buffers_(readOpenBuffers(jvm.context(), objects_, damage)),
        spaces_(readSpacesToWalk(jvm, buffers_, damage)),
        kernel_(jvm.context(), objects_, hasLayout(spaces_, Space::Layout::freeChunks)),
        reached_(hasLayout(spaces_, Space::Layout::unparsable)
                     ? std::make_unique<ReachedObjects>(jvm, spaces_, damage)
                     : nullptr),
        checker_(jvm, spaces_, buffers_.activeTops, reached_.get()) {
    for (size_t index = 0; index < spaces_.size(); ++index) regions_.push_back(regionOf(index));
    const Class* intArray = jvm.classes().find("int[]");
    if (intArray != nullptr && !objects_.shapes().hasFillerClasses() && !reached_ &&
        objects_.references().forwarding().phase() == Forwarding::Phase::none)
      kernel_.setFillers(intArray->index, findIntArrayFillers(jvm, *intArray, regions_));
  }

  const std::vector<Region>& regions() const override { return regions_; }
  void scan(Scan& scan) const override { kernel_.scan(scan); }
  std::vector<AddressRange> openBuffers() const override { return buffers_.unused; }
  const HeapChecker& checker() const override { return checker_; }

  Problem explainStuck(const Span& /*span*/, Address address) const override {
    return objects_.explainNoObject(address);
  }

  std::vector<FreePool> freePools(Diagnostics& diagnostics) const override {
    std::vector<FreePool> pools;
    for (const Space& space : spaces_) {
      if (space.layout != Space::Layout::freeChunks) continue;
      pools.push_back({.name = "CMS old space", .address = space.descriptor});
      diagnostics.attempt("the free chunks stop early",
                          [&] { findFreeChunks(space, pools.back().entries); });
    }
    return pools;
  }

 private:
  Region regionOf(size_t index) {
    const Space& space = spaces_[index];
    Region region{space.range, std::string(space.kind), space.descriptor, {}};
    const auto add = [&](AddressRange range, ScanMethod method, uint64_t parameter = 0) {
      addObjectSpans(region, range, {}, static_cast<uint32_t>(method), parameter);
    };
    const auto addMarked = [&](const MarkBitmap& marks) {
      add(marks.covered, ScanMethod::marked, kernel_.addMarks(marks));
    };
    switch (space.layout) {
      case Space::Layout::oneObject: add(firstObjectOf(space), ScanMethod::contiguous); break;
      case Space::Layout::freeChunks: add(space.used, ScanMethod::freeChunks); break;
      case Space::Layout::unparsable: addMarked(reached_->marksOf(index)); break;
      case Space::Layout::contiguous:
        if (space.marks) addMarked(*space.marks);
        addObjectSpans(region,
                       {space.marks ? space.marks->covered.end : space.used.start, space.used.end},
                       buffers_.unused);
    }
    return region;
  }

  /// G1 puts a filler after a humongous object.
  AddressRange firstObjectOf(const Space& space) const {
    const Step step = objects_.shapes().measure(memory_.bytesFrom(space.used.start));
    if (step.kind == Step::Kind::stuck) return space.used;
    return space.used.intersection({space.used.start, space.used.start + step.heapBytes});
  }

  /// The lists' heads are not exported, so the chunks are found where they lie.
  void findFreeChunks(const Space& space, std::vector<FreeEntry>& entries) const {
    const Span span{.range = space.used, .method = static_cast<uint32_t>(ScanMethod::freeChunks)};
    HeapObject object{};
    for (Address next = span.range.start; next < span.range.end;) {
      Scan step{&span, memory_.bytesFrom(next), next, next + 1, {&object, 1}};
      kernel_.scan(step);
      if (step.next == next) throw CorruptData(next, objects_.explainNoObject(next).message);
      if (kernel_.freeChunkBytes(step.bytes) != 0) entries.push_back({next, step.next - next});
      next = step.next;
    }
  }

  const AddressSpace& memory_;
  const HotSpotObjects& objects_;
  OpenBuffers buffers_;
  std::vector<Space> spaces_;
  Kernel kernel_;
  std::unique_ptr<ReachedObjects> reached_;
  HotSpotChecker checker_;
  std::vector<Region> regions_;
};

}  // namespace

std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<HotSpotHeap>(jvm, damage);
}

}  // namespace jddr::hotspot
