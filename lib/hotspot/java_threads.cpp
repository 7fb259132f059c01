#include "hotspot/java_threads.h"

#include <fmt/format.h>

#include <unordered_set>
#include <utility>

namespace jddr::hotspot {
namespace {

// Linux has no more thread ids than this.
constexpr uint32_t kMaxJavaThreads = 1 << 22;

void readLinkedThreads(JavaThreadPointer thread, std::vector<JavaThreadPointer>& threads) {
  std::unordered_set<Address> seen;
  while (!thread.isNull()) {
    if (!seen.insert(thread.address()).second)
      throw CorruptData(thread.address(), "it has a cycle");
    const JavaThreadPointer next = thread._next().value_or(JavaThreadPointer(thread.context(), 0));
    threads.push_back(std::exchange(thread, next));
  }
}

void readThreadArray(const ThreadsListPointer& list, std::vector<JavaThreadPointer>& threads) {
  const uint32_t length = list._length().value();
  if (length > kMaxJavaThreads)
    throw CorruptData(list.address(), fmt::format("it claims {} threads", length));
  for (uint32_t index = 0; index < length; ++index) threads.push_back(list._threads().at(index));
}

}  // namespace

std::vector<JavaThreadPointer> javaThreads(const Context& context, Diagnostics& damage) {
  std::vector<JavaThreadPointer> threads;
  damage.attempt("the list of threads stops early", [&] {
    if (const auto first = JavaThreadPointer::first(context)) {
      readLinkedThreads(*first, threads);
    } else {
      readThreadArray(ThreadsListPointer::current(context), threads);
    }
  });
  return threads;
}

}  // namespace jddr::hotspot
