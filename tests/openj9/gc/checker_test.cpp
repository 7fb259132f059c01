#include "support/catch.h"
#include "support/openj9/walked_heap.h"

namespace jddr::test {
namespace {

constexpr Address kOld = J9Heap::kBase;
constexpr Address kYoung = kOld + 0x2000;

/// An old node that is rightly remembered for its reference to a young one.
struct HealthyGenerations : StockedJ9Heap {
  explicit HealthyGenerations(J9Machine machine = {}) : StockedJ9Heap(machine, J9Policy::gencon) {
    const std::vector<Region> regions = addGenerations(0x2000);
    putFreeList(regions[0].pool, {{putObject(kOld, node | kRemembered, 24), kYoung}});
    putHole(putObject(kYoung, node, 24), 0x2000 - 24);
    writeReference(nextSlotOf(kOld), kYoung);
    remember({kOld, 0});
    mark(kOld);
  }

  /// "kind: message", one to a line.
  std::string problems() {
    const WalkedJ9Heap walked(*this);
    std::vector<Problem> found;
    const HeapChecker& checker = walked.jvm.heap().checker();
    checker.checkObjects(walked.objects, found);
    checker.checkTables([](Address each) { return each == kOld || each == kYoung; }, found);
    std::string text;
    for (const Problem& problem : found) text += problem.kind + ": " + problem.message + "\n";
    return text;
  }
};

TEST_CASE("a healthy heap has no problems", "[openj9][verify]") {
  HealthyGenerations heap(GENERATE(from_range(kAllJ9Machines)));
  heap.write(kOld + heap.slotBytes(), heap.mainThread().address() | 0x10, heap.slotBytes());
  CHECK(heap.problems().empty());
}

TEST_CASE("headers and the remembered set must agree", "[openj9][verify]") {
  HealthyGenerations heap(GENERATE(from_range(kAllJ9Machines)));
  SECTION("a missed write barrier") {
    heap.write(kOld, heap.node, heap.slotBytes());
    CHECK_THAT(heap.problems(), containing("refers to a young one"));
    CHECK_THAT(heap.problems(), containing("expected its header to say so"));
  }
  SECTION("a lost entry, unless the set overflowed") {
    heap.remember({});
    CHECK_THAT(heap.problems(), containing("the header says remembered"));
    heap.extensions().set("_isRememberedSetInOverflow", 1);
    CHECK(heap.problems().empty());
  }
  SECTION("a lost entry, unless a running thread is about to add it") {
    const bool running = GENERATE(true, false);
    const Address stack = heap.allocate(64);
    heap.remember({});
    heap.writeWord(stack + 32, kOld);
    heap.nativeThreads = {{77, Registers{.sp = stack}}};
    heap.mainThread().set(
        {{"osThread", heap.make("J9Thread", {{"tid", 77}})}, {"publicFlags", running ? 0x20 : 0}});
    CHECK(heap.problems().empty() == running);
  }
  SECTION("a stray entry") {
    heap.remember({kOld, kOld, kYoung});
    CHECK_THAT(heap.problems(), containing("twice"));
    CHECK_THAT(heap.problems(), containing("expected an old object"));
  }
}

TEST_CASE("a lock word must lead to a thread or a monitor", "[openj9][verify]") {
  HealthyGenerations heap;
  heap.write(kOld + 4, GENERATE(0x41414100U, 0x41414141U), 4);
  CHECK_THAT(heap.problems(), containing("header: the lock word is 0x414141"));
}

TEST_CASE("a free list must hold what its pool counted", "[openj9][verify]") {
  HealthyGenerations heap;
  heap.putHole(heap.putHole(kOld + 24, 0x1000), 0x1000 - 24);
  CHECK_THAT(heap.problems(), containing("free-entry: the free list of tenure holds 4,096 bytes"));
  heap.mainThread().set("publicFlags", 0x20);  // It may be allocating.
  CHECK(heap.problems().empty());
}

TEST_CASE("only an unmarked object in a small gap between marked ones is dark matter",
          "[openj9][verify]") {
  StockedJ9Heap heap;
  heap.addRegion({kOld, kOld + 0x4000});
  for (Address each = kOld; each < kOld + 0x4000;) each = heap.putObject(each, heap.leaf, 16);
  for (const uint64_t offset : {0U, 32U, 0x3000U}) heap.mark(kOld + offset);
  const auto session = heap.open();
  const auto mayDangle = [&](uint64_t offset) {
    return session->jvm().heap().checker().mayDangle({kOld + offset, 16, 0, 0});
  };
  CHECK(mayDangle(16));
  CHECK_FALSE(mayDangle(32));
  CHECK_FALSE(mayDangle(48));
  CHECK_FALSE(mayDangle(0x2FF0));
}

}  // namespace
}  // namespace jddr::test
