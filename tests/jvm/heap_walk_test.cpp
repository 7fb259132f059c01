#include "jvm/heap_walk.h"

#include <random>

#include "support/catch.h"
#include "support/fake_jvm.h"

namespace jddr {
namespace {

using test::FakeJvm;

struct Walked {
  std::vector<Address> addresses;
  WalkSummary summary;
  Diagnostics diagnostics;
};

Walked walkAll(Session& session, unsigned jobs = 2) {
  Work work{.jobs = jobs};
  Walked walked;
  const Jvm& jvm = session.jvm();
  const std::vector<bool> everyClass(jvm.classes().all().size(), true);
  walked.summary = forEachObject(jvm, work, everyClass, [&](const HeapObject& object) {
    if (jvm.classes().all()[object.classIndex].name != "java.lang.Class")
      walked.addresses.push_back(object.address);
    return true;
  });
  walked.diagnostics = work.diagnostics;
  return walked;
}

std::vector<Address> plantPoints(FakeJvm& fake, size_t count) {
  std::vector<Address> addresses(count);
  for (Address& address : addresses) address = fake.newObject("Point");
  return addresses;
}

FakeJvm fakeWithPoints(uint64_t heapBytes = 1 << 20) {
  FakeJvm fake(heapBytes);
  fake.defineClass("Point", {{"x", "J"}, {"y", "J"}});
  return fake;
}

}  // namespace

TEST_CASE("a large span gives the same objects however it is cut", "[jvm]") {
  FakeJvm fake = fakeWithPoints(24 << 20);
  const uint32_t pointNumber = test::kFakeFirstClassNumber + fake.klass("Point").index;
  std::mt19937 random(GENERATE(1U, 2U));
  std::vector<Address> planted;
  while (fake.top() < FakeJvm::kHeapBase + (17 << 20)) {
    const auto length =
        static_cast<uint32_t>(random() % 100 == 0 ? random() % (5 << 20) : random() % 9000);
    const Address array = planted.emplace_back(fake.newArray("byte[]", length));
    // Data that looks like a row of objects, so that guesses go wrong.
    for (uint32_t offset = 8; offset + 8 < std::min(length, 9000U); offset += 24)
      fake.image.write(array + offset, pointNumber, 4);
    planted.push_back(fake.newObject("Point"));
    if (random() % 4 == 0) fake.addHole(64);
  }
  const auto session = fake.open();

  const Walked alone = walkAll(*session, 1);
  const Walked together = walkAll(*session, 2);

  CHECK(alone.addresses == planted);
  CHECK(together.addresses == planted);
  CHECK(together.diagnostics.empty());
  CHECK(together.summary.usage == alone.summary.usage);
  const RegionUsage& usage = together.summary.usage.at(0);
  CHECK(usage.objectBytes + usage.freeBytes == fake.regions[0].range.size());
}

TEST_CASE("a damaged header loses only its object", "[jvm]") {
  FakeJvm fake = fakeWithPoints();
  std::vector<Address> planted = plantPoints(fake, 2000);
  const size_t victim = GENERATE(1U, 505U, 506U, 1999U);
  const Address damaged = planted[victim];
  fake.image.write(damaged, 0xDEADBEEF, 4);
  planted.erase(planted.begin() + static_cast<ptrdiff_t>(victim));

  const Walked walked = walkAll(*fake.open());

  CHECK(walked.addresses == planted);
  CHECK(walked.summary.usage[0].unknownBytes == 24);
  REQUIRE(walked.summary.skipped.size() == 1);
  CHECK(walked.summary.skipped[0].previousObject == damaged - 24);
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK(walked.diagnostics[0].address == damaged);
  CHECK_THAT(walked.diagnostics[0].message, test::containing("skipped 24 bytes in 1 place"));
}

TEST_CASE("an array whose length grew loses only itself", "[jvm]") {
  FakeJvm fake = fakeWithPoints();
  const Address array = fake.newArray("byte[]", 16);
  const std::vector<Address> planted = plantPoints(fake, 2000);
  fake.image.write(array + 4, GENERATE(24U, 2424U, 0x7FFFFFFFU), 4);

  const Walked walked = walkAll(*fake.open());

  CHECK(walked.addresses == planted);
  REQUIRE(walked.summary.skipped.size() == 1);
  CHECK(walked.summary.skipped[0].range == AddressRange{array, planted[0]});
}

TEST_CASE("a cut dump gives what is left and says how much is missing", "[jvm]") {
  FakeJvm fake = fakeWithPoints();
  std::vector<Address> planted = plantPoints(fake, 2000);
  Dump dump = fake.image.toDump();
  Segment& heap = dump.segments.back();
  heap.saved = heap.saved.first(planted[1000] - heap.range.start);
  heap.cutBytes = heap.range.size() - heap.saved.size();
  planted.resize(1000);

  const Walked walked = walkAll(*fake.open(dump));

  CHECK(walked.addresses == planted);
  CHECK(walked.summary.usage[0].unknownBytes == 24'000);
  CHECK(walked.summary.skipped.empty());
  REQUIRE(walked.diagnostics.size() == 1);
  CHECK_THAT(walked.diagnostics[0].message, test::containing("23.4 KiB of the heap's"));
}

TEST_CASE("bytes that are missing inside an array make the answer partial", "[jvm]") {
  FakeJvm fake = fakeWithPoints();
  const Address array = fake.newArray("byte[]", 100'000);
  Dump dump = fake.image.toDump();
  Segment& heap = dump.segments.back();
  heap.saved = heap.saved.first(50'000);

  const Walked walked = walkAll(*fake.open(dump));

  CHECK(walked.addresses == std::vector{array});
  CHECK_FALSE(walked.diagnostics.complete());
}

TEST_CASE("an address inside an object finds it, and one in a hole finds nothing", "[jvm]") {
  FakeJvm fake = fakeWithPoints();
  const Address point = plantPoints(fake, 1000).back();
  const Address hole = fake.addHole(32);
  fake.newObject("Point");
  const auto session = fake.open();
  Work work;

  CHECK(objectContaining(session->jvm(), work, point + 23).value().address == point);
  CHECK_FALSE(objectContaining(session->jvm(), work, hole + 8));
  CHECK_FALSE(objectContaining(session->jvm(), work, 0x10));
}

}  // namespace jddr
