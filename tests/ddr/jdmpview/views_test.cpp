#include "base/text.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/openj9/j9_vm.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

struct ShopDump {
  ShopDump() {
    vm.defineClass("shop.Item", {{"price", "I"}, {"name"}, {"sold", "J", true}});
    vm.defineClass("shop.Book", {}, "shop.Item");
    item = vm.newObject("shop.Item");
    book = vm.newObject("shop.Book");
    vm.set(item, "price", 42);
    vm.set(item, "name", name = vm.newString("secret"));
    vm.setStatic("shop.Item", "sold", 7);
    shelf = vm.newArray("java.lang.Object[]", 20);
    vm.setElement(shelf, 17, item);
    vm.addRoot(shelf);
    session = vm.open();
  }

  std::string out(const std::string& line) const { return runCommand(*session, line).out; }

  FakeJvm vm;
  Address item = 0;
  Address book = 0;
  Address name = 0;
  Address shelf = 0;
  std::unique_ptr<Session> session;
};

}  // namespace

TEST_CASE("a spelling gives the very answer of the command that it stands for", "[jdmpview]") {
  const ShopDump shop;
  const std::string item = " " + hex(shop.item);
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"deadlock", "deadlocks"},
      {"info heap *", "regions"},
      {"info lock", "locks --all"},
      {"info mmap -verbose -sort:address", "maps"},
      {"info mod", "modules"},
      {"info thread *", "threads --native --hidden"},
      {"info class shop/Item", "class shop.Item"},
      {"x/j" + item, "object" + item},
      {"!gccheck all:all:quiet", "verify"},
      {"!whatis" + item, "whatis" + item},
      {"!rootpathfind" + item, "path" + item},
      {"!rootpathfindall" + item, "path --all" + item},
      {"!objectrefs" + item + " heapWalk", "referrers" + item},
      {"!findinstances shop/Item", "objects --class shop.Item --subclasses"},
      {"!dumpallclassloaders", "loaders"}};
  for (const auto& [theirs, ours] : pairs) {
    const CommandResult result = runCommand(*shop.session, theirs + " --json");
    CAPTURE(theirs, result.errors);
    CHECK(result.status == 0);
    CHECK(result.out == shop.out(ours + " --json"));
  }
}

TEST_CASE("info class counts in jdmpview's columns, with the VM's names", "[jdmpview]") {
  const ShopDump shop;
  CHECK_THAT(shop.out("info class"),
             containing("               1                 168  [Ljava/lang/Object;\n") &&
                 containing("  [B\n") && containing("  shop/Item\n"));
  CHECK_THAT(shop.out("info class -sort:size"),
             containing("[Ljava/lang/Object;\n\n\t Total number of objects: "));
  CHECK(runCommand(*shop.session, "info class -sort:age").status == 2);
}

TEST_CASE("DDR's class commands take a name or an address", "[jdmpview]") {
  ShopDump shop;
  const std::string which =
      GENERATE(true, false) ? "shop/Item" : hex(shop.vm.klass("shop.Item").address);
  CHECK_THAT(shop.out("!j9statics " + which), containing(" sold J = 0x0000000000000007 (7)\n"));
  CHECK_THAT(shop.out("!j9classshape " + which), containing("price  I  (shop/Item)"));
  CHECK_THAT(shop.out("!classforname shop/*"), containing("Found 2 class(es) named shop/*"));
  CHECK(runCommand(*shop.session, "!j9statics shop/*").status == 2);
  CHECK(runCommand(*shop.session, "!j9statics 0x8").status == 3);
}

TEST_CASE("!j9object shows fields, text and a range of elements", "[jdmpview]") {
  const ShopDump shop;
  CHECK_THAT(shop.out("!j9object " + hex(shop.item)),
             containing("\tI price = 0x0000002A (42) (offset = 0) (shop/Item)\n"));
  CHECK_THAT(shop.out("!j9object " + hex(shop.name)), containing("\"secret\""));
  CHECK_THAT(shop.out("!j9object --redact " + hex(shop.name)), !containing("secret"));
  CHECK_THAT(shop.out("!j9object " + hex(shop.shelf)),
             containing("[15] = ") && !containing("[16] = ") && containing("entire range"));
  CHECK_THAT(shop.out("!j9indexableobject " + hex(shop.shelf) + " 17 99"),
             containing("[19] = ") && !containing("[16] = "));
}

TEST_CASE("x/j shows a class's instances, and its subclasses' on request", "[jdmpview]") {
  const ShopDump shop;
  CHECK_THAT(shop.out("x/j shop/Item"), containing(hex(shop.item)) && !containing(hex(shop.book)));
  CHECK_THAT(shop.out("x/j shop/Item super"),
             containing(hex(shop.book)) && containing("2 objects") && containing(" sold J = "));
  CHECK_THAT(shop.out("x/j shop/Item super --limit 1"), containing("the first 1 object"));
}

TEST_CASE("!isobjectalive tells a held object from garbage", "[jdmpview]") {
  const ShopDump shop;
  CHECK(shop.out("!isobjectalive " + hex(shop.name)) == "Object is live\n");
  CHECK(shop.out("!isobjectalive " + hex(shop.book)) == "Object is not live\n");
}

TEST_CASE("references are compressed and expanded with the dump's shift", "[jdmpview]") {
  const auto session = J9Vm({kLittle64, true, 3}).open();
  CHECK(runCommand(*session, "!fj9objecttoj9object 0x20000001").out ==
        "!fj9object 0x20000001 -> !j9object 0x0000000100000008\n");
  CHECK(runCommand(*session, "!j9objecttofj9object 0x100000008")
            .out.ends_with("!fj9object 0x20000001\n"));
  CHECK(runCommand(*session, "!j9objecttofj9object 0x100000004").status == 3);
}

TEST_CASE("dump agents are shown in -Xdump's words", "[jdmpview]") {
  J9Vm vm;
  vm.define("J9RASdumpAgent",
            "J9RASdumpAgent* nextPtr; UDATA eventMask; UDATA requestMask; U8* detailFilter;"
            " U8* labelTemplate; U8* dumpOptions; UDATA startOnCount; UDATA stopOnCount; UDATA "
            "count; UDATA priority; void* dumpFn");
  vm.defineConstants("J9RASdumpAgent", {{"J9RAS_DUMP_ON_GP_FAULT", 0x2000},
                                        {"J9RAS_DUMP_ON_USER_SIGNAL", 0x4000},
                                        {"J9RAS_DUMP_DO_COMPACT_HEAP", 2}});
  vm.define("J9RASdumpFunctions", "void* reserved");
  vm.define("J9RASdumpQueue", "J9RASdumpFunctions facade; J9RASdumpAgent* agents");
  vm.define("J9JavaVM", "J9RASdumpFunctions* j9rasDumpFunctions");
  const Record agent = vm.make(
      "J9RASdumpAgent",
      {{"eventMask", 0x6000}, {"requestMask", 2}, {"labelTemplate", vm.allocateText("core.%pid")}});
  const Record queue = vm.make("J9RASdumpQueue", {{"agents", agent}});
  vm.javaVm().set("j9rasDumpFunctions", queue);
  CHECK(runCommand(*vm.open(), "!showdumpagents").out == "No dump agent is registered\n");

  queue.embedded("facade").set("reserved", 0xFACADEDA);
  agent.set("nextPtr", agent);
  const CommandResult result = runCommand(*vm.open(), "!showdumpagents");
  CHECK_THAT(result.out, containing("events=gpf+user\n    label=core.%pid\n") &&
                             containing("request=compact\n"));
  CHECK_THAT(result.errors, containing("cycle"));
}

}  // namespace jddr::test
