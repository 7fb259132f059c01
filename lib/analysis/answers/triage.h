#pragma once

#include "analysis/answers/crash.h"
#include "analysis/answers/hangs.h"
#include "analysis/answers/process.h"

namespace jddr {

struct Verdict {
  DumpText text;
  /// The same for dumps of the same trouble.
  DumpText signature;
};

namespace answers {

struct HeapOccupancy : Histogram {
  uint64_t committedBytes = 0;  ///< 0 if the dump does not say.
  std::optional<uint64_t> maxBytes;

  uint64_t limitBytes() const { return maxBytes.value_or(committedBytes); }
  double share() const {
    return static_cast<double>(total.bytes) /
           static_cast<double>(std::max<uint64_t>(limitBytes(), 1));
  }
};

/// It may outlive its session.
struct Triage {
  Cause incident;
  Info info;
  std::optional<Hangs> deadlocks;  ///< With the other hangs. Nothing if the threads cannot be read.
  std::optional<HeapOccupancy> heap;
  Verdict verdict;
  std::vector<std::string> next;  ///< Commands to run.
  Diagnostics damage;
  /// What is wrong in the heap, which is looked at only after a crash in the collector or the VM.
  std::optional<std::vector<Problem>> heapProblems;

  bool wasRequested() const { return incident.cause.kind == DumpCause::Kind::requested; }
  bool isDeadlocked() const { return deadlocks && !deadlocks->cycles.empty(); }
  bool isHung() const { return deadlocks && !deadlocks->findings.empty(); }
  bool isHeapCorrupt() const { return heapProblems && !heapProblems->empty(); }
  bool isHeapFull() const { return heap && heap->maxBytes && heap->share() >= 0.9; }
};

/// Each part is read on its own, so that damage to one leaves the others.
Triage triage(const Inquiry& inquiry, bool withHeap = true);

struct TriagedDump {
  std::string path;
  Verdict verdict;
  std::optional<Triage> triage;  ///< Without it, the verdict says why the dump cannot be read.
};

struct Fleet {
  std::vector<TriagedDump> dumps;
  /// Indexes of the dumps with one signature. Largest first, and the unreadable last.
  std::vector<std::vector<size_t>> groups;
  std::vector<size_t> incidents;  ///< For each group. A core and its own log are one.
};

/// Throws Unanswerable if none can be read.
Fleet triage(const std::vector<std::string>& paths, const OpenOptions& options, Work& work);

}  // namespace answers
}  // namespace jddr
