#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::gc {

/// The mark bits of one range of the heap, in place. Addresses must lie in that range.
class MarkBits {
 public:
  MarkBits(Bytes words, Address firstGrain, unsigned grainShift, const Target& target)
      : words_(words),
        firstGrain_(firstGrain),
        grainShift_(grainShift),
        byteFlip_(target.byteOrder == std::endian::big ? target.pointerSize - 1 : 0) {}

  bool isMarked(Address address) const {
    const uint64_t bit = bitOf(address);
    return (byteAt(bit) >> bit % 8 & 1) != 0;
  }
  std::optional<Address> first(AddressRange range) const;
  std::optional<Address> last(AddressRange range) const;
  uint64_t count(AddressRange range) const;

  Bytes words() const { return words_; }
  /// The same range, read from a changed copy of words().
  MarkBits withWords(Bytes words) const {
    MarkBits changed = *this;
    changed.words_ = words;
    return changed;
  }

 private:
  uint64_t bitOf(Address address) const { return (address - firstGrain_) >> grainShift_; }
  /// The first bit whose address is not below `address`.
  uint64_t bitFrom(Address address) const { return bitOf(address + (1U << grainShift_) - 1); }
  Address addressOf(uint64_t bit) const { return firstGrain_ + (bit << grainShift_); }
  unsigned byteAt(uint64_t bit) const { return words_[bit / 8 ^ byteFlip_]; }

  Bytes words_;
  Address firstGrain_;
  unsigned grainShift_;
  uint64_t byteFlip_;
};

/// The map of the objects that the last marking found alive: one bit for each grain of the heap.
class MarkMap {
 public:
  explicit MarkMap(const Jvm& jvm);
  /// Any MM_HeapMap, such as the one that a marking in progress is filling.
  MarkMap(const Jvm& jvm, Address heapMap);

  Address address() const { return address_; }
  Address bitsAddress() const { return bits_; }
  AddressRange covered() const { return covered_; }
  uint64_t grainBytes() const { return uint64_t{1} << grainShift_; }
  /// How much of the heap one word of the map stands for.
  uint64_t bytesPerWord() const { return grainBytes() * memory_.target().pointerSize * 8; }
  Address wordFor(Address address) const;
  uint64_t maskFor(Address address) const;

  /// Throws CorruptData if the map does not cover `range`, or the dump lacks that part of it.
  MarkBits slice(AddressRange range) const;

 private:
  const AddressSpace& memory_;
  Address address_;
  Address bits_ = 0;
  AddressRange covered_;
  unsigned grainShift_ = 0;
};

}  // namespace jddr::openj9::gc
