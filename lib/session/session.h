#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>

#include "jvm/jvm.h"
#include "session/stored_index.h"

namespace jddr {

struct OpenOptions {
  std::string sysroot;
  std::string ddrFile;      ///< Stands in for a missing DDR blob.
  std::string debugFolder;  ///< Has separate debug files.
  std::string log;          ///< A crash log of the same process.
  std::string layout;       ///< Of an HPROF file's objects, as --layout takes it.
  std::string indexFolder;  ///< As IndexFolder takes it.
  bool usesIndex = true;
};

/// One open dump, and what commands have computed from it.
class Session {
 public:
  /// Throws Unanswerable if the file is no dump that we read.
  Session(const std::string& path, OpenOptions options, Work& work);
  /// Adopts a dump that is already in memory, and the VM that `makeJvm` builds on it.
  Session(Dump dump, const std::function<std::unique_ptr<Jvm>(const AddressSpace&)>& makeJvm,
          const Source& source = wholeProcess());

  const OpenOptions& options() const { return options_; }
  const Dump& dump() const { return dump_; }
  const AddressSpace& memory() const { return memory_; }

  /// Null if the process was no JVM. Throws Unanswerable if it was one that cannot be read.
  const Jvm* findJvm();
  /// Throws Unanswerable if there is none.
  const Jvm& jvm();

  /// The crash log that was lent to this dump, or came in its archive. Null if there is none.
  Session* companion() { return companion_.get(); }
  /// The companion's VM, where the dump's own has lost its variables. Otherwise jvm(). It says in
  /// `diagnostics` that `what` came from the log.
  const Jvm& jvmOrLog(std::string_view what, Diagnostics& diagnostics);

  /// The companion, where this is a heap dump that lacks some of `needs` and that has them all.
  Session& answering(std::span<const Evidence> needs);

  /// The sections of the dump's index. There are none if it has no index that can be used.
  const StoredSections& stored() const { return index_.sections(); }

  /// What kind of dump it is, and so what it can tell.
  const Source& source();
  /// The structures that answers so far rest on, and that were found by their contents.
  std::vector<std::string> recognised() const;

  /// Adds to `diagnostics` the damage in what has been used since the last call.
  void collectDamage(Diagnostics& diagnostics);

  /// The result of `build(work)`, computed once. Every use reports the damage that it met.
  template <class Result, class Build>
  const Result& cached(Work& work, const Build& build) {
    CacheEntry& entry = cache_[typeid(Result)];
    if (!entry.result)
      fill(entry, work, [&] { return std::shared_ptr<const void>(new Result(build(work))); });
    work.diagnostics.merge(entry.damage);
    return *static_cast<const Result*>(entry.result.get());
  }

  /// Whether cached() has that result.
  template <class Result>
  bool has() const {
    const auto found = cache_.find(typeid(Result));
    return found != cache_.end() && found->second.result;
  }

 private:
  struct CacheEntry {
    std::shared_ptr<const void> result;
    Diagnostics damage;
  };

  Session(const DumpName& name, OpenOptions options, Work& work);
  void openCompanion(Work& work);
  void openHeapDump(Work& work);
  std::vector<PackedFile> logsAtHand() const;
  std::unique_ptr<Jvm> openJvm();
  void fill(CacheEntry& entry, Work& work,
            const std::function<std::shared_ptr<const void>()>& build);

  OpenOptions options_;
  StoredIndex index_;
  Dump dump_;
  AddressSpace memory_;
  std::unique_ptr<Session> companion_;
  std::optional<std::unique_ptr<Jvm>> jvm_;
  std::string refusal_;  ///< Why the VM cannot be read, once that is known.
  const Source* source_ = &wholeProcess();
  std::map<std::type_index, CacheEntry> cache_;
};

}  // namespace jddr
