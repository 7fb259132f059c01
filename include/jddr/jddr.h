// jddr's public API; see docs/api.md. What this header names stays as it is in later releases.
#pragma once

#include "analysis/answers/classes.h"     // classes, classDetails, loaders, layout
#include "analysis/answers/crash.h"       // crash, whatis
#include "analysis/answers/events.h"      // events
#include "analysis/answers/gates.h"       // diff, check
#include "analysis/answers/graph.h"       // roots, referrers, path, dominators, leaks, waste
#include "analysis/answers/hangs.h"       // hangs
#include "analysis/answers/heap.h"        // histo, objects, regions, freelist, verify
#include "analysis/answers/indexes.h"     // index
#include "analysis/answers/object.h"      // object
#include "analysis/answers/process.h"     // info, modules, maps, flags, properties, native
#include "analysis/answers/sets.h"        // mergedPaths, referrerGroups, dominatorGroups
#include "analysis/answers/statistics.h"  // collections, references
#include "analysis/answers/threads.h"     // threads, frame, locks, deadlocks
#include "analysis/answers/triage.h"      // triage
#include "base/parallel.h"
#include "jdk/object_reader.h"  // ObjectReader
#include "sql/sql.h"            // sql
#include "types/pointers.h"     // UDATA, I32Pointer and their kin

namespace jddr {

/// An open dump. Give it to any function in `answers`. Not thread-safe.
class Analyzer {
 public:
  /// Throws Unanswerable if the file is no dump that jddr reads.
  explicit Analyzer(const std::string& path, OpenOptions options = {},
                    unsigned jobs = availableCores())
      : work_{jobs}, session_(path, std::move(options), work_) {}

  operator Inquiry() { return {session_, work_}; }
  /// Throws Unanswerable if the process was no JVM.
  const Jvm& jvm() { return session_.jvm(); }

  /// What the answers since the last call lack. They are whole only if it is complete().
  Diagnostics takeDiagnostics() {
    session_.collectDamage(work_.diagnostics);
    return std::exchange(work_.diagnostics, {});
  }

 private:
  Work work_;
  Session session_;
};

}  // namespace jddr
