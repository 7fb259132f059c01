// Prints the five largest ArrayLists of a dump, from either VM.

#include <fmt/format.h>

#include "analysis/class_selection.h"
#include "commands/session.h"
#include "jvm/heap_walk.h"
#include "types/pointers.h"

using namespace jddr;

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: largest_lists DUMP");
  Work work;
  Session session(argv[1], {}, work);
  const Jvm& jvm = session.jvm();
  const Classes& classes = jvm.classes();
  const Class* arrayList = classes.find("java.util.ArrayList");
  if (arrayList == nullptr) throw Unanswerable("the program used no ArrayList");
  const uint32_t sizeOffset = classes.instanceField(*arrayList, "size")->offset;

  std::vector<std::pair<int32_t, Address>> lists;
  forEachObject(jvm, work, maskOf(classes, {arrayList}), [&](const HeapObject& list) {
    const I32Pointer size = I32Pointer(jvm.context(), list.address).addOffset(sizeOffset);
    lists.emplace_back(size.at(0).value(), list.address);
    return true;
  });

  std::ranges::sort(lists, std::greater());
  lists.resize(std::min<size_t>(lists.size(), 5));
  for (const auto& [size, address] : lists) fmt::print("{:#x} holds {}\n", address, size);
  session.collectDamage(work.diagnostics);
  for (const Diagnostic& each : work.diagnostics) fmt::print(stderr, "{}\n", each.message);
  return work.diagnostics.complete() ? 0 : 4;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
