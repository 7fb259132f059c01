#include "support/heap_dump_writer.h"
#include "support/opened_file.h"

namespace jddr::test {
namespace {

std::string javacoreWithThreadAt(Address object) {
  return "0SECTION       TITLE subcomponent dump routine\n"
         "1TISIGINFO     Dump Event \"systhrow\" (00040000) Detail \"java/lang/OutOfMemoryError\" "
         "\"Java heap space\" received\n"
         "1XMCURTHDINFO  Current thread\n"
         "3XMTHREADINFO      \"clerk\" J9VMThread:0x100, java/lang/Thread:" +
         hex(object) +
         ", state:R, prio=5\n"
         "3XMTHREADINFO1            (native thread ID:0x7B, native priority:0x5)\n"
         "4XESTACKTRACE                at shop/Shop.serve(Shop.java:42)\n"
         "NULL           ---------------------- END OF DUMP "
         "-------------------------------------\n";
}

}  // namespace

TEST_CASE("a PHD gives sizes and references in each of its forms", "[phd]") {
  const auto [version, wordBytes, hashesAll] = GENERATE(
      table<uint32_t, unsigned, bool>({{6, 8, false}, {6, 4, false}, {5, 8, false}, {5, 4, true}}));
  const OpenedFile file(PhdShop::file(version, wordBytes, hashesAll));

  CHECK(file.countOf("shop.Order") == OpenedFile::Counts{6, 6 * 24 + (hashesAll ? 0 : 8)});
  CHECK(file.countOf("shop.Order[]") == OpenedFile::Counts{1, 72});
  CHECK(file.countOf("long[]") == OpenedFile::Counts{1, 32});
  CHECK(file.countOf("byte[]") == OpenedFile::Counts{1, 312});
  CHECK(file.countOf("java.lang.Class") == OpenedFile::Counts{10, 640});
  CHECK(file.json("info").at("vm").at("compressed_refs") == (wordBytes == 8));
  const auto path = file.json("path " + hex(PhdShop::kFirstOrder)).at("path");
  REQUIRE(path.size() == 3);
  CHECK(path[1].at("field") == "<an element>");
}

TEST_CASE("a PHD's roots are what nothing holds, and a referent is not held", "[phd]") {
  const OpenedFile file(PhdShop::file(6, 8));

  std::vector<std::string> inferred;
  const auto roots = file.json("roots --kind inferred");
  for (const auto& root : roots.at("roots")) inferred.push_back(root.at("address"));
  CHECK(inferred ==
        std::vector{hex(PhdShop::kHeldByLocal), hex(PhdShop::kRing), hex(PhdShop::kThread)});
  CHECK(file.json("path " + hex(PhdShop::kHeldWeakly)).at("path") == nullptr);
  CHECK(file.json("path --weak " + hex(PhdShop::kHeldWeakly)).at("path").size() == 3);
  CHECK_THAT(file.run("leaks").errors, containing("a PHD has no roots"));
  CHECK(file.run("dominators").status == 0);
  CHECK(
      file.run("object 20000").errors ==
      "jddr: a PHD has no field values; ask for a core or a full-memory dump, or an HPROF file\n");
  CHECK(file.run("check --no-crash").status == 3);
}

TEST_CASE("a javacore lends a PHD its threads and its cause", "[phd]") {
  OpenedFile file(PhdShop::file(6, 8));
  CHECK(file.run("threads").status == 3);

  file.options.log = file.folder.write("javacore.txt", javacoreWithThreadAt(PhdShop::kThread));
  CHECK(file.json("threads").at("threads")[0].at("frames")[0].at("method") == "serve");
  CHECK(file.json("path 20110").at("root").at("thread") == "clerk");
  CHECK_THAT(file.run("triage").out, containing("OutOfMemoryError in thread \"clerk\""));
  CHECK(file.run("check --no-deadlocks --max-heap 1m").status == 0);

  file.options.log = file.folder.write("other.txt", javacoreWithThreadAt(PhdShop::kRing));
  CHECK_THROWS_WITH(file.run("histo"), containing("was not written together with"));
}

TEST_CASE("a PHD that is cut short counts what is there, by its classes' addresses", "[phd]") {
  const std::string whole = PhdShop::file(6, 8);
  const OpenedFile file(whole.substr(0, whole.find("java/lang/Object")));
  CHECK(file.countOf("<class 0x10500>", "histo", 4).first == 6);
  CHECK_THAT(file.run("leaks").errors, containing("is cut short"));

  for (size_t bytes = 80; bytes < whole.size(); bytes += 7)
    CHECK(OpenedFile(whole.substr(0, bytes)).run("leaks").status == 4);
  CHECK_THROWS_WITH(OpenedFile(whole.substr(0, 40)).run("histo"), containing("in its header"));
  CHECK_THROWS_WITH(OpenedFile(PhdWriter(7, 8).file()).run("histo"), containing("version 7"));
}

}  // namespace jddr::test
