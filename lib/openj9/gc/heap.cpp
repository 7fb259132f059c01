#include <array>

#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/copy_forward.h"
#include "openj9/gc/header_parser.h"
#include "openj9/gc/object_model.h"
#include "openj9/gc/region_table.h"
#include "openj9/parts.h"

namespace jddr::openj9::gc {
namespace {

class J9Heap : public Heap {
 public:
  J9Heap(const Jvm& jvm, Diagnostics& damage)
      : jvm_(jvm),
        parser_(J9ObjectModel::of(jvm).parser()),
        vmRegions_(readVmRegions(jvm, damage)),
        flushedMarks_(jvm, damage) {
    findOpenBuffers(damage);
    for (const VmRegion& source : vmRegions_) {
      Region region{source.range, "unknown", source.descriptor.address()};
      if (!damage.attempt("a region's descriptor is damaged", [&] {
            region.kind = kindOf(jvm, source);
            addSpans(source, region);
          })) {
        region.spans.clear();
        addObjectSpans(region, region.range, openBuffers_);
      }
      regions_.push_back(std::move(region));
    }
    damage.attempt("the table of off-heap arrays ends early", [&] { addOffHeapRegions(); });
    std::ranges::sort(regions_, {}, &Region::range);
    if (isUnwalkable(damage))
      damage.add(
          "the collector was marking or compacting, so objects may be missed or counted twice");
  }

  const std::vector<Region>& regions() const override { return regions_; }
  void scan(Scan& scan) const override { scanSpan(parser_, markBits_, scan); }
  Problem explainStuck(const Span& /*span*/, Address address) const override {
    return parser_.explain(address);
  }
  std::vector<AddressRange> openBuffers() const override { return openBuffers_; }

  std::vector<FreePool> freePools(Diagnostics& diagnostics) const override {
    return readFreePools(jvm_, vmRegions_, diagnostics);
  }

  const HeapChecker& checker() const override {
    std::call_once(checkerMade_, [&] { checker_ = makeChecker(jvm_, vmRegions_); });
    return *checker_;
  }

 private:
  /// Copying leaves a trail of forwarded headers. These phases leave none, or have no true marks.
  bool isUnwalkable(Diagnostics& damage) const {
    if (policyOf(jvm_) != Policy::balanced) return isCompacting(jvm_, damage);
    return isCollecting(jvm_) && std::ranges::none_of(vmRegions_, [&](const VmRegion& region) {
             return isEvacuating(jvm_, region);
           });
  }

  void findOpenBuffers(Diagnostics& damage) {
    for (const OpenBuffer& buffer : readAllocationBuffers(jvm_, damage)) {
      AddressRange unused = buffer.unused;
      if (buffer.isActive) {
        damage.attempt("cannot read a thread's last object", [&] {
          unused.start = policyOf(jvm_) == Policy::metronome
                             ? finishedCellsUpTo(unused.start)
                             : finishedUpTo({buffer.base, unused.start});
        });
      }
      addOpenBuffer(unused, damage);
    }
    for (const OpenBuffer& buffer : readCopyBuffers(jvm_, damage))
      addOpenBuffer(buffer.unused, damage);
    std::ranges::sort(openBuffers_);
  }

  void addOpenBuffer(AddressRange buffer, Diagnostics& damage) {
    if (buffer.empty()) return;
    const VmRegion* region = findByAddress(vmRegions_, buffer.start);
    if (region != nullptr && region->range.contains(buffer)) {
      openBuffers_.push_back(buffer);
    } else {
      damage.add(buffer.start, "a thread's allocation buffer lies in no region");
    }
  }

  /// Where a linear walk of `range` stops, and how many objects it passes.
  std::pair<Address, uint64_t> walk(AddressRange range) const {
    const Span span{range};
    std::array<HeapObject, 64> batch;
    Scan step{.span = &span, .next = range.start, .until = range.end, .objects = batch};
    uint64_t objects = 0;
    while (!step.stuck && step.next < range.end) {
      step.bytes = jvm_.memory().bytes(step.next, range.end - step.next);
      scan(step);
      objects += step.count;
    }
    return {step.next, objects};
  }

  /// A running thread takes the room for an object before it writes the header. So what cannot be
  /// read at the end of its buffer is no damage, unless objects follow it.
  Address finishedUpTo(AddressRange used) const {
    constexpr uint64_t kMaxBufferBytes = 16 << 20;
    constexpr uint64_t kMaxObjectBytes = 64 << 10;
    if (used.empty() || used.size() > kMaxBufferBytes ||
        !jvm_.memory().has(used.start, used.size()))
      return used.end;
    const Address stuck = walk(used).first;
    if (used.end - stuck > kMaxObjectBytes) return used.end;
    for (Address start = stuck; start < used.end; start += parser_.format().alignment)
      if (const auto [end, objects] = walk({start, used.end}); end == used.end && objects > 1)
        return used.end;
    return stuck;
  }

  /// The same where objects take cells: the last may still have the header of a run of free ones.
  Address finishedCellsUpTo(Address end) const {
    const VmRegion* region = findByAddress(vmRegions_, end - 1);
    if (region == nullptr || !region->hasCells()) return end;
    const uint64_t cellBytes = cellBytesOf(*region);
    if ((end - region->range.start) % cellBytes != 0) return end;
    const Parsed last = parser_.parse(end - cellBytes);
    const bool isFinished = last.kind == Parsed::Kind::object && last.heapBytes <= cellBytes;
    return isFinished || last.kind == Parsed::Kind::missing ? end : end - cellBytes;
  }

  void addSpans(const VmRegion& source, Region& region) {
    if (source.isFree()) return;
    if (source.hasCells()) return addCells(source, region);
    if (source.type == "SEGREGATED_LARGE") return addLargeObject(region);
    if (source.type == "ARRAYLET_LEAF") return addLeaves(source, region);
    AddressRange used = region.range;
    if (source.isBumpAllocated()) {
      const auto pool = MM_MemoryPoolBumpPointerPointer::cast(source.descriptor._memoryPool());
      used = used.intersection({used.start, pool._allocatePointer().address()});
    }
    if (!source.hasMarkMap() || isEvacuating(jvm_, source))
      return addObjectSpans(region, used, openBuffers_);
    markBits_.push_back(flushedMarks_.slice(region.range));
    addObjectSpans(region, used, openBuffers_, kMarked, markBits_.size() - 1);
  }

  void addCells(const VmRegion& source, Region& region) const {
    const uint64_t cellBytes = cellBytesOf(source);
    const Address end = region.range.end - region.range.size() % cellBytes;
    addObjectSpans(region, {region.range.start, end}, openBuffers_, kCells, cellBytes);
    addOverheadFrom(end, region);
  }

  void addLargeObject(Region& region) const {
    const Parsed object = parser_.parse(region.range.start);
    const bool fits =
        object.kind == Parsed::Kind::object && object.heapBytes <= region.range.size();
    const uint64_t bytes = fits ? object.heapBytes : region.range.size();
    addObjectSpans(region, {region.range.start, region.range.start + bytes}, {}, kCells, bytes);
    addOverheadFrom(region.range.start + bytes, region);
  }

  void addLeaves(const VmRegion& source, Region& region) const {
    // With off-heap arrays, these regions are only set aside, to keep the heap within its limit.
    if (parser_.format().offHeap) return addOverheadFrom(region.range.start, region);
    const uint64_t leafBytes = parser_.format().leafBytes;
    if (leafBytes == 0 || leafBytes >= region.range.size()) {
      region.spans.push_back({region.range, Span::Content::objectData});
      return;
    }
    const PointerPointer spines =
        MM_HeapRegionDescriptorSegregatedPointer::cast(source.descriptor)._arrayletBackPointers();
    for (uint64_t index = 0; index < region.range.size() / leafBytes; ++index) {
      const Address leaf = region.range.start + index * leafBytes;
      if (!spines.at(index).isNull())
        region.spans.push_back({{leaf, leaf + leafBytes}, Span::Content::objectData});
    }
  }

  static void addOverheadFrom(Address start, Region& region) {
    if (start < region.range.end)
      region.spans.push_back({{start, region.range.end}, Span::Content::overhead});
  }

  void addOffHeapRegions() {
    const auto sparse = extensionsOf(jvm_).largeObjectVirtualMemory();
    if (!parser_.format().offHeap || !sparse || sparse->isNull()) return;
    forEachInHashTable(sparse->_sparseDataPool()._objectToSparseDataTable(), [&](VoidPointer each) {
      constexpr uint64_t kMaxArrayBytes = uint64_t{INT32_MAX} * 8 + 8;
      const auto entry = MM_SparseDataTableEntryPointer::cast(each);
      const AddressRange range = entry._dataPtr().extent(entry._size());
      if (range.empty() || range.size() > kMaxArrayBytes ||
          (!vmRegions_.empty() &&
           !range.intersection({vmRegions_.front().range.start, vmRegions_.back().range.end})
                .empty()))
        throw CorruptData(entry.address(), "its bounds are impossible");
      regions_.push_back(
          {range, "off-heap", entry.address(), {{range, Span::Content::objectData}}});
    });
  }

  const Jvm& jvm_;
  const HeaderParser& parser_;
  std::vector<VmRegion> vmRegions_;
  FlushedMarks flushedMarks_;
  std::vector<AddressRange> openBuffers_;
  std::vector<MarkBits> markBits_;
  std::vector<Region> regions_;
  mutable std::once_flag checkerMade_;
  mutable std::unique_ptr<HeapChecker> checker_;
};

}  // namespace

std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<J9Heap>(jvm, damage);
}

}  // namespace jddr::openj9::gc
