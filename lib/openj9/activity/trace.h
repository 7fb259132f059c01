#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "jvm/jvm.h"

// The VM's trace, which by default records its main events in a ring for each thread.
namespace jddr::openj9::activity {

struct Tracepoint {
  std::string component;  ///< "j9mm".
  uint32_t number = 0;
  double seconds = 0;
  Address thread = 0;     ///< The J9VMThread; 0 in the collector's own ring.
  std::string arguments;  ///< Packed, in the target's byte order.
};

/// Each ring's entries are in a row, newest first. Empty if trace was off.
std::vector<Tracepoint> readTrace(const Jvm& jvm, Diagnostics& diagnostics);

/// Sets the message and the source's line from the last assertion that failed on `thread`.
void readFailedAssertion(const Jvm& jvm, Address thread, DumpCause& cause);

/// The words of each tracepoint. They are not in the process, but in two files of its JDK.
class TraceFormats {
 public:
  explicit TraceFormats(const AddressSpace& memory);

  bool empty() const { return formats_.empty(); }
  /// With no format, the tracepoint's name and whatever text its arguments hold.
  DumpText describe(const Tracepoint& point) const;

 private:
  const Target& target_;
  std::unordered_map<std::string, std::string> formats_;
};

}  // namespace jddr::openj9::activity
