#pragma once

#include <cstddef>
#include <functional>

namespace jddr {

/// The cores that this process may use.
unsigned availableCores();

/// Calls `task(0)` to `task(count - 1)` on up to `jobs` threads, in any order.
void parallelFor(unsigned jobs, size_t count, const std::function<void(size_t)>& task);

/// Runs `task` in parallel, and `finish` one at a time in index order. Only a few tasks run ahead
/// of `finish`, which bounds the results in memory. `finish` returns false to stop early.
void parallelInOrder(unsigned jobs, size_t count, const std::function<void(size_t)>& task,
                     const std::function<bool(size_t)>& finish);

}  // namespace jddr
