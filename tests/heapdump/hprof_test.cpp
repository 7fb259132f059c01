#include <filesystem>
#include <fstream>

#include "support/heap_dump_writer.h"
#include "support/opened_file.h"

namespace jddr::test {
namespace {

using Counts = OpenedFile::Counts;
using Json = nlohmann::json;

std::string orderAt(uint64_t number) {
  return hex(HprofShop::kFirstOrder + number * HprofShop::kOrderBytes);
}

/// Enough orders for several pieces, with arrays among them whose data looks like orders.
std::string manyOrders(const HprofShop& shop, uint64_t count) {
  const auto order = [&](Address id) {
    return shop.writer.instance(id, HprofShop::kOrderClass, {{"price", 'J'}, {"next"}});
  };
  std::string lookAlikes, entries;
  for (int i = 0; i < 2000; ++i) lookAlikes += order(0x999990);
  for (uint64_t number = 0; number < count; ++number) {
    entries += order(0x1000000 + number * HprofShop::kOrderBytes);
    if (number % 2000 == 0)
      entries += shop.writer.primitiveArray(0x8000000 + number * 64, 'B', lookAlikes);
  }
  return entries;
}

}  // namespace

TEST_CASE("an HPROF file gives objects, fields, roots and stacks", "[hprof]") {
  const unsigned idBytes = GENERATE(4U, 8U);
  const OpenedFile file(HprofShop(idBytes).file());

  CHECK(file.countOf("shop.Order") == Counts{5, 120});
  CHECK(file.countOf("shop.Order", "histo --live") == Counts{4, 96});
  CHECK(file.countOf("shop.Order[]") == Counts{1, idBytes == 4 ? 24 : 32});
  CHECK(file.countOf("java.lang.Class").first == 11);
  const Json fields = file.json("object " + orderAt(1)).at("fields");
  CHECK(fields[0].at("value") == 101);
  CHECK(fields[0].at("offset") == nullptr);
  CHECK(fields[1].at("value") == orderAt(2));
  const Json path = file.json("path " + orderAt(2)).at("path");
  CHECK(Json{path[0].at("field"), path[1].at("field"), path[2].at("field")} ==
        Json{"orders", "[2]", "next"});
  CHECK(file.json("path " + orderAt(3)).at("path") == nullptr);
  CHECK(file.json("path " + orderAt(4)).at("root").at("thread") == "clerk");
  const Json frames = file.json("frame clerk").at("frames");
  CHECK(frames[0].at("type") == "native");
  CHECK(frames[1].at("type") == nullptr);
  CHECK(frames[1].at("line") == 42);
  CHECK(frames[1].at("slots")[0].at("value") == orderAt(4));
  CHECK_THAT(file.run("object " + hex(HprofShop::kFirstOrder + 8)).errors,
             containing("is inside the shop.Order"));
}

TEST_CASE("entries may come in any order, in segments or in one record", "[hprof]") {
  const HprofShop shop(8);
  const OpenedFile usual(shop.file());
  const OpenedFile other(GENERATE_REF(
      shop.writer.file({shop.roots, "", shop.objects + shop.classes}),
      shop.writer.start() + HprofWriter::record(0x0C, shop.objects + shop.roots + shop.classes)));

  for (const char* line : {"histo --retained", "leaks", "threads", "loaders"})
    CHECK(other.json(line) == usual.json(line));
}

TEST_CASE("a large record is read in pieces, and data is not taken for objects", "[hprof]") {
  const HprofShop shop(8);
  const OpenedFile file(
      shop.writer.file({shop.classes + manyOrders(shop, 40'000) + shop.objects + shop.roots}));

  CHECK(file.countOf("shop.Order") == Counts{40'005, 40'005 * 24});
  CHECK(file.countOf("byte[]").first == 20);
  CHECK(file.countOf("shop.Order", "histo --live").first == 4);
}

TEST_CASE("a record of over 4 GiB has only the low bits of its length", "[hprof]") {
  constexpr uint64_t kLongs = 600'000'000;
  const HprofShop shop(8);
  const std::string before = shop.classes + shop.writer.primitiveArray(0x1000000, 'J', "", kLongs);
  const std::string after = shop.objects + shop.roots;
  const OpenedFile file(
      shop.writer.start() +
      HprofWriter::record(0x0C, before, before.size() + kLongs * 8 + after.size()));
  std::filesystem::resize_file(file.path, std::filesystem::file_size(file.path) + kLongs * 8);
  std::ofstream(file.path, std::ios::app | std::ios::binary) << after;

  CHECK(file.countOf("long[]") == Counts{1, 16 + kLongs * 8});
  CHECK(file.json("object " + orderAt(1)).at("fields")[0].at("value") == 101);
}

TEST_CASE("the dumps of one file are never added together", "[hprof]") {
  const HprofShop shop(4);
  const std::string heap = shop.classes + shop.objects + shop.roots, more = manyOrders(shop, 2);
  OpenedFile file(GENERATE_REF(shop.writer.start() + HprofWriter::record(0x0C, heap) +
                                   HprofWriter::record(0x0C, heap + more),
                               shop.file() + HprofWriter::record(0x1C, heap) +
                                   HprofWriter::record(0x1C, more) + HprofWriter::record(0x2C, ""),
                               HprofShop(8).file() + shop.writer.file({heap, more})));
  const std::string path = file.path;

  CHECK(file.countOf("shop.Order").first == 5);
  CHECK_THAT(file.run("histo").errors, containing("has 2 heap dumps, and this is the first"));
  CHECK(file.json("diff " + path + "#2").at("classes")[1].at("instances_delta") == 2);
  file.path = path + "#2";
  CHECK(file.countOf("shop.Order").first == 7);
  CHECK(file.run("histo").errors.empty());
  CHECK_THAT(file.run("triage").out, containing("dump#2'"));
  CHECK(file.run("export --hprof " + path).status == 2);
  file.path = path + "#3";
  CHECK_THROWS_WITH(file.run("histo"), containing("has only 2 heap dumps"));
}

TEST_CASE("a file that is cut anywhere is never taken for whole", "[hprof]") {
  const HprofShop shop(4);
  const std::string whole = shop.file();
  const size_t heapStart = shop.writer.start().size() + 9;
  for (size_t bytes = 16; bytes < whole.size(); bytes += bytes < heapStart ? 97 : 13) {
    CAPTURE(bytes);
    const OpenedFile file(whole.substr(0, bytes));
    if (bytes < heapStart) {
      CHECK_THROWS_AS(file.run("histo"), Unanswerable);
    } else {
      CHECK(file.countOf("shop.Order", "histo --live", 4).first <= 5);
    }
  }
}

TEST_CASE("what a cut file has lost the roots of is still held", "[hprof]") {
  const HprofShop shop(8);
  // A killed JDK 8 has not yet written its segment's length.
  const uint64_t statedBytes = GENERATE(0U, 1U << 20);
  const OpenedFile file(shop.writer.start() +
                        HprofWriter::record(0x1C, shop.classes + shop.objects, statedBytes));

  CHECK(file.json("info", 4).at("dump").at("truncated") == true);
  CHECK(file.countOf("shop.Order", "histo --live", 4).first == 4);
  CHECK(file.json("path " + orderAt(4), 4).at("root").at("kind") == "inferred");
  CHECK(file.json("triage", 4).at("signature") == "unknown");
  CHECK(file.run("check --max-heap 1g").status == 4);
}

TEST_CASE("damage costs only the part that it is in, and is reported", "[hprof]") {
  const HprofShop shop(8);
  const std::string orders = manyOrders(shop, 1).substr(0, 41);
  const auto [bytes, message] = GENERATE_REF(table<std::string, std::string>({
      {shop.writer.file({shop.classes + "\x77\x77\x77" + shop.objects + shop.roots}),
       "3 bytes of its heap"},
      {shop.writer.start() + HprofWriter::record(0x1C, shop.classes) + "\x77\x77" +
           HprofWriter::record(0x1C, shop.objects + shop.roots) + HprofWriter::record(0x2C, ""),
       "2 bytes from offset"},
      {shop.writer.file(
           {shop.classes, shop.objects + shop.writer.instance(0x30000, 0x77770), shop.roots}),
       "1 object is left out"},
      {shop.writer.file({shop.classes,
                         shop.objects + shop.writer.instance(0x30000, HprofShop::kOrderClass),
                         shop.roots}),
       "1 object is left out"},
      {shop.writer.file({shop.classes, shop.objects + orders + orders, shop.roots}),
       "an address that is another's"},
      {shop.writer.file({shop.classes,
                         shop.objects + shop.writer.instance(uint64_t{1} << 60, 0x10000),
                         shop.roots}),
       "far from all others"},
  }));
  INFO(message);
  const OpenedFile file(bytes);

  CHECK_THAT(file.run("histo --live").errors, containing(message));
  CHECK(file.json("path " + orderAt(2), 4).at("path").size() == 4);
}

TEST_CASE("a length in the file sizes no allocation", "[hprof]") {
  const HprofShop shop(8);
  std::string scattered;
  for (uint64_t number = 1; number <= 5000; ++number)
    scattered += shop.writer.instance(number << 20 | 1, 0x10000);

  CHECK_THAT(OpenedFile(shop.writer.file({shop.classes, scattered})).run("leaks").errors,
             containing("scattered"));
  CHECK(OpenedFile(shop.writer.file(
                       {shop.classes, shop.writer.primitiveArray(0x30000, 'J', "", UINT32_MAX)}))
            .run("leaks")
            .status == 4);
}

TEST_CASE("the thread that ran out of memory is the one with HotSpot's mark", "[hprof]") {
  const OpenedFile file(HprofShop(8, true).file());

  CHECK_THAT(file.run("triage").out, containing("OutOfMemoryError in thread \"clerk\""));
  CHECK(file.json("frame clerk").at("frames")[1].at("slots")[0].at("value") == orderAt(4));
  CHECK(file.run("check --no-crash").status == 1);
  CHECK(OpenedFile(HprofShop(8).file()).run("check --no-crash").status == 0);
}

TEST_CASE("sizes follow Unsafe's constants, unless --layout says otherwise", "[hprof]") {
  const auto [scale, base, orderBytes, arrayBytes] =
      GENERATE(table<uint64_t, uint64_t, uint64_t, uint64_t>(
          {{4, 16, 24, 32}, {8, 16, 32, 40}, {8, 24, 32, 48}, {4, 12, 24, 24}}));
  HprofShop shop(8);
  shop.classes += shop.writer.klass(
      0x11000, "jdk/internal/misc/Unsafe", 0x10000, {},
      {{"ARRAY_OBJECT_INDEX_SCALE", 'I', scale}, {"ARRAY_BYTE_BASE_OFFSET", 'J', base}});
  OpenedFile file(shop.file());

  CHECK(file.countOf("shop.Order").second == 5 * orderBytes);
  CHECK(file.countOf("shop.Order[]").second == arrayBytes);
  CHECK(file.json("layout").at("vm_layout").at("compact_headers") == (base == 12));
  file.options.layout = "References=8, header=16,alignment=64";
  CHECK(file.countOf("shop.Order").second == 5 * 64);
  CHECK(file.countOf("shop.Order[]") == file.countOf("shop.Order[]", "histo --live"));
  file.options.layout = "header=13";
  CHECK_THROWS_AS(file.run("histo"), UsageError);
}

TEST_CASE("Android's entries are read, with the sizes that it records", "[hprof]") {
  HprofWriter writer(4, "1.0.3");
  const HprofWriter::Values header{{"shadow$_klass_"}, {"shadow$_monitor_", 'I'}};
  std::string heap =
      writer.root(0xFE, 'A', {1}) + writer.root(0x89, 0x2000) + writer.root(0x8E, 0x2100, {1, 0});
  heap += writer.klass(0x1000, "java.lang.Object", 0, header, {}, 0, 8);
  heap += writer.klass(0x1100, "java.lang.String", 0x1000, {{"count", 'I'}, {"value"}}, {}, 0, 16);
  heap += writer.instance(0x2000, 0x1100,
                          {{"count", 'I', 4}, {"value", 'L', 0x2008}, header[0], header[1]});
  heap += writer.primitiveArray(0x2008, 'B', "hi");
  heap += "\xC3" + writer.primitiveArray(0x2100, 'I', "", 10).substr(1) + writer.root(0x90, 0x2100);
  const OpenedFile file(writer.file({heap}));

  CHECK(file.json("info").at("vm").at("kind") == "art");
  CHECK(file.json("object 2000").at("text") == "hi");
  CHECK(file.countOf("java.lang.String", "histo --live") == Counts{1, 16});
  CHECK(file.countOf("int[]", "histo --live") == Counts{1, 56});
  CHECK_THAT(file.run("object 2100").errors, containing("without this array's elements"));
}

TEST_CASE("a question that an HPROF file cannot answer names the dump that can", "[hprof]") {
  const OpenedFile file(HprofShop(8).file());

  CHECK(file.run("locks").errors ==
        "jddr: an HPROF file has no locks; ask for a core or a full-memory dump, or a javacore\n");
  for (const char* line : {"check --no-deadlocks", "check --no-hangs", "crash", "regions", "verify",
                           "flags", "hexdump 0", "layout Order"})
    CHECK(file.run(line).status == 3);
}

TEST_CASE("an export of an HPROF file gives the same answers", "[hprof]") {
  const OpenedFile file(HprofShop(GENERATE(4U, 8U)).file());
  OpenedFile exported("");
  REQUIRE(file.run("export --hprof " + exported.path).status == 0);

  for (const char* line :
       {"histo --retained", "leaks", "threads", "roots", "frame clerk", "object 21040"})
    CHECK(exported.json(line) == file.json(line));
}

}  // namespace jddr::test
