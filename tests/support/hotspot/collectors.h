#pragma once

#include "support/hotspot/hotspot_vm.h"

// Each of these divides a HotSpotVm's heap, whose first area holds the mirrors. Fill the areas,
// then call open().
namespace jddr::test::hotspot {

/// Serial or, in an older VM, CMS.
struct GenerationalHeap {
  explicit GenerationalHeap(HotSpotVm& vm, bool cms = false);

  void addFreeChunk(uint64_t bytes);
  std::unique_ptr<OpenedVm> open(bool collecting = false);

  HotSpotVm& vm;
  bool cms;
  Area& old = vm.oldArea;
  Area from{{old.range.end, old.range.end + (64 << 10)}};
  Area to{{from.range.end, from.range.end + (64 << 10)}};
  Area eden{{to.range.end, vm.heap.end}};
};

class G1Heap {
 public:
  static constexpr uint64_t kRegionBytes = 64 << 10;
  enum Tag {
    kFree = 0,
    kEden = 2,
    kSurvivor = 3,
    kStartsHumongous = 4,
    kContinuesHumongous = 5,
    kOld = 8
  };

  explicit G1Heap(HotSpotVm& vm) : vm_(vm) {}

  /// The next `count` regions; more than one only for a humongous object.
  Area& add(Tag tag, unsigned count = 1);
  /// Says that of the objects now in `area`, only `live` survived the last marking.
  void mark(const Area& area, const std::vector<Address>& live);
  std::unique_ptr<OpenedVm> open(bool collecting = false);

 private:
  void describe();
  Address writeRegion(uint32_t index, Tag tag, const Area& area);
  Address writeMarker(Address heap);

  HotSpotVm& vm_;
  std::map<Address, std::pair<Area, Tag>> areas_;
  std::map<Address, Address> markedBelow_;
  std::vector<Address> marked_;
};

/// Generational ZGC, with one small page. The VM needs full references and `kHeapStart`.
class ZHeap {
 public:
  static constexpr Address kHeapStart = Address{1} << 42;
  enum Generation { kYoung, kOld };

  explicit ZHeap(HotSpotVm& vm) : vm_(vm) {}

  /// A reference that has missed the last relocation of those generations.
  uint64_t color(Address object, bool missedYoung = false, bool missedOld = false) const;
  /// Says that the last relocation moved an object there from a page that is now gone.
  Address pretendMoved(Generation generation, Address object);
  std::unique_ptr<OpenedVm> open();

  Area page{{kHeapStart + (64 << 10), kHeapStart + HotSpotVm::kHeapBytes}};

 private:
  void describe();
  Address writeForwarding(Generation generation);
  void writeMap(Address map, uint64_t granule, Address entry);

  HotSpotVm& vm_;
  std::array<std::vector<Address>, 2> moved_;
};

}  // namespace jddr::test::hotspot
