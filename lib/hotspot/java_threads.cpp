#include "hotspot/java_threads.h"

#include "types/linked_list.h"

namespace jddr::hotspot {

std::vector<JavaThreadPointer> javaThreads(const Context& context, Diagnostics& damage) {
  constexpr uint32_t kMaxJavaThreads = 1 << 22;  // Linux has no more thread ids than this.
  std::vector<JavaThreadPointer> threads;
  const auto add = [&](const JavaThreadPointer& thread) { threads.push_back(thread); };
  damage.attempt("the list of threads stops early", [&] {
    const JavaThreadPointer none(context, 0);
    if (const auto first = JavaThreadPointer::first(context)) {
      forEachLinked(
          *first, [&](const auto& each) { return each._next().value_or(none); }, add);
    } else {
      const ThreadsListPointer list = ThreadsListPointer::current(context);
      if (list._length() > kMaxJavaThreads)
        throw CorruptData(list.address(), "it claims {} threads", list._length().value());
      for (uint32_t index = 0; index < list._length(); ++index) add(list._threads().at(index));
      // A null follows the last.
      if (!threads.empty() && !list._threads().at(threads.size()).isNull())
        throw CorruptData(list.address(), "it goes on past its length");
    }
    if (const auto count = JavaThreadPointer::count(context))
      checkCount(0, threads.size(), count->value());
  });
  return threads;
}

}  // namespace jddr::hotspot
