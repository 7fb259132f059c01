// Prints the five largest ArrayLists of a dump, from either VM.

#include <fmt/format.h>
#include <jddr/jddr.h>

using namespace jddr;

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: largest_lists DUMP");
  Analyzer dump(argv[1]);
  const ObjectReader reader(dump.jvm());
  constexpr JavaField kSize{"java.util.ArrayList", "size"};

  std::vector<std::pair<int64_t, Address>> lists;
  for (const Object& list : answers::objects(dump, {"java.util.ArrayList"}).found)
    lists.emplace_back(reader.get(list, kSize).integer(), list.address);

  std::ranges::sort(lists, std::greater());
  lists.resize(std::min<size_t>(lists.size(), 5));
  for (const auto& [size, address] : lists) fmt::print("{:#x} holds {}\n", address, size);
  const Diagnostics missing = dump.takeDiagnostics();
  for (const Diagnostic& each : missing) fmt::print(stderr, "{}\n", each.message);
  return missing.complete() ? 0 : 4;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
