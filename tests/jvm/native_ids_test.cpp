#include "jvm/native_ids.h"

#include "support/catch.h"

namespace jddr {

TEST_CASE("a native id is corrected only where most agree with the system's", "[jvm][damage]") {
  const auto [ids, expected] = GENERATE(table<std::vector<uint64_t>, std::vector<uint64_t>>({
      {{1, 2, 3}, {1, 2, 3}},
      {{1, 0, 3}, {1, 2, 3}},
      {{1, 3, 3}, {1, 2, 3}},
      {{7, 8, 9}, {7, 8, 9}},  // As a container numbers them.
  }));
  Dump dump;
  std::vector<Thread> threads;
  for (const uint64_t id : ids) {
    const uint64_t place = threads.size() + 1;
    dump.threads.push_back({place, Registers{.sp = place * 0x1000 + 8}});
    threads.push_back({.nativeId = id, .nativeStack = {place * 0x1000, (place + 1) * 0x1000}});
  }
  Diagnostics damage;

  reconcileNativeIds(dump, threads, damage);

  for (size_t index = 0; index < ids.size(); ++index)
    CHECK(threads[index].nativeId == expected[index]);
  CHECK(damage.complete() == (ids == expected));
}

}  // namespace jddr
