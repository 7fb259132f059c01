#pragma once

#include "jvm/scan_kernel.h"
#include "jvm/shape_index.h"
#include "openj9/gc/forwarding.h"
#include "openj9/gc/mark_map.h"

namespace jddr::openj9::gc {

/// What the heap walk needs to know of a class, in one word.
struct Shape {
  enum class Kind : uint32_t { instance, array };

  uint32_t bytes : 24 = 0;      ///< Of an instance in the heap, or of an array's header.
  uint32_t lowKeyBits : 8 = 0;  ///< Set by ShapeIndex.
  uint32_t classIndex : 24 = 0;
  Kind kind : 1 = Kind::instance;
  uint32_t unloaded : 1 = 0;  ///< So its instances are dead, and `classIndex` may mean nothing.
  uint32_t growsWhenMoved : 1 = 0;  ///< A hashed instance then takes one more aligned unit.
  uint32_t elementShift : 2 = 0;
};

/// What is at one address of the heap.
struct Parsed {
  enum class Kind : uint8_t {
    object,
    hole,
    original,  ///< Of an object that has been copied.
    // The rest cannot be walked over.
    missing,
    badHole,
    badClass,
    badLength,
    badForwarding,
    unfinishedCopy,
  };

  Kind kind = Kind::missing;
  uint64_t classSlot = 0;
  const Shape* shape = nullptr;
  uint32_t length = 0;
  Extent extent;  ///< Of an array.
  uint64_t heapBytes = 0;
};

/// Reads headers of every kind. It never throws: the kernel calls it for whatever is unusual.
class HeaderParser {
 public:
  HeaderParser(const Jvm& jvm, Diagnostics& damage);

  const ObjectFormat& format() const { return format_; }
  const Forwarding& forwarding() const { return forwarding_; }
  const ShapeIndex<Shape>& shapes() const { return shapes_; }

  /// `bytes` are those from `address` on.
  Parsed parse(Address address, Bytes bytes) const;
  Parsed parse(Address address) const { return parse(address, memory_.bytesFrom(address)); }
  /// Why there is no object at `address`, or why it cannot be as large as it says.
  Problem explain(Address address) const;

 private:
  Parsed parseHole(uint64_t classSlot, Bytes bytes) const;
  Parsed parseForwarded(Address address, Bytes bytes) const;
  Parsed parseObject(Address address, Bytes bytes) const;

  const AddressSpace& memory_;
  ObjectFormat format_;
  Forwarding forwarding_;
  ShapeIndex<Shape> shapes_;
};

/// Span::method.
enum WalkMethod : uint32_t {
  kLinear,  ///< Objects and holes follow one another.
  kMarked,  ///< Only marked objects count. The parameter is an index into the mark bits.
  kCells,   ///< Each object takes one cell. The parameter is the size of a cell.
};

/// Heap::scan().
void scanSpan(const HeaderParser& parser, std::span<const MarkBits> markBits, Scan& scan);

}  // namespace jddr::openj9::gc
