#include "jdk/object_reader.h"
#include "support/catch.h"
#include "support/hotspot/collectors.h"

namespace jddr::test::hotspot {

TEST_CASE("classes have their Java names, kinds and superclasses", "[hotspot][classes]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  const Address reference =
      vm.defineClass("java/lang/ref/Reference", {{"discovered", "Ljava/lang/ref/Reference;"}});
  const Address entry = vm.defineClass(
      "a/Map$Entry", {}, vm.defineClass("java/lang/ref/WeakReference", {}, reference));
  vm.tables.set(entry, "InstanceKlass::_reference_type", 3);
  vm.defineArrayOf(vm.defineArrayOf(entry));
  vm.defineClass("a/Main$$Lambda+0x0000700001000a00");
  const auto opened = GenerationalHeap(vm).open();
  const Classes& classes = opened->jvm->classes();

  const Class* found = classes.find("a.Map$Entry");
  REQUIRE(found != nullptr);
  CHECK(found->extends("java.lang.ref.Reference"));
  CHECK(found->strength == ReferenceStrength::weak);
  CHECK(found->mirror == vm.mirrorOf(entry));
  CHECK(classes.instanceField(*found, "discovered")->untraced);
  CHECK(classes.find("a.Map$Entry[]")->componentAddress == entry);
  CHECK(classes.find("a.Map$Entry[][]")->kind == ClassKind::objectArray);
  CHECK(classes.find("long[]")->elementType == JavaType::longInteger);
  CHECK(classes.find("a.Main$$Lambda/0x0000700001000a00") != nullptr);
  REQUIRE(classes.loaders().size() == 1);
  CHECK(classes.loaders()[0].isBoot);
  CHECK(opened->jvm->takeDamage().empty());
}

TEST_CASE("the class word and the modifiers are found where 27 has them", "[hotspot][classes]") {
  HotSpotVm vm({});
  GenerationalHeap heap(vm);
  const Address klass = vm.defineClass("Open");
  vm.tables.set(klass, "Klass::_access_flags", 0x11);
  const Address object = vm.allocate(vm.oldArea, klass);
  vm.tables.rename("Klass::_access_flags", "InstanceKlass::_access_flags");
  vm.tables.rename("oopDesc::_metadata._klass", "oopDesc::_compressed_klass");
  const auto opened = heap.open();
  const Class* found = opened->jvm->objects().objectAt(object).klass;

  CHECK(found->name == "Open");
  CHECK(opened->jvm->classes().details(*found).modifiers == 0x11);
}

TEST_CASE("fields are read from the array of 8 and from the stream of 21", "[hotspot][classes]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  // Enough for indexes and offsets of two bytes, and for generic signatures that fill a record.
  std::vector<HotSpotVm::FieldSpec> fields = {{"only", "LWide;", true}, {"total", "J", true}};
  for (int i = 0; i < 120; ++i)
    fields.push_back({"field" + std::to_string(i), "J", false, i % 10 == 0});
  fields.push_back({.name = "added", .descriptor = "S", .injected = true});
  const Address wide = vm.defineClass("Wide", fields);
  const Address object = vm.allocate(heap.eden, wide);
  vm.image.write(object + vm.offsetOf(wide, "field119"), 1234567890123, 8);
  vm.setReference(vm.mirrorOf(wide) + vm.offsetOf(wide, "only"), object);
  const auto opened = heap.open();
  const ObjectReader reader(*opened->jvm);

  const ClassFields& found = opened->jvm->classes().fields(*reader.at(object).klass);
  REQUIRE(found.instance.size() == 121);
  CHECK(found.statics.size() == 2);
  CHECK(found.instance.back().name == "added");
  CHECK(found.instance.back().hidden);
  CHECK(reader.field(reader.at(object), "field119").value().integer() == 1234567890123);
  CHECK(reader.staticField("Wide", "only").value().address() == object);
  CHECK(opened->jvm->objects().classOfMirror(reader.at(vm.mirrorOf(wide)))->name == "Wide");
}

TEST_CASE("a class of an anonymous loader is named as Java names it", "[hotspot][classes]") {
  HotSpotVm vm({.older = true});
  const Address lambda = vm.defineClass("Main$$Lambda$1");
  const Address own = vm.tables.make("ClassLoaderData");
  const Address boot = vm.tables.make("ClassLoaderData");
  vm.tables.setStatic("ClassLoaderDataGraph::_head", own);
  vm.tables.set(own, "ClassLoaderData::_next", boot);
  vm.tables.set(lambda, "Klass::_class_loader_data", own);
  vm.image.writeWord(vm.mirrorOf(lambda), 4711 << 8 | HotSpotVm::kUnlocked);
  const auto opened = GenerationalHeap(vm).open();

  CHECK(opened->jvm->classes().byAddress(lambda)->name == "Main$$Lambda$1/4711");
  CHECK(opened->jvm->classes().byAddress(lambda)->loader == boot);
}

TEST_CASE("a cycle or a damaged class is reported, and the other classes are kept",
          "[hotspot][classes]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  const Address damaged = vm.defineClass("Damaged");
  const Address kept = vm.defineClass("Kept");
  vm.tables.set(damaged, "Klass::_name", 0x10);
  vm.tables.set(vm.classNamed("java/lang/Object"),
                vm.options.older ? "Klass::_next_sibling" : "Klass::_next_link", kept);
  const auto opened = GenerationalHeap(vm).open();

  CHECK(opened->jvm->classes().named("Kept").size() == 1);
  CHECK(opened->jvm->classes().byAddress(damaged) == nullptr);
  const Diagnostics damage = opened->jvm->takeDamage();
  REQUIRE(damage.size() == 2);
  CHECK_THAT(damage[0].message, containing("cycle"));
  CHECK_THAT(damage[1].message, containing("a class cannot be read"));
}

TEST_CASE("a class in the CDS archive that was never loaded is still known", "[hotspot][classes]") {
  HotSpotVm vm({});
  const Address loaded = vm.defineClass("Loaded");
  const Address dormant = vm.defineClass("Dormant");
  const Address later = vm.defineClass("Later");
  vm.tables.set(later, "Klass::_next_link", loaded);
  vm.tables.set(later, "Klass::_next_sibling", loaded);
  for (const Address klass : {loaded, dormant, later})
    vm.tables.set(klass, "Klass::vtable", 0x7654'3210);
  vm.tables.type("CDSFileMapRegion", "char* _mapped_base; size_t _used");
  vm.tables.type("FileMapHeader", "CDSFileMapRegion _regions[0]; hidden CDSFileMapRegion second");
  vm.tables.type("FileMapInfo", "FileMapHeader* _header; static FileMapInfo* _current_info");
  const Address header = vm.tables.make("FileMapHeader");
  const Address info = vm.tables.make("FileMapInfo");
  vm.tables.set(header, "CDSFileMapRegion::_mapped_base", loaded);
  vm.tables.set(header, "CDSFileMapRegion::_used", header - loaded);
  vm.tables.set(info, "FileMapInfo::_header", header);
  vm.tables.setStatic("FileMapInfo::_current_info", info);
  const auto opened = GenerationalHeap(vm).open();

  CHECK(opened->jvm->classes().byAddress(loaded)->state == ClassState::loaded);
  CHECK(opened->jvm->classes().byAddress(dormant)->state == ClassState::archived);
}

}  // namespace jddr::test::hotspot
