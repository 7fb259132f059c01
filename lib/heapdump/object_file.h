#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "heapdump/heapdump.h"

namespace jddr::heapdump {

/// An object's record, as a pass over the file meets it.
struct Listed {
  Address address;
  uint64_t position;
  uint32_t shape;  ///< For RecordTable::shapes.
};

/// What a pass notes of the addresses, so that a later one can number them.
struct AddressSpread {
  void add(Address address) {
    allBits |= address;
    if (address >> ObjectIndex::kPageBits != lastPage) [[unlikely]]
      addPage(address >> ObjectIndex::kPageBits);
  }
  void merge(const AddressSpread& other);
  /// Sorts the pages, and drops repeats.
  void tidy();

  static auto partsOf(auto& self) { return std::tie(self.pages, self.allBits); }

  std::vector<uint64_t> pages;
  uint64_t allBits = 0;

 private:
  void addPage(uint64_t page);

  uint64_t lastPage = UINT64_MAX;
  size_t tidied = 0;
};

/// What the formats share: a file whose objects can be listed piece by piece, in no order.
class ObjectFile : public HeapStore {
 public:
  Bytes file() const override { return file_; }
  const MemoryBudget& budget() const override { return budget_; }
  const RecordTable& records(Work& work) const override;
  void describe(ObjectId first, std::span<HeapObject> objects) const override;
  std::vector<Tally> census(Work& work) const override;
  void save(SectionWriter& index, Work& work) const override;

  /// Throws CorruptData if no object starts there.
  HeapObject objectAt(Address address) const;
  AddressRange addresses() const;
  const std::vector<Class>& classes() const { return classes_; }
  const VmLayout& layout() const { return layout_; }

  virtual VmKind vmKind() const = 0;
  virtual VmInfo info(const Jvm& jvm) const = 0;
  /// The Class::loader of the bootstrap loader's classes, and that loader's object. Either may be
  /// 0.
  virtual Loader bootLoader() const = 0;
  virtual unsigned arrayBase(JavaType elementType) const = 0;
  virtual std::vector<Field> declaredFields(const Class& klass) const = 0;
  virtual AddressRange elementsOf(const Object& array) const = 0;
  virtual std::unique_ptr<Threads> threads(const Jvm& jvm, Diagnostics& damage) const = 0;
  virtual std::unique_ptr<Roots> roots(const Jvm& jvm) const = 0;

 protected:
  using Take = std::function<void(std::span<const Listed>)>;

  /// Hands on what it is given a batch at a time.
  class Batches {
   public:
    explicit Batches(const Take& take) : take_(take) {}
    void add(const Listed& record) {
      batch_[count_] = record;
      if (++count_ == batch_.size()) [[unlikely]]
        flush();
    }
    void flush() { take_({batch_.data(), std::exchange(count_, 0)}); }

   private:
    const Take& take_;
    size_t count_ = 0;
    std::array<Listed, 256> batch_;
  };

  ObjectFile(Bytes file, const Options& options, const Work& work);

  virtual size_t pieceCount() const = 0;
  /// Leaves out the records that sizeUp() could not describe.
  virtual void list(size_t piece, Batches& batches) const = 0;
  virtual void sizeUp(std::span<const Listed> records, HeapObject* objects) const = 0;

  /// Throws CorruptData if no object starts there.
  Listed recordAt(Address address) const;
  /// Adds a class that the file has objects of, but no record of. Returns its index.
  uint32_t addClass(Class klass);

  Bytes file_;
  const StoredSections& stored_;
  uint64_t fingerprint_;  ///< Tells the dumps of one file apart.
  std::vector<Class> classes_;
  VmLayout layout_;
  AddressSpread spread_;
  bool needsShapes_ = false;

 private:
  const RecordTable& table() const;
  RecordTable makeTable(Work& work) const;
  void forEachBatch(Work& work, unsigned jobs, const Take& take) const;

  unsigned jobs_;
  MemoryBudget budget_;
  mutable std::mutex mutex_;
  mutable std::optional<RecordTable> table_;
  mutable std::atomic<bool> hasTable_ = false;
  mutable Diagnostics ofIndex_;
};

/// The classes of the bootstrap loader, and the JDK's other loaders, which are never unloaded.
void addPermanentRoots(const Jvm& jvm, Address bootLoader, std::vector<Root>& roots);

std::unique_ptr<ObjectFile> readHprof(Dump& dump, const Options& options, Work& work);
std::unique_ptr<ObjectFile> readPhd(Dump& dump, const Options& options, Work& work);

}  // namespace jddr::heapdump
