#pragma once

#include "support/openj9/j9_vm.h"

namespace jddr::test {

/// One thread's ring of tracepoints, written as the VM does. Its clock counts nanoseconds.
class J9TraceRing {
 public:
  J9TraceRing(J9Vm& vm, Address thread, uint32_t bytes = 1024);

  /// `arguments` are packed already.
  void add(const std::string& component, uint32_t number, double seconds,
           const std::string& arguments = {});
  /// In the target's byte order.
  std::string packed(uint64_t value, unsigned bytes) const;

 private:
  void append(const std::string& entry);

  J9Vm& vm_;
  Address record_ = 0;
  uint32_t size_;
  uint32_t first_ = 0;
  uint32_t last_ = 0;
  uint64_t ticks_;
};

}  // namespace jddr::test
