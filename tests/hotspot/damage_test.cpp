// One defect each that leaves every read possible, so that only a cross-check can see it.
#include "hotspot/gc/collector.h"
#include "hotspot/gc/walks.h"

namespace jddr::test::hotspot {
namespace {

std::string messagesOf(const Diagnostics& damage) {
  std::string text;
  for (const Diagnostic& each : damage) text += each.partial ? each.message + "\n" : "";
  return text;
}

std::string classDamageOf(HotSpotVm& vm) {
  const auto opened = GenerationalHeap(vm).open();
  opened->jvm->classes();
  return messagesOf(opened->jvm->takeDamage());
}

}  // namespace

TEST_CASE("classes that a loader's list has lost are found in the hierarchy", "[hotspot][damage]") {
  HotSpotVm vm({});
  const Address lost = vm.defineClass("Lost");
  vm.tables.set(vm.defineClass("Newer"), "Klass::_next_link", 0);
  const auto opened = GenerationalHeap(vm).open();

  CHECK(opened->jvm->classes().byAddress(lost) != nullptr);
  CHECK_THAT(messagesOf(opened->jvm->takeDamage()), containing("list of classes is cut short"));
}

TEST_CASE("classes that 8's hierarchy has lost are found in its dictionary", "[hotspot][damage]") {
  HotSpotVm vm({.older = true});
  const Address lost = vm.defineClass("Lost", {}, vm.defineClass("Base"));
  const bool damaged = GENERATE(false, true);
  if (damaged) vm.tables.set(vm.classNamed("Base"), "Klass::_subklass", 0);
  vm.tables.type("SystemDictionary", "static void* _dictionary");
  vm.tables.type("BasicHashtable<mtInternal>", "int _table_size; void* _buckets");
  vm.tables.type("BasicHashtableEntry<mtInternal>", "void* _next");
  vm.tables.type("IntptrHashtableEntry : BasicHashtableEntry<mtInternal>", "void* _literal");
  const Address table = vm.tables.make("BasicHashtable<mtInternal>");
  const Address entry = vm.tables.make("IntptrHashtableEntry");
  const Address buckets = vm.image.allocate(16);
  vm.image.writeWord(buckets + 8, entry);
  vm.tables.set(entry, "BasicHashtableEntry<mtInternal>::_next", 1);  // The tag of a shared entry.
  vm.tables.set(entry, "IntptrHashtableEntry::_literal", lost);
  vm.tables.set(table, "BasicHashtable<mtInternal>::_table_size", 2);
  vm.tables.set(table, "BasicHashtable<mtInternal>::_buckets", buckets);
  vm.tables.setStatic("SystemDictionary::_dictionary", table);
  const auto opened = GenerationalHeap(vm).open();

  CHECK(opened->jvm->classes().byAddress(lost) != nullptr);
  CHECK(opened->jvm->takeDamage().complete() == !damaged);
}

TEST_CASE("a class with a zeroed field is named", "[hotspot][damage]") {
  const auto [name, member, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"Victim", "Klass::_super", "Victim has lost its superclass"},
       {"Victim", "Klass::_class_loader_data", "Victim has lost its loader"},
       {"Victim", "Klass::_java_mirror", "Victim has lost its java.lang.Class object"},
       {"[LVictim;", "ObjArrayKlass::_element_klass", "Victim[] has lost its element class"},
       {"[J", "Klass::_layout_helper", "of 'long[]' disagree"}}));
  HotSpotVm vm({.older = GENERATE(true, false)});
  vm.defineArrayOf(vm.defineClass("Victim"));
  vm.tables.set(vm.classNamed(name), member, 0);

  CHECK_THAT(classDamageOf(vm), containing(message));
}

TEST_CASE("a class's size must be that of its fields", "[hotspot][damage]") {
  HotSpotVm vm({});
  // The VM's count of slots takes the place of a field that is otherwise unused here.
  vm.tables.alias("InstanceKlass::_nonstatic_field_size", "InstanceKlass::_array_klasses");
  vm.tables.set(vm.defineClass("Sound", {{"a", "I"}, {"b", "J"}}), "InstanceKlass::_array_klasses",
                3);
  vm.tables.set(vm.defineClass("Shrunk", {{"a", "I"}}), "InstanceKlass::_array_klasses", 3);
  const std::string damage = classDamageOf(vm);

  CHECK_THAT(damage, containing("of 'Shrunk' disagree"));
  CHECK_THAT(damage, !containing("of 'Sound' disagree"));
}

TEST_CASE("a class in the hierarchy is loaded, whatever its state says", "[hotspot][damage]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  const Address victim = vm.defineClass("Victim");
  vm.tables.set(victim, "InstanceKlass::_init_state", 0);

  CHECK(GenerationalHeap(vm).open()->jvm->classes().byAddress(victim)->state == ClassState::loaded);
}

TEST_CASE("a reference keeps its strength, or is reported", "[hotspot][damage]") {
  HotSpotVm vm({});
  const auto [base, name] =
      GENERATE(table<std::string, std::string>({{"Reference", "WeakReference"},
                                                {"Reference", "WeakRefXXXXXX"},
                                                {"RefXXXXXX", "WeakReference"}}));
  const Address weak =
      vm.defineClass("java/lang/ref/" + name, {}, vm.defineClass("java/lang/ref/" + base));
  if (name.ends_with('X') || base.ends_with('X')) {
    vm.tables.set(weak, "InstanceKlass::_reference_type", 2);
    CHECK_THAT(classDamageOf(vm), containing("a reference of no known strength"));
  } else {  // Its _reference_type is zero.
    const auto opened = GenerationalHeap(vm).open();
    CHECK(opened->jvm->classes().byAddress(weak)->strength == ReferenceStrength::weak);
  }
}

TEST_CASE("a name that runs on into other memory is no name", "[hotspot][damage]") {
  HotSpotVm vm({});
  vm.defineClass(std::string("Victim\0\0Next", 12));

  CHECK_THAT(classDamageOf(vm), containing("a name runs on past its end"));
}

TEST_CASE("a loaded class with no table of fields is damaged, not empty", "[hotspot][damage]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  const Address victim = vm.defineClass("Victim", {{"next", "LVictim;"}});
  vm.tables.set(
      victim, vm.options.older ? "InstanceKlass::_fields" : "InstanceKlass::_fieldinfo_stream", 0);
  const auto opened = GenerationalHeap(vm).open();
  const Classes& classes = opened->jvm->classes();

  CHECK_THROWS_AS(classes.fields(*classes.byAddress(victim)), CorruptData);
}

TEST_CASE("a G1 region must fit its place and its type", "[hotspot][damage]") {
  HotSpotVm vm({});
  G1Heap heap(vm);
  Area& eden = heap.add(G1Heap::kEden);
  vm.allocate(eden, vm.classNamed("[B"), 8);
  vm.allocate(eden, vm.classNamed("[B"), 8);
  const Address region = heap.open()->jvm->heap().regions()[1].descriptor;
  const auto [member, value, message] = GENERATE(table<std::string, uint64_t, std::string>(
      {{"G1HeapRegion::_type", G1Heap::kFree, "it is free, yet"},
       {"G1HeapRegion::_bottom", 0x4001'0018, "not where the table of regions has it"}}));
  vm.tables.set(region, member, value);

  CHECK_THAT(messagesOf(walk(*vm.open()).diagnostics), containing(message));
}

TEST_CASE("an allocation buffer that would hide objects is reported", "[hotspot][damage]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  GenerationalHeap heap(vm);
  const Address start = vm.allocate(heap.eden, vm.classNamed("[B"), 2000);
  constexpr int kBlocked = 10;
  if (GENERATE(true, false)) {
    vm.addThread({start, heap.eden.top + 4096}, start, kBlocked);
  } else {
    vm.addThread({0, heap.eden.top}, start, kBlocked);
  }

  CHECK_THAT(messagesOf(walk(*heap.open()).diagnostics), containing("allocation buffer"));
}

TEST_CASE("fillers that cannot be told for lack of roots make the walk partial",
          "[hotspot][damage]") {
  HotSpotVm vm({.older = true});
  GenerationalHeap heap(vm);
  vm.allocate(heap.eden, vm.classNamed("[I"), 500);
  vm.addRoot(HotSpotVm::kDamagedRoot);
  const Walked walked = walk(*heap.open());

  CHECK(walked.objects == allBut(vm));
  CHECK_THAT(messagesOf(walked.diagnostics), containing("fillers count as int[]"));
}

TEST_CASE("a list with fewer threads than the VM counts is reported", "[hotspot][damage]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  vm.addThread({}, 0, 0);
  vm.tables.type("Threads", "static int _number_of_threads");
  vm.tables.setStatic("Threads::_number_of_threads", 9);

  CHECK_THAT(messagesOf(walk(*GenerationalHeap(vm).open()).diagnostics),
             containing("it has 1 of the 9"));
}

TEST_CASE("the heap's extent wraps in a 32-bit VM", "[hotspot][damage]") {
  HotSpotVm vm({.target = GENERATE(kLittle32, kBig32)});
  const Address heap = vm.makeHeap("CollectedHeap", "UseSerialGC");
  vm.tables.set(heap, "MemRegion::_word_size", 0x4000'0000 + vm.heap.size() / 4);

  CHECK(jddr::hotspot::reservedHeap(vm.open()->jvm->context()) == vm.heap);
}

}  // namespace jddr::test::hotspot
