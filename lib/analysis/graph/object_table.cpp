#include "analysis/graph/object_table.h"

#include <llvm/ADT/DenseMap.h>

namespace jddr {
namespace {

// One of the 24 bytes is left for what is not in a LargeArray: classes, roots and buffers.
constexpr uint64_t kArrayBytesPerObject = 23;
// A small heap is not worth a temporary file.
constexpr uint64_t kLeastBudgetBytes = 32 << 20;

constexpr std::string_view kTableSection = "objects";

uint64_t fingerprintOfHeap(const Jvm& jvm) {
  Fingerprint fingerprint;
  for (const Class& klass : jvm.classes().all())
    fingerprint.add(klass.address, klass.name, klass.instanceBytes);
  for (const Region& region : jvm.heap().regions())
    for (const Span& span : region.spans) fingerprint.add(span.range.start, span.range.end);
  const VmLayout& layout = jvm.objects().layout();
  Diagnostics reportedByTheWalk;
  return fingerprint
      .add(layout.alignment, layout.references.bytes, layout.arrayHeaderBytes,
           measureHeapPresence(jvm, reportedByTheWalk).missingBytes)
      .value();
}

class CollectingSink : public ObjectSink {
 public:
  using Take = std::function<void(std::span<const HeapObject>)>;

  explicit CollectingSink(const Take& take) : take_(take) {}

  void add(std::span<const HeapObject> objects) override {
    batches_.emplace_back(objects.begin(), objects.end());
  }
  bool commit() override {
    for (const std::vector<HeapObject>& batch : batches_) take_(batch);
    return true;
  }

 private:
  const Take& take_;
  std::vector<std::vector<HeapObject>> batches_;
};

}  // namespace

class ObjectTable::Builder {
 public:
  Builder(ObjectTable& table, const std::vector<Class>& classes)
      : table_(table), classes_(classes) {
    for (const Class& klass : classes) table.shapes_.push_back({klass.instanceBytes, klass.index});
  }

  void append(const HeapObject& object) {
    if (table_.records_ == nullptr && !table_.index_.append(object.address)) return;
    if (object.length > kLongArrayElements &&
        classes_[object.classIndex].kind == ClassKind::objectArray)
      table_.longArrays_.append(table_.shapeIndexes_.size());
    const bool isUsual = object.bytes == table_.shapes_[object.classIndex].bytes;
    table_.shapeIndexes_.append(isUsual ? object.classIndex : unusualShapeOf(object));
  }

 private:
  uint32_t unusualShapeOf(const HeapObject& object) {
    const auto [entry, isNew] =
        known_.try_emplace({uint64_t{object.classIndex} << 32 | object.length, object.bytes},
                           static_cast<uint32_t>(table_.shapes_.size()));
    if (isNew) table_.shapes_.push_back({object.bytes, object.classIndex, object.length});
    return entry->second;
  }

  ObjectTable& table_;
  const std::vector<Class>& classes_;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> known_;
};

ObjectTable::ObjectTable(const Jvm& jvm, Work& work, const StoredSections& stored)
    : budget_{work.memoryLimitBytes},
      classCount_(jvm.classes().all().size()),
      records_(jvm.store() != nullptr ? &jvm.store()->records(work) : nullptr),
      fingerprint_(fingerprintOfHeap(jvm)),
      index_(budget_, std::max(jvm.objects().layout().alignment, 4U)),
      shapeIndexes_(budget_),
      longArrays_(budget_) {
  if (records_ != nullptr) budget_.usedBytes = jvm.store()->budget().usedBytes;
  if (stored.load(kTableSection, fingerprint_, work, index_, shapes_, shapeIndexes_, longArrays_,
                  walk_.usage, damage_)) {
    work.diagnostics.merge(damage_);
    return;
  }
  shapeIndexes_ = LargeArray<uint32_t>(budget_, records_ != nullptr ? size() : 0);
  shapeIndexes_.clear();
  Builder builder(*this, jvm.classes().all());
  const CollectingSink::Take take = [&](std::span<const HeapObject> objects) {
    for (const HeapObject& object : objects) builder.append(object);
  };
  damage_ = diagnosticsOf(work, [&] {
    walk_ = walkHeap(jvm, work, [&] { return std::make_unique<CollectingSink>(take); });
  });
  index_.finish();
  shapeIndexes_.truncate(shapeIndexes_.size());
  longArrays_.shrinkToFit();
}

void ObjectTable::save(SectionWriter& index) const {
  index.section(kTableSection, fingerprint_, index_, shapes_, shapeIndexes_, longArrays_,
                walk_.usage, damage_);
}

std::vector<ObjectId> ObjectTable::withShape(
    const std::function<bool(const ObjectShape&)>& isWanted) const {
  std::vector<uint8_t> wanted(shapes_.size());
  std::ranges::transform(shapes_, wanted.begin(), isWanted);
  std::vector<ObjectId> objects;
  for (ObjectId object = 0; object < shapeIndexes_.size(); ++object)
    if (wanted[shapeIndexes_[object]] != 0) objects.push_back(object);
  return objects;
}

MemoryBudget ObjectTable::budget(const Work& work) const {
  const uint64_t ownLimit = std::max(kArrayBytesPerObject * size(), kLeastBudgetBytes);
  return {std::min(work.memoryLimitBytes, ownLimit), budget_.usedBytes};
}

}  // namespace jddr
