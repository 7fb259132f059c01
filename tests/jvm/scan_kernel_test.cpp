#include "jvm/scan_kernel.h"

#include <random>

#include "base/target.h"
#include "support/catch.h"

namespace jddr::test {
namespace {

// An object here is a tag and a size, of 4 bytes each.
constexpr uint32_t kPlainTag = 0xA1;
constexpr uint32_t kRareTag = 0xA2;
constexpr uint32_t kHoleTag = 0xA3;
constexpr Address kBase = 0x10000;

uint32_t numberAt(const uint8_t* bytes) { return load<uint32_t>(bytes, std::endian::native); }

struct Scanned {
  std::vector<HeapObject> objects;
  uint64_t freeBytes = 0;
  Address end = kBase;

  bool operator==(const Scanned&) const = default;
};

Scanned scanAll(Bytes heap, size_t batchObjects) {
  const auto decodePlain = [](Address, const uint8_t* bytes) {
    return numberAt(bytes) == kPlainTag ? PlainObject{numberAt(bytes + 4), 1} : PlainObject();
  };
  const auto decode = [](Address, const uint8_t* bytes, uint64_t) {
    const uint32_t tag = numberAt(bytes);
    if (tag < kPlainTag || tag > kHoleTag) return Step();
    return Step{tag == kHoleTag ? Step::Kind::free : Step::Kind::object, tag - kPlainTag + 1, 0,
                numberAt(bytes + 4)};
  };
  const Span span{{kBase, kBase + heap.size()}};
  std::vector<HeapObject> batch(batchObjects);
  Scanned all;
  for (bool stuck = false; !stuck && all.end < span.range.end;) {
    Scan scan{&span, heap.subspan(all.end - kBase), all.end, span.range.end, batch};
    runScan(scan, decodePlain, decode);
    all.objects.insert(all.objects.end(), batch.data(), batch.data() + scan.count);
    all.freeBytes += scan.freeBytes;
    all.end = scan.next;
    stuck = scan.stuck;
  }
  return all;
}

}  // namespace

TEST_CASE("lanes find the objects that single steps find", "[jvm]") {
  const uint32_t mostWords = GENERATE(1U, 6U, 40U, 1500U);
  const bool dataLooksLikeObjects = GENERATE(false, true);
  const bool isDamaged = GENERATE(false, true);
  std::mt19937 random(mostWords);
  std::vector<uint32_t> heap;
  Scanned planted;
  while (heap.size() < 100'000) {
    const auto words = static_cast<uint32_t>(1 + random() % mostWords);
    const uint32_t tag = random() % 300 != 0 ? kPlainTag : random() % 2 == 0 ? kRareTag : kHoleTag;
    if (tag == kHoleTag) {
      planted.freeBytes += words * 8;
    } else {
      planted.objects.push_back({planted.end, words * 8, tag - kPlainTag + 1, 0});
    }
    planted.end += words * 8;
    heap.insert(heap.end(), {tag, words * 8});
    for (uint32_t word = 1; word < words; ++word)
      heap.insert(heap.end(), {dataLooksLikeObjects ? kPlainTag : 0, 8 + word % 3 * 8});
  }
  if (isDamaged) {
    heap.resize(heap.size() + 2);
    for (int more = 0; more < 10'000; ++more) heap.insert(heap.end(), {kPlainTag, 8});
  }
  const Bytes bytes(reinterpret_cast<const uint8_t*>(heap.data()), heap.size() * 4);

  CHECK((scanAll(bytes, 1) == planted));
  CHECK((scanAll(bytes, 1536) == planted));
}

}  // namespace jddr::test
