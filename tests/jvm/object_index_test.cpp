#include "jvm/object_index.h"

#include <random>

#include "support/catch.h"

namespace jddr::test {

TEST_CASE("the object index maps addresses to numbers and back", "[graph]") {
  const unsigned alignment = GENERATE(8U, 16U);
  const uint64_t longestStep = GENERATE(1U, 40U, 100'000U);
  std::mt19937_64 random(1);
  ObjectIndex index({}, alignment);
  std::vector<Address> addresses;
  for (Address address = 0x7F00'0000'0000; addresses.size() < 3000;) {
    addresses.push_back(address);
    REQUIRE(index.append(address));
    address += (1 + random() % longestStep) * alignment * 2;
  }
  index.finish();

  for (ObjectId id = 0; id < addresses.size(); ++id) {
    REQUIRE(index.addressOf(id) == addresses[id]);
    REQUIRE(index.find(addresses[id]) == id);
    REQUIRE(index.find(addresses[id] + alignment) == kNoObject);
    REQUIRE(index.find(addresses[id] + 4) == kNoObject);
  }
  for (const Address outside : {Address{0}, addresses.back() + 4096, ~Address{7}})
    CHECK_FALSE(index.contains(outside));
}

TEST_CASE("the object index refuses addresses out of order or misaligned", "[graph]") {
  ObjectIndex index({}, 8);
  CHECK(index.append(0x1000));
  CHECK_FALSE(index.append(0x1000));
  CHECK_FALSE(index.append(0x1014));
  CHECK(index.size() == 1);
}

TEST_CASE("an empty object index finds nothing", "[graph]") {
  ObjectIndex index({}, 8);
  index.finish();
  CHECK(index.find(0x1000) == kNoObject);
}

TEST_CASE("arrays past the memory budget go to a file, and give their share back", "[graph]") {
  const MemoryBudget budget{1 << 20};
  {
    const LargeArray<uint32_t> fits(budget, 200'000);
    LargeArray<uint32_t> grown(budget);
    for (uint32_t i = 0; i < 300'000; ++i) grown.append(i);

    CHECK_FALSE(fits.inFile());
    CHECK(grown.inFile());
    CHECK(grown[0] == 0);
    CHECK(grown[299'999] == 299'999);
    CHECK(*budget.usedBytes <= budget.limitBytes);
  }
  CHECK(*budget.usedBytes == 0);
}

}  // namespace jddr::test
