#include "report/hprof/hprof.h"

#include <fstream>
#include <sstream>

#include "report/hprof/hprof_classes.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/fake_graph.h"

namespace jddr::test {
namespace {

std::string bigEndian(uint64_t value, unsigned bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

std::string hprofId(uint64_t value) { return bigEndian(value, 8); }
std::string hprofU4(uint64_t value) { return bigEndian(value, 4); }

/// An exported file, cut into its records.
struct ExportedHeap {
  ExportedHeap(FakeGraph& heap, const HprofOptions& options) {
    const TestFolder folder;
    const std::string path = folder.path() + "/heap.hprof";
    OutputFile file(path, "core");
    objects = writeHprof(heap.marking(), options, file, heap.work);
    file.commit();
    std::stringstream content;
    content << std::ifstream(path).rdbuf();
    bytes = content.str();

    REQUIRE(bytes.starts_with(std::string("JAVA PROFILE 1.0.2\0\0\0\0\x08", 23)));
    size_t next = 31;
    while (next + 9 <= bytes.size()) {
      const auto length =
          load<uint32_t>(reinterpret_cast<const uint8_t*>(&bytes[next + 5]), std::endian::big);
      records.emplace_back(bytes[next], bytes.substr(next + 9, length));
      next += 9 + length;
    }
    REQUIRE(next == bytes.size());
    REQUIRE(records.back().first == 0x2C);
  }

  bool has(char tag, const std::string& part) const {
    return std::ranges::any_of(records, [&](const auto& record) {
      return record.first == tag && record.second.find(part) != std::string::npos;
    });
  }
  bool hasEntry(char tag, const std::string& body) const { return has(0x1C, tag + body); }

  uint64_t objects = 0;
  std::string bytes;
  std::vector<std::pair<char, std::string>> records;
};

}  // namespace

TEST_CASE("HPROF names classes as the VM does", "[hprof]") {
  CHECK(hprof::internalNameOf("java.util.Map$Entry") == "java/util/Map$Entry");
  CHECK(hprof::internalNameOf("long[][]") == "[[J");
  CHECK(hprof::internalNameOf("java.lang.String[]") == "[Ljava/lang/String;");
}

TEST_CASE("an instance has its own fields first, and no dangling reference", "[hprof]") {
  FakeJvm vm;
  vm.defineClass("Base", {{"flag", "Z"}, {"lost"}});
  vm.defineClass("Derived", {{"count", "S"}, {"text"}}, "Base");
  const Address text = vm.newString("text");
  const Address object = vm.newObject("Derived");
  vm.set(object, "flag", 1);
  vm.set(object, "lost", 0xBAD0);
  vm.set(object, "count", 0xFFFE);
  vm.set(object, "text", text);
  FakeGraph heap(vm);

  const ExportedHeap file(heap, {});

  CHECK(file.hasEntry(0x21, hprofId(object) + hprofU4(1) + hprofId(vm.klass("Derived").mirror) +
                                hprofU4(19) + "\xFF\xFE" + hprofId(text) + '\1' + hprofId(0)));
  CHECK(file.has(0x01, "[D"));
}

TEST_CASE("a large array is whole in one segment, for any number of jobs", "[hprof]") {
  constexpr uint32_t kLength = 300'000;
  FakeJvm vm(2 << 20);
  vm.defineClass("int[]");
  const Address array = vm.newArray("int[]", kLength);
  std::string elements;
  for (uint32_t i = 0; i < kLength; ++i) {
    if (i % 997 == 0) vm.setElement(array, i, i);
    elements += hprofU4(i % 997 == 0 ? i : 0);
  }
  const Address after = newHolder(vm, {array});
  FakeGraph one(vm, 1);
  FakeGraph two(vm, 2);

  const ExportedHeap file(two, {});

  CHECK(file.hasEntry(0x23, hprofId(array) + hprofU4(1) + hprofU4(kLength) + '\x0A' + elements));
  CHECK(file.hasEntry(0x22, hprofId(after) + hprofU4(1) + hprofU4(1) +
                                hprofId(vm.klass("java.lang.Object[]").mirror) + hprofId(array)));
  CHECK((file.bytes == ExportedHeap(one, {}).bytes));
}

TEST_CASE("an export can leave out text, or dead objects", "[hprof]") {
  FakeJvm vm;
  vm.addRoot(vm.newString("living secret"));
  vm.newString("dead secret");
  FakeGraph heap(vm);

  CHECK(ExportedHeap(heap, {}).has(0x1C, "dead secret"));
  CHECK_FALSE(ExportedHeap(heap, {.redact = true}).has(0x1C, "secret"));
  const ExportedHeap live(heap, {.liveOnly = true});
  CHECK(live.has(0x1C, "living secret"));
  CHECK_FALSE(live.has(0x1C, "dead secret"));
  CHECK(live.objects == heap.marking().nodeCount() - 1);
}

TEST_CASE("a frame's root follows its thread's, and a hidden edge becomes a root", "[hprof]") {
  FakeJvm vm;
  const Address thread = vm.newObject("java.lang.Object");
  const Address local = vm.newObject("java.lang.Object");
  const Address parked = vm.newObject("java.lang.Object");
  vm.threads.push_back({.name = "main", .address = 0x7000, .object = thread});
  vm.frames[0x7000] = {{.className = "java.lang.Object", .method = "wait"},
                       {.className = "java.lang.String", .method = "run", .line = 7}};
  vm.roots.push_back({RootKind::stack, local, 0, vm.threads.data(), 1});
  vm.hiddenEdges.push_back({local, parked, "<stack>"});
  FakeGraph heap(vm);

  const ExportedHeap file(heap, {});

  CHECK(file.has(0x05, hprofU4(2) + hprofU4(1) + hprofU4(2) + hprofId(1) + hprofId(2)));
  CHECK(file.hasEntry(0x08, hprofId(thread) + hprofU4(1) + hprofU4(2) + '\x03' + hprofId(local) +
                                hprofU4(1) + hprofU4(1)));
  CHECK(file.hasEntry('\xFF', hprofId(parked)));
}

}  // namespace jddr::test
