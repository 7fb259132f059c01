#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/work.h"

namespace jddr {

/// What the heap walk knows of an object.
struct HeapObject {
  Address address;
  uint64_t bytes;  ///< As Object::bytes.
  uint32_t classIndex;
  uint32_t length;

  bool operator==(const HeapObject&) const = default;
};

/// A part of a region. The bytes of a region that are in no span are free.
struct Span {
  enum class Content {
    objects,     ///< To be scanned. It starts at an object or a hole.
    objectData,  ///< Belongs to an object that starts elsewhere: an arraylet leaf.
    overhead,    ///< The collector's own.
  };

  AddressRange range;
  Content content = Content::objects;
  /// For the VM's scan(): how to walk this span, and one value such as a cell size.
  uint32_t method = 0;
  uint64_t parameter = 0;
};

struct Region {
  AddressRange range;
  std::string kind;         ///< "eden", "old", "humongous", "free", ...
  Address descriptor = 0;   ///< The VM's structure for it.
  std::vector<Span> spans;  ///< Sorted and disjoint.
};

/// One call of the kernel: where it is to run, and how far it came.
struct Scan {
  const Span* span = nullptr;
  Bytes bytes;        ///< From `next` to the span's end or the first gap. Read nothing past them.
  Address next = 0;   ///< In: where to start. Out: the first byte that was not passed.
  Address until = 0;  ///< Stop at the first object or hole that starts at or past this.
  std::span<HeapObject> objects;  ///< Stop when this is full; if it is large, maybe sooner.

  size_t count = 0;        ///< Out: objects written.
  uint64_t freeBytes = 0;  ///< Out: holes, fillers and the originals of moved objects.
  bool stuck = false;      ///< Out: what is at `next` is no object, or would overrun the span.
};

struct FreeEntry {
  Address address = 0;
  uint64_t bytes = 0;

  bool operator==(const FreeEntry&) const = default;
};

struct FreePool {
  std::string name;
  Address address = 0;
  std::vector<FreeEntry> entries;
  /// The pool's own counters, where it keeps them.
  std::optional<uint64_t> countedEntries;
  std::optional<uint64_t> countedBytes;
  std::optional<uint64_t> darkMatterBytes;
  std::vector<FreeEntry> hints;  ///< Where allocations of at least `bytes` start their search.
};

/// Something that `verify` found.
struct Problem {
  Address address = 0;  ///< The object or entry.
  std::string kind;     ///< "header", "class", "size", "reference", "free-entry", "remembered-set"
  std::string message;  ///< What was found and what was expected.
  std::optional<Address> slot;
  std::optional<Address> previousObject;  ///< The likely overrunner.
};

/// The checks of `verify` that only the VM can make.
class HeapChecker {
 public:
  using IsObject = std::function<bool(Address)>;

  virtual ~HeapChecker() = default;
  /// Header flags, lock words, remembered state. Called from many threads.
  virtual void checkObjects(std::span<const HeapObject> objects,
                            std::vector<Problem>& problems) const = 0;
  /// Free lists and remembered sets.
  virtual void checkTables(const IsObject& isObject, std::vector<Problem>& problems) const = 0;
  /// Whether the collector knows that this object is dead, so that its slots may dangle.
  virtual bool mayDangle(const HeapObject& object) const = 0;
};

/// The collector's view of the heap. Thread-safe.
class Heap {
 public:
  virtual ~Heap() = default;

  /// Sorted and disjoint. The regions of one large object are joined into one.
  virtual const std::vector<Region>& regions() const = 0;
  /// Whatever costly step scan() depends on, such as tracing a heap that cannot be parsed. It is
  /// taken once, and its damage is reported to every caller.
  virtual void prepare(Work& /*work*/) const {}
  /// The kernel. It throws nothing and allocates nothing. walkHeap() also calls it at guessed
  /// addresses, to cut a large span and to go on after damage.
  virtual void scan(Scan& scan) const = 0;
  /// Says why scan() is stuck at `address`. Sets `kind` and `message`.
  virtual Problem explainStuck(const Span& span, Address address) const = 0;
  /// Buffers that threads were allocating or copying into. They are in no span.
  virtual std::vector<AddressRange> openBuffers() const = 0;

  /// Empty if this collector keeps no free lists.
  virtual std::vector<FreePool> freePools(Diagnostics& diagnostics) const = 0;
  virtual const HeapChecker& checker() const = 0;
};

/// Appends spans of objects that cover `used` but for `holes`, which are sorted by start.
void addObjectSpans(Region& region, AddressRange used, std::span<const AddressRange> holes,
                    uint32_t method = 0, uint64_t parameter = 0);

}  // namespace jddr
