#include <utility>

#include "hotspot/gc/checker.h"
#include "hotspot/gc/kernel.h"
#include "hotspot/gc/open_buffers.h"
#include "hotspot/parts.h"

namespace jddr::hotspot {
namespace {

bool hasLayout(std::span<const Space> spaces, Space::Layout layout) {
  return std::ranges::find(spaces, layout, &Space::layout) != spaces.end();
}

/// G1 gives a humongous array its regions and a blank header, clears it, and only then sets its
/// class.
void dropUnfinishedHumongous(const Jvm& jvm, unsigned allocators, std::vector<Space>& spaces,
                             Diagnostics& damage) {
  const ObjectFormat& format = objectsOf(jvm).shapes().format();
  for (Space& space : spaces) {
    if (allocators == 0 || space.layout != Space::Layout::oneObject || space.used.empty()) continue;
    const Bytes header = jvm.memory().bytesFrom(space.used.start);
    if (header.size() < format.headerBytes || format.classWordOf(header.data()) != 0) continue;
    --allocators;
    space.used.end = space.used.start;
    damage.warn("a humongous object has no class yet, while a thread allocates: it counts as free");
  }
}

/// A collection ends by making the allocation that asked for it. That memory has stale contents
/// until its thread wakes, which waits in the VM though its method is Java and is running.
bool awaitsAllocation(const Jvm& jvm, std::span<const Address> waiting) {
  if (waiting.empty()) return false;
  try {
    for (const Thread& thread : jvm.threads().all()) {
      if (!thread.hasState || thread.state != ThreadState::runnable ||
          !std::ranges::binary_search(waiting, thread.address))
        continue;
      Diagnostics reportedWithThreads;
      const std::vector<Frame> frames = jvm.threads().frames(thread, reportedWithThreads);
      if (!frames.empty() && frames.front().type != FrameType::native) return true;
    }
  } catch (const CorruptData&) {  // The heap is walked without the threads, then.
  } catch (const Unanswerable&) {
  }
  return false;
}

/// Whether all of `losses` are in the stacks of running threads, which a healthy VM has too.
bool comesFromRunning(const Jvm& jvm, std::span<const Address> running, const Diagnostics& losses) {
  Diagnostics expected;
  try {
    for (const Thread& thread : jvm.threads().all())
      if (std::ranges::binary_search(running, thread.address))
        jvm.threads().slots(thread, expected);
  } catch (const CorruptData&) {
    return false;
  } catch (const Unanswerable&) {
    return false;
  }
  return std::ranges::all_of(losses, [&](const Diagnostic& loss) {
    return std::ranges::find(expected, loss.address, &Diagnostic::address) != expected.end();
  });
}

/// Memory that a thread or the collector is filling, but that the VM does not export as such,
/// holds stale objects. Those spaces cannot be parsed.
std::vector<Space> readSpacesToWalk(const Jvm& jvm, const OpenBuffers& buffers,
                                    Diagnostics& damage) {
  std::vector<Space> spaces = readSpaces(jvm.context(), damage);
  // A buffer hides whatever lies in it, so it must end within what its space has handed out.
  Address previousEnd = 0;
  for (const AddressRange& buffer : buffers.unused) {
    const Space* space = findByAddress(spaces, buffer.start);
    if (buffer.empty() || space == nullptr || space->layout != Space::Layout::contiguous) continue;
    if (buffer.start < std::exchange(previousEnd, buffer.end) || buffer.end > space->used.end)
      damage.add(buffer.start, "a thread's allocation buffer overlaps another, or its space's top");
  }
  if (!isInCollectionPause(jvm.context()))
    dropUnfinishedHumongous(jvm, buffers.allocatorsInVm, spaces, damage);
  const auto giveUpParsing = [&](bool eden, const std::string& why) {
    for (Space& space : spaces) {
      const bool isEden = space.kind == "eden" || space.kind == "heap";
      if (isEden != eden || space.layout != Space::Layout::contiguous) continue;
      space.layout = Space::Layout::unparsable;
      damage.warn(why + ", only reachable objects are listed");
    }
  };
  if (buffers.mayBeIncomplete || awaitsAllocation(jvm, buffers.waitingWithNone))
    giveUpParsing(true, "a thread was taking a new allocation buffer: where threads allocate");
  if (objectsOf(jvm).references().forwarding().phase() == Forwarding::Phase::copying)
    giveUpParsing(false, "a collection was copying objects: outside eden");
  return spaces;
}

/// No object is in unmapped memory. This also bounds the marks for a damaged space.
void dropUnmappedEnds(const AddressSpace& memory, std::vector<Space>& spaces) {
  for (Space& space : spaces) {
    const std::vector<Gap> gaps = memory.gapsIn(space.used);
    const auto unmapped = std::ranges::find(gaps, Absence::unmapped, &Gap::absence);
    if (unmapped != gaps.end()) space.used.end = unmapped->range.start;
  }
}

class HotSpotHeap final : public Heap {
 public:
  HotSpotHeap(const Jvm& jvm, Diagnostics& damage)
      : jvm_(jvm),
        memory_(jvm.memory()),
        objects_(objectsOf(jvm)),
        buffers_(readOpenBuffers(jvm.context(), objects_, damage)),
        spaces_(readSpacesToWalk(jvm, buffers_, damage)),
        kernel_(jvm.context(), objects_, hasLayout(spaces_, Space::Layout::freeChunks)),
        checker_(jvm, spaces_, buffers_.activeTops, reached_) {
    if (hasLayout(spaces_, Space::Layout::unparsable)) dropUnmappedEnds(memory_, spaces_);
    regions_.reserve(spaces_.size());
    for (size_t index = 0; index < spaces_.size(); ++index) regions_.push_back(regionOf(index));
    if (!objects_.shapes().hasFillerClasses() && !hasLayout(spaces_, Space::Layout::unparsable))
      jvm.context().noteRecognised("the int[]s that only fill gaps in the heap");
  }

  const std::vector<Region>& regions() const override { return regions_; }

  void prepare(Work& work) const override {
    const std::scoped_lock lock(preparing_);
    if (!preparationDamage_) {
      Diagnostics damage;
      if (hasLayout(spaces_, Space::Layout::unparsable)) {
        trace(work, damage);
      } else {
        findFillers(work, damage);
      }
      preparationDamage_ = std::move(damage);
    }
    work.diagnostics.merge(*preparationDamage_);
  }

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
  void trace(Work& work, Diagnostics& damage) const {
    reached_.emplace(jvm_, spaces_, work, damage);
    for (size_t index = 0; index < spaces_.size(); ++index) {
      if (spaces_[index].layout == Space::Layout::unparsable)
        kernel_.setMarks(index, reached_->marksOf(index));
    }
  }

  void findFillers(const Work& work, Diagnostics& damage) const {
    const Class* intArray = jvm_.classes().find("int[]");
    if (intArray == nullptr || objects_.shapes().hasFillerClasses() ||
        objects_.references().forwarding().phase() != Forwarding::Phase::none)
      return;
    Diagnostics roots;
    kernel_.setFillers(intArray->index,
                       findIntArrayFillers(jvm_, *intArray, regions_, work.jobs, &roots));
    if (roots.complete()) return;
    const std::string loss =
        "fillers count as int[], since some roots are unknown: " + roots[0].message;
    if (comesFromRunning(jvm_, buffers_.running, roots)) return damage.warn(loss);
    damage.add(loss);
  }

  Region regionOf(size_t index) {
    const Space& space = spaces_[index];
    Region region{space.range, std::string(space.kind), space.descriptor, {}};
    const auto add = [&](AddressRange range, ScanMethod method) {
      addObjectSpans(region, range, {}, static_cast<uint32_t>(method), index);
    };
    switch (space.layout) {
      case Space::Layout::oneObject: add(firstObjectOf(space), ScanMethod::contiguous); break;
      case Space::Layout::freeChunks: add(space.used, ScanMethod::freeChunks); break;
      case Space::Layout::unparsable: add(space.used, ScanMethod::marked); break;
      case Space::Layout::contiguous: {
        AddressRange rest = space.used;
        if (space.marks) {
          kernel_.setMarks(index, *space.marks);
          add(space.marks->covered, ScanMethod::marked);
          rest.start = space.marks->covered.end;
        }
        addObjectSpans(region, rest, buffers_.unused);
      }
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

  const Jvm& jvm_;
  const AddressSpace& memory_;
  const HotSpotObjects& objects_;
  OpenBuffers buffers_;
  std::vector<Space> spaces_;
  std::vector<Region> regions_;
  // prepare() completes these.
  mutable std::mutex preparing_;
  mutable std::optional<Diagnostics> preparationDamage_;
  mutable Kernel kernel_;
  mutable std::optional<ReachedObjects> reached_;
  HotSpotChecker checker_;
};

}  // namespace

std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<HotSpotHeap>(jvm, damage);
}

}  // namespace jddr::hotspot
