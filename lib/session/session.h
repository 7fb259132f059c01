#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>

#include "jvm/jvm.h"

namespace jddr {

struct OpenOptions {
  std::string sysroot;
  std::string ddrFile;      ///< Stands in for a missing DDR blob.
  std::string debugFolder;  ///< Has separate debug files.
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

 private:
  struct CacheEntry {
    std::shared_ptr<const void> result;
    Diagnostics damage;
  };

  void fill(CacheEntry& entry, Work& work,
            const std::function<std::shared_ptr<const void>()>& build);

  OpenOptions options_;
  Dump dump_;
  AddressSpace memory_;
  std::optional<std::unique_ptr<Jvm>> jvm_;
  const Source* source_ = &wholeProcess();
  std::map<std::type_index, CacheEntry> cache_;
};

}  // namespace jddr
