#include "base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace jddr {
namespace {

constexpr size_t kTasksAheadPerJob = 3;

// oneTBB prints a warning if an arena asks for more threads than there are cores.
int threadsFor(unsigned jobs) { return static_cast<int>(std::min(jobs, availableCores())); }

}  // namespace

unsigned availableCores() { return static_cast<unsigned>(tbb::info::default_concurrency()); }

void parallelFor(unsigned jobs, size_t count, const std::function<void(size_t)>& task) {
  tbb::task_arena(threadsFor(jobs)).execute([&] { tbb::parallel_for(size_t{0}, count, task); });
}

void parallelInOrder(unsigned jobs, size_t count, const std::function<void(size_t)>& task,
                     const std::function<bool(size_t)>& finish) {
  size_t next = 0;
  std::atomic<bool> stopped = false;
  const auto issue = [&](tbb::flow_control& flow) {
    if (next == count || stopped) flow.stop();
    return next++;
  };
  const auto run = [&](size_t index) {
    task(index);
    return index;
  };
  const auto retire = [&](size_t index) {
    if (!stopped && !finish(index)) stopped = true;
  };
  const int threads = threadsFor(jobs);
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(
        static_cast<size_t>(threads) * kTasksAheadPerJob,
        tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, issue) &
            tbb::make_filter<size_t, size_t>(tbb::filter_mode::parallel, run) &
            tbb::make_filter<size_t, void>(tbb::filter_mode::serial_in_order, retire));
  });
}

}  // namespace jddr
