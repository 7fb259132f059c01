#include "session/session.h"

#include <llvm/ADT/ScopeExit.h>

#include <utility>

#include "hotspot/hotspot.h"
#include "openj9/openj9.h"

namespace jddr {

Session::Session(const std::string& path, OpenOptions options, Work& work)
    : options_(std::move(options)), dump_(openDump(path, work)), memory_(dump_, options_.sysroot) {}

Session::Session(Dump dump, const std::function<std::unique_ptr<Jvm>(const AddressSpace&)>& makeJvm,
                 const Source& source)
    : dump_(std::move(dump)), memory_(dump_), jvm_(makeJvm(memory_)), source_(&source) {}

const Jvm* Session::findJvm() {
  if (!jvm_) {
    // HotSpot first: one symbol tells, while OpenJ9 may need a search of memory.
    std::unique_ptr<Jvm> found = hotspot::findJvm(memory_);
    jvm_ = found ? std::move(found) : openj9::findJvm(memory_, options_.ddrFile);
  }
  return jvm_->get();
}

const Jvm& Session::jvm() {
  if (const Jvm* found = findJvm()) return *found;
  if (dump_.truncated && !dump_.damage.empty())
    throw Unanswerable("no OpenJ9 or HotSpot VM is in what is left of {}: {}", dump_.path,
                       dump_.damage[0].message);
  throw Unanswerable("{} holds no OpenJ9 or HotSpot VM; 'info' shows what the process was",
                     dump_.path);
}

const Source& Session::source() {
  if (!dump_.stacksOnly) return *source_;
  try {  // That flag is a guess from the file's shape, which a VM that can be read overrules.
    return findJvm() != nullptr ? *source_ : smallMinidump();
  } catch (const Unanswerable&) {
    return smallMinidump();
  }
}

std::vector<std::string> Session::recognised() const {
  return jvm_ && *jvm_ ? (*jvm_)->context().recognised() : std::vector<std::string>();
}

void Session::collectDamage(Diagnostics& diagnostics) {
  if (jvm_ && *jvm_) diagnostics.merge((*jvm_)->takeDamage());
  diagnostics.merge(dump_.damage);
  diagnostics.merge(memory_.warnings());
}

void Session::fill(CacheEntry& entry, Work& work,
                   const std::function<std::shared_ptr<const void>()>& build) {
  collectDamage(work.diagnostics);
  Diagnostics earlier = std::exchange(work.diagnostics, {});
  const auto restore = llvm::make_scope_exit([&] {
    earlier.merge(work.diagnostics);
    work.diagnostics = std::move(earlier);
  });
  entry.result = build();
  collectDamage(work.diagnostics);
  entry.damage = work.diagnostics;
}

}  // namespace jddr
