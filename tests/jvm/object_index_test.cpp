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

TEST_CASE("the object index takes whole words, but no start that it has passed", "[graph]") {
  ObjectIndex index({}, 8);
  CHECK(index.appendWord({0x1000, 0b10101}) == 0);
  CHECK(index.appendWord({0x1000, 0b110010}) == 2);
  CHECK(index.appendWord({0x800, 0b11}) == 2);
  CHECK(index.appendWord({0x80'0000, ~uint64_t{0}}) == 0);
  index.finish();

  CHECK(index.size() == 68);
  CHECK(index.find(0x1008) == kNoObject);
  CHECK(index.find(0x1028) == 3);
  CHECK(index.addressOf(67) == 0x80'0000 + 63 * 8);
}

TEST_CASE("the processor counts and finds bits as the portable forms do", "[graph]") {
  constexpr uint64_t kWord = 0x8421'F00F'0000'5A01;
  constexpr auto kPortable = [] {
    std::array<uint32_t, bits::countOnes(kWord)> places{};
    for (uint32_t n = 0; n < places.size(); ++n) places[n] = bits::nthOne(kWord, n);
    return places;
  }();
  const volatile uint64_t word = kWord;

  REQUIRE(bits::countOnes(word) == 17);
  REQUIRE(kPortable.size() == 17);
  for (uint32_t n = 0; n < kPortable.size(); ++n) CHECK(bits::nthOne(word, n) == kPortable[n]);
  CHECK(kPortable.back() == 63);
}

TEST_CASE("an empty object index finds nothing", "[graph]") {
  ObjectIndex index({}, 8);
  index.finish();
  CHECK(index.find(0x1000) == kNoObject);
}

TEST_CASE("arrays past the memory budget go to a file, and give their share back", "[graph]") {
  const uint32_t scale = GENERATE(1U, 8U);  // A large one grows in place first.
  const MemoryBudget budget{scale << 20};
  {
    const LargeArray<uint32_t> fits(budget, 200'000);
    LargeArray<uint32_t> grown(budget);
    for (uint32_t i = 0; i < 300'000 * scale; ++i) grown.append(i);

    CHECK_FALSE(fits.inFile());
    CHECK(grown.inFile());
    CHECK(grown[0] == 0);
    CHECK(grown[299'999 * scale] == 299'999 * scale);
    CHECK(*budget.usedBytes <= budget.limitBytes);
  }
  CHECK(*budget.usedBytes == 0);
}

}  // namespace jddr::test
