// The least that any heap walk must do: fault in the heap's used bytes and load one word from each
// cache line, on every core. Prints the seconds that this took; finding the heap is not counted.

#include <fmt/format.h>

#include <chrono>

#include "base/parallel.h"
#include "commands/session.h"

using namespace jddr;

namespace {

constexpr uint64_t kLineBytes = 64;
constexpr uint64_t kTaskBytes = 4 << 20;

std::vector<Bytes> usedBytesOf(const Jvm& jvm) {
  std::vector<Bytes> tasks;
  for (const Region& region : jvm.heap().regions())
    for (const Span& span : region.spans)
      for (Address next = span.range.start; next < span.range.end; next += kTaskBytes)
        tasks.push_back(jvm.memory().bytes(next, std::min(kTaskBytes, span.range.end - next)));
  return tasks;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: jddr_floor DUMP");
  Work work;
  Session session(argv[1], {}, work);
  const std::vector<Bytes> tasks = usedBytesOf(session.jvm());

  const auto start = std::chrono::steady_clock::now();
  std::atomic<uint64_t> total = 0;
  parallelFor(availableCores(), tasks.size(), [&](size_t index) {
    uint64_t sum = 0;
    for (size_t offset = 0; offset + sizeof sum <= tasks[index].size(); offset += kLineBytes)
      sum += load<uint64_t>(&tasks[index][offset], std::endian::native);
    total += sum;
  });
  fmt::print("{}\n",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
