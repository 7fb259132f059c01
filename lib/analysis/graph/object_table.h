#pragma once

#include "jvm/heap_walk.h"
#include "jvm/object_index.h"

namespace jddr {

/// What objects of one class and size share.
struct ObjectShape {
  uint64_t bytes = 0;
  uint32_t classIndex = 0;
  uint32_t length = 0;
};

/// The result of one heap walk, at about 3 bytes an object: where each starts, its class and size.
class ObjectTable {
 public:
  /// Work on a longer array of references is cut into slices.
  static constexpr uint32_t kLongArrayElements = 1024;

  ObjectTable(const Jvm& jvm, Work& work, const StoredSections& stored = {});

  void save(SectionWriter& index) const;
  uint64_t fingerprint() const { return fingerprint_; }
  /// Null unless the heap is a file's records.
  const RecordTable* records() const { return records_; }

  uint32_t size() const { return index().size(); }
  const ObjectIndex& index() const { return records_ != nullptr ? records_->index : index_; }
  const WalkSummary& walk() const { return walk_; }

  const std::vector<ObjectShape>& shapes() const { return shapes_; }
  /// Into shapes().
  [[gnu::always_inline]] uint32_t shapeIndexOf(ObjectId object) const {
    return wideIndexes_.empty() ? narrowIndexes_[object] : wideIndexes_[object];
  }
  const ObjectShape& shapeOf(ObjectId object) const { return shapes_[shapeIndexOf(object)]; }
  /// shapeOf() without the size of an ordinary instance, which spares a cache miss.
  ObjectShape classAndLengthOf(ObjectId object) const {
    const uint32_t index = shapeIndexOf(object);
    return index < classCount_ ? ObjectShape{.classIndex = index} : shapes_[index];
  }
  [[gnu::always_inline]] void prefetchShapeOf(ObjectId object) const {
    wideIndexes_.empty() ? narrowIndexes_.prefetch(object) : wideIndexes_.prefetch(object);
  }
  /// The shapeIndexOf() of each, with their cache misses overlapped.
  void findShapeIndexes(std::span<const ObjectId> objects, uint32_t* indexes) const;
  HeapObject operator[](ObjectId object) const {
    const ObjectShape& shape = shapeOf(object);
    return {index().addressOf(object), shape.bytes, shape.classIndex, shape.length};
  }
  std::vector<ObjectId> withShape(const std::function<bool(const ObjectShape&)>& isWanted) const;

  const RankedSet& longArrays() const { return longArrays_; }

  /// For the arrays of any analysis of these objects. Together they stay within the limit of
  /// `work`, and within 24 bytes an object.
  MemoryBudget budget(const Work& work) const;

 private:
  class Builder;

  MemoryBudget budget_;
  size_t classCount_;
  const RecordTable* records_;
  uint64_t fingerprint_;
  ObjectIndex index_;                ///< Empty where `records_` has one.
  std::vector<ObjectShape> shapes_;  ///< Begins with the usual shape of each class.
  // One of these is empty: the second, while there are few enough shapes.
  LargeArray<uint16_t> narrowIndexes_;
  LargeArray<uint32_t> wideIndexes_;
  RankedSet longArrays_;
  WalkSummary walk_;
  Diagnostics damage_;
};

}  // namespace jddr
