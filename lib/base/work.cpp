#include "base/work.h"

#include <llvm/ADT/ScopeExit.h>

#include <utility>

namespace jddr {

void Progress::begin(std::string step, uint64_t total) {
  step_ = std::move(step);
  total_ = total;
  done_ = 0;
  advance(0);
}

void Progress::advance(uint64_t amount) {
  if (interrupted_ != nullptr && *interrupted_) throw Interrupted();
  if (listener_) listener_(step_, done_ += amount, total_);
}

Diagnostics diagnosticsOf(Work& work, const std::function<void()>& step) {
  Diagnostics earlier = std::exchange(work.diagnostics, {});
  const auto restore = llvm::make_scope_exit([&] {
    earlier.merge(work.diagnostics);
    work.diagnostics = std::move(earlier);
  });
  step();
  return work.diagnostics;
}

}  // namespace jddr
