#include "base/work.h"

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

}  // namespace jddr
