#include "openj9/classes/ram_class.h"
#include "support/catch.h"
#include "support/openj9/j9_vm.h"

namespace jddr::openj9 {
namespace {

TEST_CASE("classes have their source names, kinds and loaders", "[openj9][classes]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const Address loader = vm.addLoader().set("gcFlags", 2);
  const Address entry = vm.addClass({.name = "java/util/Map$Entry",
                                     .bytes = 24,
                                     .sourceFile = "Map.java",
                                     .methods = {"getKey()Ljava/lang/Object;", "clear()V"},
                                     .loader = loader});
  const Address ints = vm.addPrimitiveArrayClass("int", 'I', 2);
  const Address matrix = vm.addArrayClass(ints);
  const Address lambda =
      vm.addClass({.name = "a/B$$Lambda/0x00000000f0", .extraModifiers = 0x8000});
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();

  const Class& klass = *classes.byAddress(entry);
  CHECK(klass.name == "java.util.Map$Entry");
  CHECK(klass.instanceBytes == 24);
  CHECK(klass.super->name == "java.lang.Object");
  CHECK(klass.loader == loader);
  CHECK(classes.details(klass).sourceFile == "Map.java");
  CHECK(classes.details(klass).methods.at(1) == "clear()V");
  CHECK(classes.byAddress(ints)->elementType == JavaType::integer);
  CHECK(classes.byAddress(matrix)->name == "int[][]");
  CHECK(classes.byAddress(matrix)->kind == ClassKind::objectArray);
  CHECK(classes.byAddress(lambda)->name == "a.B$$Lambda/0x00000000f0");
  CHECK(classes.find("int") == nullptr);
  REQUIRE(classes.loaders().size() == 2);
  CHECK(classes.loaders()[0].isBoot);
  CHECK(classes.loaders()[1].unloading);
}

TEST_CASE("a class's flags tell its state and its kind of reference", "[openj9][classes]") {
  test::J9Vm vm;
  const Address dying = vm.addClass({.name = "A", .flags = 0x08000000 | 0x10000000});
  const Address swapped = vm.addClass({.name = "B", .flags = 0x04000000 | 0x30000000});
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();
  CHECK(classes.byAddress(dying)->state == ClassState::unloading);
  CHECK(classes.byAddress(dying)->strength == ReferenceStrength::weak);
  CHECK(classes.byAddress(swapped)->state == ClassState::replaced);
  CHECK(classes.byAddress(swapped)->strength == ReferenceStrength::phantom);
}

TEST_CASE("a class that was replaced whole has its replacement's size", "[openj9][classes]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const Address current = vm.addClass({.name = "A", .bytes = 24});
  const test::Record old = vm.addClass({.name = "A", .flags = 0x04000000});
  old.set({{"totalInstanceSize", uint64_t{0} - 256}, {"arrayClass", current}});
  const auto session = vm.open();
  const Class* replaced = session->jvm().classes().byAddress(old);
  REQUIRE(replaced != nullptr);
  CHECK(replaced->instanceBytes == 24);
  CHECK(session->jvm().takeDamage().empty());
}

TEST_CASE("a damaged class costs only itself", "[openj9][classes]") {
  test::J9Vm vm;
  const test::Record damaged = vm.addClass({.name = "Damaged"});
  damaged.set(GENERATE("eyecatcher", "romClass"), 0x44);
  vm.addClass({.name = "Whole"});
  const auto session = vm.open();
  CHECK(session->jvm().classes().find("Damaged") == nullptr);
  CHECK(session->jvm().classes().find("Whole") != nullptr);
  CHECK(session->jvm().takeDamage().size() == 1);
}

TEST_CASE("modules come from each loader's table", "[openj9][classes]") {
  test::J9Vm vm;
  const Address module = vm.make("J9Module", {{"moduleName", vm.makeUtf8("java.base")}});
  const auto [table, entries] = vm.makeHashTable(8, 1);
  vm.writeWord(entries[0], module);
  vm.bootLoader().set("moduleHashTable", table);
  vm.objectClass().set("module", module);
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();
  Diagnostics damage;
  CHECK(readJavaModules(session->jvm(), damage).at(0).name == "java.base");
  CHECK(classes.details(classes.all()[0]).module == "java.base");
}

}  // namespace
}  // namespace jddr::openj9
