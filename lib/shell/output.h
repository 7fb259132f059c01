#pragma once

#include <functional>
#include <ostream>

#include "shell/filters.h"

namespace jddr {

/// Takes the next part of an answer. Returns false if it wants no more.
using Sink = std::function<bool(std::string_view text)>;

/// Passes whole lines through `filters` on their way to `next`.
Sink filtered(std::vector<Filter> filters, Sink next);

/// A stream that hands its text to a sink in large pieces, and fails once that wants no more.
class SinkStream : private std::streambuf, public std::ostream {
 public:
  explicit SinkStream(Sink sink);

 private:
  int overflow(int next) override;
  int sync() override;

  Sink sink_;
  std::string buffer_;
};

}  // namespace jddr
