#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "base/address.h"

namespace jddr {

/// An error whose message may be given as fmt::format() takes it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  template <class First, class... Rest>
  Error(fmt::format_string<First, Rest...> form, const First& first, const Rest&... rest)
      : std::runtime_error(fmt::vformat(form, fmt::make_format_args(first, rest...))) {}
};

/// The dump lacks the bytes at an address, or they make no sense. It is caught per region, per
/// thread and per command, and becomes a diagnostic.
class CorruptData : public Error {
 public:
  CorruptData(Address address, const std::string& cause) : Error(cause), address_(address) {}
  template <class First, class... Rest>
  CorruptData(Address address, fmt::format_string<First, Rest...> form, const First& first,
              const Rest&... rest)
      : Error(form, first, rest...), address_(address) {}

  Address address() const { return address_; }

 private:
  Address address_;
};

/// The dump cannot answer this question at all (exit 3). The message names the way out.
class Unanswerable : public Error {
 public:
  using Error::Error;
};

/// The command was typed wrongly (exit 2).
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The user pressed Ctrl-C.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace jddr
