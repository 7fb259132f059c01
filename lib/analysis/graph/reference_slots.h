#pragma once

#include <tuple>
#include <vector>

#include "jdk/java_field.h"
#include "jvm/jvm.h"

namespace jddr {

/// The heap's bytes in place, found faster than AddressSpace finds them.
class HeapBytes {
 public:
  explicit HeapBytes(const Jvm& jvm);

  const uint8_t* at(Address base, uint64_t size) const { return at(base, 0, size); }
  /// As Jvm::heapBytes().
  const uint8_t* at(Address base, uint64_t offset, uint64_t size) const {
    const Address address = base + offset;
    const Window* window = findByAddress(windows_, address);
    if (window == nullptr || size > window->range.end - address) [[unlikely]]
      return jvm_.heapBytes(base, offset, size).data();
    return window->data + (address - window->range.start);
  }
  void prefetch(Address address) const {
    if (const Window* window = findByAddress(windows_, address))
      __builtin_prefetch(window->data + (address - window->range.start));
  }

  struct Window {
    AddressRange range;
    const uint8_t* data = nullptr;
  };
  /// Null unless the bytes are in a window. `recent` spares the search where they are in that one.
  [[gnu::always_inline]] const uint8_t* find(Address address, uint64_t size, Window& recent) const {
    if (address - recent.range.start >= recent.range.size()) [[unlikely]] {
      const Window* window = findByAddress(windows_, address);
      if (window == nullptr) return nullptr;
      recent = *window;
    }
    return size > recent.range.end - address ? nullptr
                                             : recent.data + (address - recent.range.start);
  }

 private:
  const Jvm& jvm_;
  std::vector<Window> windows_;
};

/// Where the objects of each class keep references. Thread-safe; read them with a SlotReader.
class ReferenceSlots {
 public:
  explicit ReferenceSlots(const Jvm& jvm);

  const HeapBytes& bytes() const { return bytes_; }
  bool hasSlots(uint32_t classIndex) const { return layoutOf(classIndex).kind != Kind::none; }
  /// Asks for the memory that SlotReader will read first.
  void prefetch(const HeapObject& object) const {
    bytes_.prefetch(object.address + layoutOf(object.classIndex).firstOffset);
  }

  /// The same, and gives SlotReader's shortcut to an instance's fields, if there is one.
  [[gnu::always_inline]] const uint8_t* prefetchFields(Address object, uint32_t classIndex,
                                                       HeapBytes::Window& recent) const {
    const Layout& layout = layoutOf(classIndex);
    const uint32_t bytes = layout.endOffset - layout.firstOffset;
    const uint8_t* const fields = bytes_.find(object + layout.firstOffset, bytes, recent);
    __builtin_prefetch(fields);
    return fields;
  }

  /// In a heap dump: asks for an instance's record, and gives SlotReader's shortcut to its fields.
  const uint8_t* prefetchRecord(const RecordTable& records, ObjectId id,
                                uint32_t classIndex) const {
    const Layout& layout = layoutOf(classIndex);
    const uint8_t* const fields = file_ + records.positionOf(id) + layout.placeInRecord;
    __builtin_prefetch(fields);
    return fields;
  }

  void addTo(Fingerprint& fingerprint) const;

 private:
  friend class SlotReader;

  enum class Kind : uint8_t { none, fields, finalizer, elements, listed, damaged };

  struct Layout {
    Kind kind = Kind::none;
    uint32_t firstOffset = 0;
    uint32_t endOffset = 0;
    uint32_t strongCount = 0;
    uint32_t placeInRecord = 0;     ///< Of `firstOffset`, in a heap dump.
    std::vector<uint32_t> offsets;  ///< The strong ones, then the weak.

    auto key() const { return std::tuple(kind, strongCount, placeInRecord, offsets); }
  };

  const Layout& layoutOf(uint32_t classIndex) const { return layouts_[layoutIndexes_[classIndex]]; }
  Layout layOut(const Class& klass);
  bool awaitsFinalization(Address finalizer) const;

  const Classes& classes_;
  const ObjectModel& model_;
  const HeapStore* store_;
  const uint8_t* file_;
  HeapBytes bytes_;
  unsigned slotBytes_;
  std::endian byteOrder_;
  std::vector<Layout> layouts_;  ///< Classes share them, so that they stay in the cache.
  std::vector<uint32_t> layoutIndexes_;
  uint32_t referenceNextOffset_ = 0;
};

enum class SlotFilter { strong, all };

/// A part of an array.
struct ElementRange {
  uint64_t first = 0;
  uint64_t end = UINT32_MAX;
};

/// Reads objects' slots. Each thread needs its own.
class SlotReader {
 public:
  explicit SlotReader(const ReferenceSlots& slots) : slots_(slots) {}

  /// Calls `visit(slot, contents, place)` for each slot that is not 0. `place` is a field's offset
  /// or an element's index. Pass `contents` through ObjectModel::decodeSlots(), many at a time;
  /// ZGC's null is 0 only after that. Throws CorruptData.
  template <class Visit>
  [[gnu::always_inline]] void forEach(const HeapObject& object, SlotFilter filter,
                                      const Visit& visit, ElementRange elements = {},
                                      const uint8_t* fields = nullptr) {
    const ReferenceSlots::Layout& layout = slots_.layoutOf(object.classIndex);
    switch (layout.kind) {
      case Kind::none: return;
      case Kind::elements: return forEachElement(object, elements, visit);
      case Kind::listed: return forEachListed(object, filter, elements, visit);
      case Kind::damaged: return throwDamage(object);
      case Kind::finalizer:
        if (slots_.awaitsFinalization(object.address)) filter = SlotFilter::all;
        break;
      case Kind::fields: break;
    }
    const uint32_t first = layout.firstOffset;
    if (fields == nullptr)
      fields = slots_.bytes_.at(object.address, first, layout.endOffset - first);
    const size_t count = filter == SlotFilter::strong ? layout.strongCount : layout.offsets.size();
    for (const uint32_t offset : std::span(layout.offsets).first(count))
      if (const uint64_t contents = read(fields + (offset - first)))
        visit(object.address + offset, contents, offset);
  }

 private:
  using Kind = ReferenceSlots::Kind;

  uint64_t read(const uint8_t* slot) const {
    return slots_.slotBytes_ == 4 ? load<uint32_t>(slot, slots_.byteOrder_)
                                  : load<uint64_t>(slot, slots_.byteOrder_);
  }

  template <class Visit>
  [[gnu::always_inline]] void forEachElement(const HeapObject& array, ElementRange wanted,
                                             const Visit& visit) {
    if (array.length == 0) return;
    findChunks(array);
    const unsigned slotBytes = slots_.slotBytes_;
    uint64_t chunkFirst = 0;
    for (const AddressRange& chunk : chunks_) {
      const uint64_t chunkEnd = chunkFirst + chunk.size() / slotBytes;
      const uint64_t first = std::max(chunkFirst, wanted.first);
      const uint64_t end = std::min(chunkEnd, wanted.end);
      if (first < end) {
        const Address start = chunk.start + (first - chunkFirst) * slotBytes;
        const uint8_t* const bytes =
            slots_.bytes_.at(chunk.start, start - chunk.start, (end - first) * slotBytes);
        for (uint64_t i = 0; i < end - first; ++i)
          if (const uint64_t contents = read(bytes + i * slotBytes))
            visit(start + i * slotBytes, contents, static_cast<uint32_t>(first + i));
      }
      chunkFirst = chunkEnd;
    }
  }

  /// `place` counts the references. The first slice of a long array takes them all.
  template <class Visit>
  [[gnu::always_inline]] void forEachListed(const HeapObject& object, SlotFilter filter,
                                            ElementRange wanted, const Visit& visit) {
    if (wanted.first != 0) return;
    listed_.clear();
    const size_t weak = slots_.store_->listReferences(object, listed_);
    for (size_t place = filter == SlotFilter::strong ? weak : 0; place < listed_.size(); ++place)
      visit(Address{0}, listed_[place], static_cast<uint32_t>(place));
  }

  void findChunks(const HeapObject& array);
  [[noreturn]] void throwDamage(const HeapObject& object) const;

  const ReferenceSlots& slots_;
  std::vector<AddressRange> chunks_;
  std::vector<Address> listed_;
};

}  // namespace jddr
