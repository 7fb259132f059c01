#include <random>

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/openj9/walked_heap.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

constexpr Address kFirst = J9Heap::kBase;

struct CollectedHeap : StockedJ9Heap {
  explicit CollectedHeap(J9Machine machine = {}) : StockedJ9Heap(machine, J9Policy::gencon) {
    addGenerations(0x1000);
    for (const uint64_t offset : {0U, 0x218U, 0x800U}) {
      putObject(kFirst + offset, node, 24);
      mark(kFirst + offset);
    }
  }

  CommandResult run(const std::string& line) { return runCommand(*open(), line); }
  /// JSON without its spacing.
  std::string json(const std::string& line) {
    std::string text = run(line + " --json").out;
    std::erase_if(text, [](char each) { return each == ' ' || each == '\n'; });
    return text;
  }
};

TEST_CASE("markmap finds marks, their neighbours and their words", "[commands][openj9]") {
  CollectedHeap heap(GENERATE(from_range(kAllJ9Machines)));
  CHECK_THAT(heap.json("markmap"), containing(R"("marked":3)"));
  CHECK_THAT(heap.json("!markmap isMarked 10000218"), containing(R"("marked":true)"));
  CHECK_THAT(heap.json("markmap bits 0x10000218"), containing(R"("mask":"0x8")"));
  CHECK_THAT(heap.json("markmap near 0x10000220"),
             containing(R"("previous_marked":"0x10000218","next_marked":"0x10000800")"));
  CHECK_THAT(heap.json("markmap scanrange 0x10000008 0x10000800"),
             containing(R"("objects":[{"address":"0x10000218","class":"Node"}])"));
}

TEST_CASE("markmap refuses what it cannot answer", "[commands][openj9]") {
  CollectedHeap heap;
  CHECK(heap.run("markmap paint").status == 2);
  CHECK(heap.run("markmap ismarked").status == 2);
  CHECK(heap.run("markmap scanrange 0x10000800 0x10000008").status == 2);
  CHECK_THAT(heap.run("markmap ismarked 0x10").errors, containing("is not in the heap"));
  CHECK_THAT(heap.run("markmap frombits 0x10").errors, containing("is not in the mark map"));
  CHECK(runCommand(*FakeJvm().open(), "markmap").status == 3);
}

TEST_CASE("markmap says when compaction has overwritten the map", "[commands][openj9]") {
  CollectedHeap heap;
  heap.define("MM_CompactStats", "UDATA _movedObjects; UDATA _fixupObjects");
  heap.define("MM_GlobalGCStats", "MM_CompactStats compactStats");
  heap.define("MM_GCExtensions", "MM_GlobalGCStats globalGCStats");
  heap.extensions().embedded("globalGCStats").embedded("compactStats").set("_movedObjects", 5);
  CHECK(heap.run("markmap").status == 4);
}

TEST_CASE("the remembered set, monitors and tags name their objects", "[commands][openj9]") {
  CollectedHeap heap(GENERATE(from_range(kAllJ9Machines)));
  heap.remember({kFirst, 0, (kFirst + 0x800) | 1});
  const auto [monitorTable, monitors] = heap.makeHashTable(8, 1);
  heap.writeWord(monitors[0], heap.make("J9ThreadAbstractMonitor", {{"userData", kFirst}}));
  const auto [tagTable, tags] = heap.makeHashTable(16, 1);
  heap.at("J9JVMTIObjectTag", tags[0]).set({{"ref", kFirst + 0x218}, {"tag", UINT64_MAX}});
  const auto [agentPool, agents] = heap.makePool(8, 1);
  heap.writeWord(agents[0], tagTable);
  heap.javaVm().set(
      {{"monitorTableList", heap.make("J9MonitorTableListEntry", {{"monitorTable", monitorTable}})},
       {"jvmtiData", heap.make("J9JVMTIData", {{"environments", agentPool}})}});

  CHECK_THAT(heap.json("remembered"), containing(R"("entries":2)"));
  CHECK_THAT(heap.json("remembered 0x10000800"), containing(R"("entries":1)"));
  CHECK_THAT(heap.json("monitortable"), containing(R"("address":"0x10000000","class":"Node")"));
  CHECK_THAT(heap.json("tags"), containing(R"("tag":-1,"address":"0x10000218")"));
}

TEST_CASE("no damaged word of the VM's structures makes a command crash or hang",
          "[commands][openj9]") {
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp): the same damage on every run.
  for (int round = 0; round < 60; ++round) {
    CollectedHeap heap;
    heap.remember({kFirst});
    if (round % 2 == 0) heap.beginCollection();
    std::vector<Address> usedWords;
    const std::vector<uint8_t>& arena = heap.mappings().at(MemoryImage::kArenaBase);
    for (size_t offset = 0; offset + 8 <= arena.size(); offset += 8)
      if (load<uint64_t>(&arena[offset], std::endian::native) != 0)
        usedWords.push_back(MemoryImage::kArenaBase + offset);
    for (int wound = 0; wound < 4; ++wound) {
      const Address word = usedWords[random() % usedWords.size()];
      // Without J9RAS there would be no VM.
      if (word < heap.ras() || word > heap.ras()[1])
        heap.writeWord(word, random() >> random() % 64);
    }
    try {
      CHECK(heap.run("histo\nverify\nfreelist\nmarkmap\nclass *\nremembered").status != 2);
    } catch (const Unanswerable& refusal) {
      CHECK_THAT(refusal.what(), containing("DDR blob"));
    }
  }
}

TEST_CASE("only gencon has a remembered set to list", "[commands][openj9]") {
  J9Heap heap({}, J9Policy::balanced);
  const CommandResult result = runCommand(*heap.open(), "remembered");
  CHECK(result.status == 3);
  CHECK_THAT(result.errors, containing("balanced"));
}

TEST_CASE("regions, segments, pools and hash tables are listed", "[commands][openj9]") {
  CollectedHeap heap;
  const std::string pool = hex(heap.makePool(16, 25).first);
  const std::string table = hex(heap.makeHashTable(16, 3).first);
  CHECK_THAT(heap.json("!dumpallregions stats"),
             containing(R"({"regions":3,"type":"ADDRESS_ORDERED"})"));
  CHECK_THAT(heap.json("!dumpallsegments"), containing(R"("segments":8,"bytes":512)"));
  CHECK_THAT(heap.json("!walkj9pool " + pool), containing(R"("elements":25)"));
  CHECK_THAT(heap.json("!walkj9hashtable " + table), containing(R"("elements":3)"));
  CHECK(heap.run("!walkj9pool 0x10").status == 3);
  CHECK(heap.run("!walkj9pool 0x10000400").status == 4);
}

}  // namespace
}  // namespace jddr::test
