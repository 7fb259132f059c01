#pragma once

#include <functional>
#include <memory>

#include "jvm/jvm.h"

namespace jddr {

/// Takes the objects of one piece of the heap.
class ObjectSink {
 public:
  virtual ~ObjectSink() = default;
  /// On a worker thread, in address order. Keep the results in the sink: a piece that began at a
  /// wrong guess is dropped without commit() and walked again. For the same reason the objects
  /// may be nonsense, so catch CorruptData here and keep it for commit().
  virtual void add(std::span<const HeapObject> objects) = 0;
  /// One piece at a time, in address order. Return false to end the walk.
  virtual bool commit() = 0;
  /// Whether the heap is unlikely to be read again soon.
  virtual bool isLastReader() const { return false; }
};

/// Called on worker threads.
using SinkFactory = std::function<std::unique_ptr<ObjectSink>()>;

/// The four parts add up to the region's size.
struct RegionUsage {
  uint64_t objectBytes = 0;
  uint64_t freeBytes = 0;
  uint64_t overheadBytes = 0;
  uint64_t unknownBytes = 0;  ///< Damaged, or not in the dump.
  uint64_t objects = 0;

  RegionUsage& operator+=(const RegionUsage& other);
  bool operator==(const RegionUsage&) const = default;
};

/// Bytes that the walk could not parse and went on after.
struct SkippedBytes {
  AddressRange range;
  const Span* span = nullptr;
  std::optional<Address> previousObject;
  bool wrongLength = false;  ///< They start with an array whose length overruns other objects.
};

/// What is wrong at the start of those bytes.
Problem explainSkipped(const Heap& heap, const SkippedBytes& skipped);

struct WalkSummary {
  std::vector<RegionUsage> usage;  ///< One for each of Heap::regions().
  std::vector<SkippedBytes> skipped;
};

/// Hands every object to the sinks, once, the same for any number of jobs. Damage and missing
/// memory go to `work.diagnostics`.
WalkSummary walkHeap(const Jvm& jvm, Work& work, const SinkFactory& makeSink);

/// The same for a visitor that sees one object at a time, in address order, until it returns false.
WalkSummary forEachObject(const Jvm& jvm, Work& work, const std::vector<bool>& wantedClasses,
                          const std::function<bool(const HeapObject&)>& visit);

/// The object that holds `address`, found by walking only its span.
std::optional<HeapObject> objectContaining(const Jvm& jvm, Work& work, Address address);

struct HeapPresence {
  uint64_t usedBytes = 0;
  uint64_t missingBytes = 0;
};

/// How much of the heap in use the dump lacks. Each cause is reported. It reads no object.
HeapPresence measureHeapPresence(const Jvm& jvm, Diagnostics& diagnostics);

}  // namespace jddr
