#include "shell/output.h"

namespace jddr {
namespace {

constexpr size_t kSinkBufferBytes = 64 << 10;

Sink throughFilter(Filter filter, Sink next) {
  return [filter = std::move(filter), next = std::move(next),
          line = std::string()](std::string_view text) mutable {
    std::string passed;
    for (const char each : text) {
      if (each != '\n') {
        line += each;
        continue;
      }
      for (const std::string& kept : filter(line)) passed.append(kept).push_back('\n');
      line.clear();
    }
    return next(passed);
  };
}

}  // namespace

Sink filtered(std::vector<Filter> filters, Sink next) {
  for (; !filters.empty(); filters.pop_back())
    next = throughFilter(std::move(filters.back()), std::move(next));
  return next;
}

SinkStream::SinkStream(Sink sink)
    : std::ostream(this), sink_(std::move(sink)), buffer_(kSinkBufferBytes, '\0') {
  setp(buffer_.data(), buffer_.data() + buffer_.size());
}

int SinkStream::overflow(int next) {
  if (sync() != 0) return EOF;
  return next == EOF ? 0 : sputc(static_cast<char>(next));
}

int SinkStream::sync() {
  const bool wantsMore = sink_({pbase(), pptr()});
  setp(pbase(), epptr());
  return wantsMore ? 0 : -1;
}

}  // namespace jddr
