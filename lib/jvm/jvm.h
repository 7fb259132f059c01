#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "jvm/activity.h"
#include "jvm/classes.h"
#include "jvm/heap.h"
#include "jvm/heap_store.h"
#include "jvm/object_model.h"
#include "jvm/roots.h"
#include "jvm/source.h"
#include "jvm/threads.h"
#include "jvm/vm_info.h"
#include "types/context.h"

namespace jddr {

class Jvm;
class Unwinder;

/// How one VM builds each part of a Jvm. A part records the damage that it met while it was built.
struct VmDriver {
  template <class Result>
  using Reader = Result (*)(const Jvm&, Diagnostics&);

  VmKind kind;
  Reader<VmInfo> info;
  Reader<std::vector<VmFlag>> flags;
  Reader<std::unique_ptr<Classes>> classes;
  Reader<std::unique_ptr<ObjectModel>> objects;
  Reader<std::unique_ptr<Heap>> heap;
  Reader<std::unique_ptr<Threads>> threads;
  Reader<std::unique_ptr<Roots>> roots;
  Reader<NativeMemory> nativeMemory;
  /// Null where the VM does not tag the blocks that it allocates.
  Allocations (*allocations)(const Jvm&, Work&) = nullptr;
  /// Null where the source has nothing to add to Threads::dumpCause().
  std::unique_ptr<Activity> (*activity)(const Jvm&, const Unwinder&) = nullptr;
  std::map<Address, uint64_t> (*metadataBytesByLoader)(const Jvm&) = nullptr;
};

/// The VM in a dump. Each part is read when it is first asked for, and a part that cannot be read
/// throws Unanswerable or CorruptData without harming the others. Thread-safe.
class Jvm {
 public:
  /// `anchor` is OpenJ9's J9JavaVM, or the base of HotSpot's libjvm.
  /// With a `store`, the heap's bytes are there and not in the context's memory.
  Jvm(const VmDriver& driver, std::unique_ptr<Context> context, Address anchor,
      std::unique_ptr<HeapStore> store = {});

  VmKind kind() const { return driver_.kind; }
  const VmTraits& traits() const { return kVmTraits[static_cast<size_t>(driver_.kind)]; }
  const Context& context() const { return *context_; }
  const AddressSpace& memory() const { return context_->memory(); }
  Address anchor() const { return anchor_; }
  /// Null for a heap that is process memory.
  const HeapStore* store() const { return store_.get(); }
  /// As HeapStore::bytes(), wherever the heap is.
  Bytes heapBytes(Address base, uint64_t offset, uint64_t size) const {
    return store_ ? store_->bytes(base, offset, size) : memory().bytes(base + offset, size);
  }

  StoredForm storedForm() const;

  const VmInfo& info() const;
  const Classes& classes() const;
  const ObjectModel& objects() const;
  const Heap& heap() const;
  const Threads& threads() const;
  const Roots& roots() const;
  std::vector<VmFlag> flags(Diagnostics& diagnostics) const;
  NativeMemory nativeMemory(Diagnostics& diagnostics) const;
  /// What each Loader::address has for its classes outside the heap. Empty if that is not known.
  std::map<Address, uint64_t> metadataBytesByLoader() const;
  /// Searches memory. Nothing where the VM does not tag its blocks.
  std::optional<Allocations> allocations(Work& work) const;
  /// It refers to `unwinder`, for the symbols of the VM's libraries.
  std::unique_ptr<Activity> activity(const Unwinder& unwinder) const;

  /// The damage in every part that was used since the last call. A command that reuses a part in
  /// the REPL thus reports the same as if it had been the first to read it.
  Diagnostics takeDamage() const;

 private:
  template <class Value>
  struct Part {
    std::unique_ptr<Value> value;
    Diagnostics damage;
  };

  template <class Value, class Read>
  const Value& use(Part<Value>& part, const Read& read) const;

  VmDriver driver_;
  std::unique_ptr<Context> context_;
  Address anchor_;
  std::unique_ptr<HeapStore> store_;

  mutable std::recursive_mutex mutex_;
  mutable std::vector<const Diagnostics*> used_;
  mutable Part<VmInfo> info_;
  mutable Part<Classes> classes_;
  mutable Part<ObjectModel> objects_;
  mutable Part<Heap> heap_;
  mutable Part<Threads> threads_;
  mutable Part<Roots> roots_;
};

/// Whether the process is known to be a program of its own: it lacks the JDK's launcher.
bool isEmbedded(const AddressSpace& memory);

}  // namespace jddr
