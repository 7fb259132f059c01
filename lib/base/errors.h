#pragma once

#include <stdexcept>
#include <string>

#include "base/address.h"

namespace jddr {

/// The dump lacks the bytes at an address, or they make no sense. It is caught per region, per
/// thread and per command, and becomes a diagnostic.
class CorruptData : public std::runtime_error {
 public:
  CorruptData(Address address, const std::string& cause)
      : std::runtime_error(cause), address_(address) {}

  Address address() const { return address_; }

 private:
  Address address_;
};

/// The dump cannot answer this question at all (exit 3). The message names the way out.
class Unanswerable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command was typed wrongly (exit 2).
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user pressed Ctrl-C.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace jddr
