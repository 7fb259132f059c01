#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "base/sections.h"
#include "jvm/classes.h"
#include "jvm/heap.h"
#include "jvm/object_index.h"

namespace jddr {

/// How the values in a heap's bytes are written.
struct StoredForm {
  unsigned referenceBytes = 8;
  std::endian byteOrder = std::endian::little;
  std::endian textOrder = std::endian::little;  ///< Of the UTF-16 in a String's byte[].
};

/// Where in a file each object's record is.
struct RecordTable {
  explicit RecordTable(const MemoryBudget& budget, unsigned alignment = 1)
      : index(budget, alignment), low(budget), high(budget), shapes(budget) {}

  uint64_t positionOf(ObjectId object) const {
    return low[object] | (high.empty() ? 0 : uint64_t{high[object]} << 32);
  }

  static auto partsOf(auto& self) {
    return std::tie(self.index, self.low, self.high, self.shapes, self.damage);
  }

  ObjectIndex index;
  LargeArray<uint32_t> low;
  LargeArray<uint16_t> high;    ///< Empty for a file of under 4 GiB.
  LargeArray<uint32_t> shapes;  ///< What a record does not say of itself. Mostly empty.
  Diagnostics damage;
};

struct Tally {
  uint64_t instances = 0;
  uint64_t bytes = 0;

  Tally& operator+=(const Tally& other) {
    instances += other.instances;
    bytes += other.bytes;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

/// A heap that is a file's records and not process memory, as a heap dump's is. Thread-safe.
///
/// The source chooses the form of its bytes, and describes it as a VM does: by Field::offset and
/// Field::bytes, which then say nothing of where a field was in the VM.
class HeapStore {
 public:
  virtual ~HeapStore() = default;

  virtual Bytes file() const = 0;
  virtual StoredForm form() const = 0;

  /// Made on first use, which takes two passes over the file.
  virtual const RecordTable& records(Work& work) const = 0;
  /// What the table has taken of private memory counts against this.
  virtual const MemoryBudget& budget() const = 0;
  /// The objects from `first` on, after records().
  virtual void describe(ObjectId first, std::span<HeapObject> objects) const = 0;
  /// Every object, by Class::index. It needs no table.
  virtual std::vector<Tally> census(Work& work) const = 0;

  /// `size` bytes at `offset` from `base`, which is an object, a Field::staticAddress, or the start
  /// of a range from ObjectModel::arrayData(). Throws CorruptData if the dump lacks them.
  virtual Bytes bytes(Address base, uint64_t offset, uint64_t size) const = 0;
  /// How far into an instance's record the field at that offset is. Every record in the table is
  /// long enough for it.
  virtual uint32_t placeInRecord(const Class& klass, uint32_t fieldOffset) const = 0;

  /// Whether records have no fields or elements, but only a list of what they refer to.
  virtual bool listsReferences() const { return false; }
  /// Appends that list. Returns how many at its start are weak.
  virtual size_t listReferences(const HeapObject& /*object*/,
                                std::vector<Address>& /*targets*/) const {
    return 0;
  }

  /// Whether the VM itself leaves out objects that others refer to, and this file lacks no more.
  virtual bool mayOmitTargets() const { return false; }

  virtual void save(SectionWriter& index, Work& work) const = 0;
};

}  // namespace jddr
