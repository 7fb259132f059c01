#include "jvm/jvm.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <utility>

namespace jddr {
namespace {

class CauseAlone : public Activity {
 public:
  explicit CauseAlone(const Jvm& jvm) : jvm_(jvm) {}

  DumpCause dumpCause(Diagnostics& diagnostics) const override {
    return jvm_.threads().dumpCause(diagnostics);
  }

 private:
  const Jvm& jvm_;
};

}  // namespace

Jvm::Jvm(const VmDriver& driver, std::unique_ptr<Context> context, Address anchor,
         std::unique_ptr<HeapStore> store)
    : driver_(driver), context_(std::move(context)), anchor_(anchor), store_(std::move(store)) {}

template <class Value, class Read>
const Value& Jvm::use(Part<Value>& part, const Read& read) const {
  const std::scoped_lock lock(mutex_);
  if (!part.value) {
    // A part inherits the damage of the parts that it was built from.
    const auto outer = std::exchange(used_, {});
    const auto restore =
        llvm::make_scope_exit([&] { used_.insert(used_.begin(), outer.begin(), outer.end()); });
    Diagnostics damage;
    part.value = read(*this, damage);
    damage.merge(takeDamage());
    part.damage = std::move(damage);
  }
  if (std::ranges::find(used_, &part.damage) == used_.end()) used_.push_back(&part.damage);
  return *part.value;
}

const VmInfo& Jvm::info() const {
  return use(info_, [this](const Jvm& jvm, Diagnostics& damage) {
    return std::make_unique<VmInfo>(driver_.info(jvm, damage));
  });
}

StoredForm Jvm::storedForm() const {
  if (store_) return store_->form();
  const std::endian order = memory().target().byteOrder;
  return {objects().layout().references.bytes, order, order};
}

const Classes& Jvm::classes() const { return use(classes_, driver_.classes); }
const ObjectModel& Jvm::objects() const { return use(objects_, driver_.objects); }
const Heap& Jvm::heap() const { return use(heap_, driver_.heap); }
const Threads& Jvm::threads() const { return use(threads_, driver_.threads); }
const Roots& Jvm::roots() const { return use(roots_, driver_.roots); }

std::vector<VmFlag> Jvm::flags(Diagnostics& diagnostics) const {
  return driver_.flags(*this, diagnostics);
}

NativeMemory Jvm::nativeMemory(Diagnostics& diagnostics) const {
  return driver_.nativeMemory(*this, diagnostics);
}

std::map<Address, uint64_t> Jvm::metadataBytesByLoader() const {
  return driver_.metadataBytesByLoader != nullptr ? driver_.metadataBytesByLoader(*this)
                                                  : std::map<Address, uint64_t>();
}

std::optional<Allocations> Jvm::allocations(Work& work) const {
  if (driver_.allocations == nullptr) return std::nullopt;
  return driver_.allocations(*this, work);
}

std::unique_ptr<Activity> Jvm::activity(const Unwinder& unwinder) const {
  if (driver_.activity == nullptr) return std::make_unique<CauseAlone>(*this);
  return driver_.activity(*this, unwinder);
}

Diagnostics Jvm::takeDamage() const {
  const std::scoped_lock lock(mutex_);
  Diagnostics damage;
  for (const Diagnostics* part : std::exchange(used_, {})) damage.merge(*part);
  return damage;
}

bool isEmbedded(const AddressSpace& memory) {
  return !memory.dump().commandLine.empty() && !memory.modules().empty() &&
         std::ranges::none_of(memory.modules(), [](const Module& module) {
           return module.name().starts_with("libjli.") || module.name() == "jli.dll" ||
                  module.name() == "java.exe";
         });
}

}  // namespace jddr
