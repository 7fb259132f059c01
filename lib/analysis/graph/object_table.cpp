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

}  // namespace

/// Numbers shapes from `first` on, in the order in which they are met.
class ShapeNumbers {
 public:
  explicit ShapeNumbers(size_t first) : first_(static_cast<uint32_t>(first)) {}

  const std::vector<ObjectShape>& shapes() const { return shapes_; }

  [[gnu::always_inline]] uint32_t numberOf(const ObjectShape& shape) {
    const Key key{uint64_t{shape.classIndex} << 32 | shape.length, shape.bytes};
    auto& [recentKey, number] = recent_[(shape.classIndex * 61 + shape.length) % recent_.size()];
    if (key != recentKey) [[unlikely]] {
      recentKey = key;
      number = search(key, shape);
    }
    return number;
  }

 private:
  using Key = std::pair<uint64_t, uint64_t>;

  [[gnu::noinline]] uint32_t search(const Key& key, const ObjectShape& shape) {
    const auto [entry, isNew] = known_.try_emplace(key, first_ + shapes_.size());
    if (isNew) shapes_.push_back(shape);
    return entry->second;
  }

  uint32_t first_;
  std::vector<ObjectShape> shapes_;
  llvm::DenseMap<Key, uint32_t> known_;
  std::array<std::pair<Key, uint32_t>, 256> recent_{};
};

/// Each piece is put into the table's form in parallel, so that little is left to do in order.
class ObjectTable::Builder {
 public:
  Builder(ObjectTable& table, const std::vector<Class>& classes)
      : table_(table), classes_(classes), unusual_(classes.size()) {
    for (const Class& klass : classes) table.shapes_.push_back({klass.instanceBytes, klass.index});
  }

  std::unique_ptr<ObjectSink> makeSink() { return std::make_unique<Piece>(*this); }
  void finish() {
    table_.shapes_.insert(table_.shapes_.end(), unusual_.shapes().begin(), unusual_.shapes().end());
  }

 private:
  class Piece : public ObjectSink {
   public:
    explicit Piece(Builder& builder) : builder_(builder), unusual_(builder.classes_.size()) {}

    void add(std::span<const HeapObject> objects) override {
      const ObjectTable& table = builder_.table_;
      const ObjectShape* const usual = table.shapes_.data();
      const unsigned shift = table.index_.alignmentBits();
      const Address misaligned = table.records_ == nullptr ? (Address{1} << shift) - 1 : 0;
      Batch& batch = batches_.emplace_back(Batch{std::vector<uint32_t>(objects.size())});
      uint32_t* number = batch.numbers.data();
      // A word is stored at each step, so that the step to the next word takes no branch.
      words_.resize(std::max(words_.size(), objects.size() + 1));
      ObjectIndex::Word* stored = words_.data();
      ObjectIndex::Word word{1};
      for (const HeapObject& object : objects) {
        if ((object.address & misaligned) != 0) [[unlikely]]
          continue;
        *number++ = object.bytes == usual[object.classIndex].bytes && object.length == 0
                        ? object.classIndex
                        : unusual_.numberOf({object.bytes, object.classIndex, object.length});
        const Address first = object.address & ~Address{63} << shift;
        const uint64_t isSame = first == word.first ? 1 : 0;
        word = {first, (word.bits & -isSame) | uint64_t{1} << (object.address >> shift) % 64};
        *(stored += 1 - isSame) = word;
      }
      batch.numbers.resize(static_cast<size_t>(number - batch.numbers.data()));
      if (table.records_ == nullptr) batch.words.assign(words_.data() + 1, stored + 1);
    }

    bool commit() override {
      ObjectTable& table = builder_.table_;
      std::vector<uint32_t> renumbered;
      std::vector<uint32_t> longArrays;
      for (const ObjectShape& shape : unusual_.shapes()) {
        renumbered.push_back(builder_.unusual_.numberOf(shape));
        if (shape.length > kLongArrayElements &&
            builder_.classes_[shape.classIndex].kind == ClassKind::objectArray)
          longArrays.push_back(renumbered.back());
      }
      std::ranges::sort(longArrays);
      for (const Batch& batch : batches_) {
        size_t overlapping = 0;
        for (const ObjectIndex::Word word : batch.words)
          overlapping += table.index_.appendWord(word);
        builder_.append(std::span(batch.numbers).subspan(overlapping), renumbered, longArrays);
      }
      return true;
    }

   private:
    struct Batch {
      std::vector<uint32_t> numbers;
      std::vector<ObjectIndex::Word> words;
    };

    Builder& builder_;
    ShapeNumbers unusual_;
    std::vector<Batch> batches_;
    std::vector<ObjectIndex::Word> words_;
  };

  void append(std::span<const uint32_t> numbers, std::span<const uint32_t> renumbered,
              std::span<const uint32_t> longArrays) {
    const auto classCount = static_cast<uint32_t>(classes_.size());
    const auto appendTo = [&](auto& indexes) {
      auto* index = indexes.extend(numbers.size());
      using Index = std::remove_pointer_t<decltype(index)>;
      for (uint32_t number : numbers) {
        if (number >= classCount) {
          number = renumbered[number - classCount];
          if (!longArrays.empty() && std::ranges::binary_search(longArrays, number))
            table_.longArrays_.append(static_cast<uint64_t>(index - indexes.begin()));
        }
        *index++ = static_cast<Index>(number);
      }
    };
    if (classCount + unusual_.shapes().size() <= UINT16_MAX) return appendTo(table_.narrowIndexes_);
    if (!table_.narrowIndexes_.empty()) {
      std::ranges::copy(table_.narrowIndexes_,
                        table_.wideIndexes_.extend(table_.narrowIndexes_.size()));
      table_.narrowIndexes_.truncate(0);
    }
    appendTo(table_.wideIndexes_);
  }

  ObjectTable& table_;
  const std::vector<Class>& classes_;
  ShapeNumbers unusual_;
};

ObjectTable::ObjectTable(const Jvm& jvm, Work& work, const StoredSections& stored)
    : budget_{work.memoryLimitBytes},
      classCount_(jvm.classes().all().size()),
      records_(jvm.store() != nullptr ? &jvm.store()->records(work) : nullptr),
      fingerprint_(fingerprintOfHeap(jvm)),
      index_(budget_, std::max(jvm.objects().layout().alignment, 4U)),
      narrowIndexes_(budget_),
      wideIndexes_(budget_),
      longArrays_(budget_) {
  if (records_ != nullptr) budget_.usedBytes = jvm.store()->budget().usedBytes;
  if (stored.load(kTableSection, fingerprint_, work, index_, shapes_, narrowIndexes_, wideIndexes_,
                  longArrays_, walk_.usage, damage_)) {
    work.diagnostics.merge(damage_);
    return;
  }
  Builder builder(*this, jvm.classes().all());
  damage_ =
      diagnosticsOf(work, [&] { walk_ = walkHeap(jvm, work, [&] { return builder.makeSink(); }); });
  builder.finish();
  index_.finish();
  narrowIndexes_.truncate(narrowIndexes_.size());
  wideIndexes_.truncate(wideIndexes_.size());
  longArrays_.shrinkToFit();
}

void ObjectTable::save(SectionWriter& index) const {
  index.section(kTableSection, fingerprint_, index_, shapes_, narrowIndexes_, wideIndexes_,
                longArrays_, walk_.usage, damage_);
}

void ObjectTable::findShapeIndexes(std::span<const ObjectId> objects, uint32_t* indexes) const {
  const auto gather = [&](const auto* all) {
    for (const ObjectId object : objects) *indexes++ = all[object];
  };
  wideIndexes_.empty() ? gather(narrowIndexes_.begin()) : gather(wideIndexes_.begin());
}

std::vector<ObjectId> ObjectTable::withShape(
    const std::function<bool(const ObjectShape&)>& isWanted) const {
  std::vector<uint8_t> wanted(shapes_.size());
  std::ranges::transform(shapes_, wanted.begin(), isWanted);
  std::vector<ObjectId> objects;
  const auto search = [&](const auto& indexes) {
    const auto matches = [flags = wanted.data()](uint32_t index) { return flags[index] != 0; };
    for (auto next = indexes.begin();
         (next = std::find_if(next, indexes.end(), matches)) != indexes.end(); ++next)
      objects.push_back(static_cast<ObjectId>(next - indexes.begin()));
  };
  wideIndexes_.empty() ? search(narrowIndexes_) : search(wideIndexes_);
  return objects;
}

MemoryBudget ObjectTable::budget(const Work& work) const {
  const uint64_t ownLimit = std::max(kArrayBytesPerObject * size(), kLeastBudgetBytes);
  return {std::min(work.memoryLimitBytes, ownLimit), budget_.usedBytes};
}

}  // namespace jddr
