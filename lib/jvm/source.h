#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace jddr {

/// What a kind of dump may record. A source gives some of these, and a command needs some.
enum class Evidence {
  objects,
  fieldValues,
  roots,
  javaStacks,
  locals,
  locks,
  vmSettings,
  nativeStacks,
  rawMemory,
  vmStructures,
  events,
};

/// "field values".
std::string_view nameOf(Evidence evidence);

/// A kind of dump.
struct Source {
  std::string_view name;  ///< With its article: "a small minidump".
  std::vector<Evidence> gives;

  bool has(Evidence evidence) const { return firstLacking({&evidence, 1}) == nullptr; }
  /// The first of `needs` that it does not give, or null.
  const Evidence* firstLacking(std::span<const Evidence> needs) const;
  /// Throws Unanswerable, with the kinds of dump that would do, unless it gives all of `needs`.
  void require(std::span<const Evidence> needs) const;
};

/// A core, or a minidump with all of the process's memory.
const Source& wholeProcess();
const Source& smallMinidump();
const Source& errorLog();
const Source& javacore();
const Source& hprofFile();
const Source& portableHeapDump();
/// Every kind that jddr reads.
std::vector<const Source*> knownSources();

}  // namespace jddr
