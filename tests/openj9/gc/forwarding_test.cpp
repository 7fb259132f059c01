#include "support/catch.h"
#include "support/openj9/walked_heap.h"

namespace jddr::test {
namespace {

constexpr uint64_t kSpaceBytes = 0x1000;
constexpr Address kFrom = J9Heap::kBase + kSpaceBytes;
constexpr Address kTo = kFrom + kSpaceBytes;
constexpr uint64_t kForwardedTag = 4;

struct Scavenge : StockedJ9Heap {
  explicit Scavenge(J9Machine machine) : StockedJ9Heap(machine, J9Policy::gencon) {
    addGenerations(kSpaceBytes);
    beginCollection();
  }

  /// Ends both halves: the first with a hole, the second with the copying thread's buffer.
  void fillFrom(Address from, Address to) {
    putHole(from, kTo - from);
    const Record cache =
        make("MM_CopyScanCache", {{"cacheAlloc", to}, {"cacheTop", kTo + kSpaceBytes}});
    mainThread().set("gcExtensions",
                     make("MM_EnvironmentStandard", {{"_survivorCopyScanCache", cache}}));
  }
};

TEST_CASE("a copied object is counted once, at its copy", "[openj9][forwarding]") {
  Scavenge heap(GENERATE(from_range(kAllJ9Machines)));
  const uint64_t arrayBytes = heap.arrayHeaderBytes() + 40;
  const Address array = heap.putObject(kFrom, heap.node | J9Heap::kHashed, 24);
  const Address uncopied = heap.putArray(array, heap.longs, 5, arrayBytes);
  // The first copy has grown by a hash slot.
  const Address arrayCopy = heap.putObject(kTo, heap.node | J9Heap::kMoved, 32);
  heap.fillFrom(heap.putObject(uncopied, heap.leaf, 16),
                heap.putArray(arrayCopy, heap.longs, 5, arrayBytes));
  heap.putLink(kFrom, kTo | kForwardedTag);
  heap.putLink(array, arrayCopy | kForwardedTag);
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  CHECK(walked.extents ==
        Extents{{uncopied, uncopied + 16}, {kTo, arrayCopy}, {arrayCopy, arrayCopy + arrayBytes}});
  CHECK(walked.jvm.objects().objectAt(array).address == arrayCopy);
  CHECK(walked.jvm.objects().decodeHandle(kFrom) == kTo);
  CHECK(walked.jvm.objects().decodeHandle(uncopied) == uncopied);
}

TEST_CASE("a self-forwarded object is no hole", "[openj9][forwarding]") {
  Scavenge heap(GENERATE(from_range(kAllJ9Machines)));
  heap.fillFrom(heap.putObject(kFrom, heap.node | 5, 24), kTo);
  const WalkedJ9Heap walked(heap);
  CHECK(walked.extents == Extents{{kFrom, kFrom + 24}});
  const ObjectModel& model = walked.jvm.objects();
  CHECK(model.header(model.objectAt(kFrom)).flags == std::vector<std::string>{"self-forwarded"});
}

TEST_CASE("an object whose copy is unfinished gets its class from the copying thread's stack",
          "[openj9][forwarding]") {
  Scavenge heap(GENERATE(from_range(kAllJ9Machines)));
  const uint64_t arrayBytes = heap.arrayHeaderBytes() + 40;
  heap.fillFrom(heap.putArray(kFrom, heap.longs, 5, arrayBytes), kTo);
  heap.putObject(kTo, heap.leaf, 16);  // Stale, from an earlier scavenge.
  heap.putLink(kFrom, kTo | kForwardedTag);
  SECTION("if that has it") {
    const Address stack = heap.allocate(256);
    heap.writeWord(stack, kFrom);
    heap.putArray(stack + heap.wordBytes(), heap.longs, 5, 16);
    heap.mainThread().set("osThread", heap.make("J9Thread", {{"handle", stack + 256}}));
    const WalkedJ9Heap walked(heap);
    CHECK(walked.damage().empty());
    CHECK(walked.extents == Extents{{kFrom, kFrom + arrayBytes}});
    CHECK(walked.jvm.objects().objectAt(kFrom).length == 5);
  }
  SECTION("and is reported otherwise") {
    const WalkedJ9Heap walked(heap);
    CHECK(walked.objects.empty());
    CHECK_THAT(walked.damage(), containing("was copying this object"));
  }
}

TEST_CASE("balanced's copies count before their marks have been written", "[openj9][forwarding]") {
  StockedJ9Heap heap(GENERATE(from_range(kAllJ9Machines)), J9Policy::balanced);
  heap.define("MM_HeapRegionDescriptorVLHGC", "bool _copyForwardData._evacuateSet",
              "MM_HeapRegionDescriptor");
  heap.define("MM_CopyForwardCompactGroup",
              "void* _copyCache; UDATA _markMapPGCSlotIndex; UDATA _markMapPGCBitMask");
  heap.define("MM_EnvironmentVLHGC", "void* _copyForwardCompactGroups");
  heap.define("MM_CopyForwardScheme", "UDATA _compactGroupMaxCount");
  heap.define("MM_CopyForwardDelegate", "void* _breadthFirstCopyForwardScheme");
  heap.define("MM_IncrementalGenerationalGC", "MM_CopyForwardDelegate _copyForwardDelegate");
  const Record collector = heap.make("MM_IncrementalGenerationalGC");
  collector.embedded("_copyForwardDelegate")
      .set("_breadthFirstCopyForwardScheme",
           heap.make("MM_CopyForwardScheme", {{"_compactGroupMaxCount", 2}}));
  heap.extensions().set("_globalCollector", collector);
  heap.beginCollection();

  const Address source = heap.addRegion({kFrom, kFrom + 48}, "ADDRESS_ORDERED_MARKED").descriptor;
  heap.at("MM_HeapRegionDescriptorVLHGC", source).set("_copyForwardData._evacuateSet", 1);
  heap.addRegion({kTo, kTo + kSpaceBytes}, "ADDRESS_ORDERED_MARKED");
  for (const Address each : {kFrom, kFrom + 24, kTo + 8}) heap.putObject(each, heap.node, 24);
  heap.putLink(kFrom, (kTo + 8) | kForwardedTag);
  const Record groups = heap.make("MM_CopyForwardCompactGroup", {}, 2);
  groups[1].set({{"_markMapPGCSlotIndex", (kTo - J9Heap::kBase) / 64 / heap.wordBytes()},
                 {"_markMapPGCBitMask", 2}});
  heap.mainThread().set("gcExtensions",
                        heap.make("MM_EnvironmentVLHGC", {{"_copyForwardCompactGroups", groups}}));
  const WalkedJ9Heap walked(heap);

  CHECK(walked.damage().empty());
  CHECK(walked.extents == Extents{{kFrom + 24, kFrom + 48}, {kTo + 8, kTo + 32}});
}

}  // namespace
}  // namespace jddr::test
