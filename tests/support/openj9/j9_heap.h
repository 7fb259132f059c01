#pragma once

#include "support/openj9/j9_vm.h"

namespace jddr::test {

/// A J9Vm with a heap to fill. Tests choose each address, so they state every size themselves.
class J9Heap : public J9Vm {
 public:
  static constexpr Address kBase = 0x1000'0000;
  static constexpr uint64_t kBytes = 0x4'0000;

  // Header flags.
  static constexpr uint64_t kMoved = 2;
  static constexpr uint64_t kHashed = 8;
  static constexpr uint64_t kRemembered = 0x10;

  /// The heap starts full of stale bytes, and has no regions.
  explicit J9Heap(J9Machine machine = {}, J9Policy policy = J9Policy::optthruput);

  struct Region {
    Record descriptor;
    Record subSpace;
    Record pool;  ///< With one address-ordered list.
  };
  /// `type` is a name of RegionType. It starts as one hole.
  Region addRegion(AddressRange range, const std::string& type = "ADDRESS_ORDERED");
  /// Gencon's three regions, in this order: tenure, allocate, survivor.
  std::vector<Region> addGenerations(uint64_t bytesEach);
  /// A region of metronome, of size class 1.
  Region addCells(AddressRange range, uint64_t cellBytes);
  void useArraylets(uint64_t leafBytes, uint64_t largestSpineBytes);
  /// Gives each array's header a data address, and keeps large arrays' data outside the heap.
  void useOffHeap(uint64_t largestSpineBytes);

  uint64_t arrayHeaderBytes() const { return 2 * slotBytes() + (hasDataAddress_ ? 8U : 0); }
  uint64_t spineHeaderBytes() const { return hasDataAddress_ ? 24 : 16; }

  /// Each zeroes `bytes` and returns the address after them.
  Address putObject(Address address, uint64_t classSlot, uint64_t bytes);
  Address putArray(Address address, uint64_t classSlot, uint32_t length, uint64_t bytes);
  Address putSpine(Address address, uint64_t classSlot, uint32_t length, uint64_t bytes);
  Address putHole(Address address, uint64_t bytes, Address next = 0);
  /// Links holes into a free list, and sets its pool's head and counters.
  void putFreeList(const Record& pool, const std::vector<AddressRange>& entries);
  /// Writes the first word of a hole or a forwarded object, its tags over the class slot.
  void putLink(Address address, uint64_t taggedLink);

  void mark(Address object);
  void remember(const std::vector<uint64_t>& objects);
  void beginCollection() { extensions().set("gcExclusiveAccessThreadId", 1); }

 private:
  Record manager_;
  Record table_;
  uint64_t regionCount_ = 0;
  Address markBits_;
  std::map<Address, uint64_t> markWords_;
  bool hasDataAddress_ = false;
};

}  // namespace jddr::test
