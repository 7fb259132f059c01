#pragma once

#include "jvm/jvm.h"
#include "native/unwinder.h"

namespace jddr::hotspot::activity {

/// libjvm's symbols, which name what vmStructs does not. They are in the library's file and not in
/// the dump, so whatever uses them must also do without.
class VmSymbols {
 public:
  VmSymbols(const Jvm& jvm, const Unwinder& unwinder) : jvm_(jvm), unwinder_(unwinder) {}

  /// The value of the first of these variables that exists: its names in several releases.
  std::optional<uint64_t> valueOf(std::initializer_list<std::string_view> names) const;
  /// The C++ class of an object that has virtual functions, or empty.
  std::string classOf(Address object) const;

 private:
  const Jvm& jvm_;
  const Unwinder& unwinder_;
};

/// What VMError keeps of a first error that was no signal.
struct ErrorRecord {
  uint32_t id = 0;
  std::string_view message;  ///< A constant, such as "guarantee(false) failed".
  std::string_view detail;
  std::string_view file;
  int line = 0;
  uint64_t bytes = 0;
  Address thread = 0;

  /// "malloc", "mmap" or "mprotect" if that failed. Otherwise empty.
  std::string_view failedCall() const;
};

std::optional<ErrorRecord> readErrorRecord(const Context& context);

DumpCause findCause(const Jvm& jvm, const Unwinder& unwinder, Diagnostics& diagnostics);
std::vector<Event> readEvents(const Context& context);
std::vector<Thread> readOwnThreads(const Jvm& jvm, const VmSymbols& symbols);
std::optional<Compilation> readCompilation(const Context& context, const Thread& thread);
Safepoint readSafepoint(const Jvm& jvm, const VmSymbols& symbols);
GcLocker readGcLocker(const Jvm& jvm, const VmSymbols& symbols);
/// Within 50 ms, if the VM sampled its counters and the dump has them.
std::optional<double> readSampledUptime(const Context& context);

std::unique_ptr<Activity> readActivity(const Jvm& jvm, const Unwinder& unwinder);

}  // namespace jddr::hotspot::activity
