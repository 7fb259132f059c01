#include "support/catch.h"
#include "support/hotspot/collectors.h"

namespace jddr::test::hotspot {

TEST_CASE("the layout is that of the VM's options", "[hotspot][objects]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  GenerationalHeap heap(vm);
  const Address array = vm.allocate(heap.eden, vm.classNamed("[J"), 3);
  const auto opened = heap.open();
  const ObjectModel& objects = opened->jvm->objects();

  CHECK(objects.layout().objectHeaderBytes == vm.headerBytes());
  CHECK(objects.layout().references.bytes == vm.slotBytes());
  CHECK(objects.layout().alignment == vm.options.alignment);
  CHECK(objects.layout().compactHeaders == vm.options.compactHeaders);
  CHECK(objects.arrayBase(JavaType::byte) == vm.arrayBase(1));
  std::vector<AddressRange> data;
  objects.arrayData(objects.objectAt(array), data);
  CHECK(data == std::vector<AddressRange>{{array + vm.arrayBase(8), array + vm.arrayBase(8) + 24}});
  CHECK_THROWS_WITH(objects.objectAt(heap.eden.top), containing("expected a loaded class"));
}

TEST_CASE("the hash and the age are found wherever a lock has put them", "[hotspot][objects]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  GenerationalHeap heap(vm);
  const std::string lock = GENERATE("unlocked", "thin", "inflated");
  const uint64_t plain = uint64_t{0x7ABCDEF1} << (vm.options.older ? 8 : 11) | 5 << 3 | 1;
  const Address displaced = vm.image.allocate(8);
  vm.image.writeWord(displaced, plain);
  const Address object = vm.allocate(heap.eden, vm.classNamed("java/lang/Object"));
  // The lightweight locks of 25 leave the word in place.
  const uint64_t thin = vm.options.older ? displaced : plain - 1;
  vm.image.writeWord(object, lock == "unlocked" ? plain : lock == "thin" ? thin : displaced | 2);
  const auto opened = heap.open();

  const ObjectHeader header =
      opened->jvm->objects().header(opened->jvm->objects().objectAt(object));

  CHECK(header.lock == lock);
  CHECK(header.identityHash == 0x7ABCDEF1);
  CHECK(header.age == 5U);
}

TEST_CASE("the thread in a biased header is no hash", "[hotspot][objects]") {
  HotSpotVm vm({.older = true});
  GenerationalHeap heap(vm);
  const Address object = vm.allocate(heap.eden, vm.classNamed("java/lang/Object"));
  vm.image.writeWord(object, 0x7F12'3456'7800 | 5);
  const auto opened = heap.open();

  const ObjectHeader header =
      opened->jvm->objects().header(opened->jvm->objects().objectAt(object));

  CHECK(header.lock == "biased");
  CHECK_FALSE(header.identityHash.has_value());
}

TEST_CASE("a stack chunk takes room for its frames and their bitmap", "[hotspot][objects]") {
  HotSpotVm vm({});
  GenerationalHeap heap(vm);
  const Address klass = vm.defineClass("jdk/internal/vm/StackChunk", {{"size", "I"}});
  const Address chunk = vm.allocate(heap.eden, klass);
  vm.image.write(chunk + vm.offsetOf(klass, "size"), 100, 4);

  // 200 narrow slots need four words of bits.
  CHECK(heap.open()->jvm->objects().objectAt(chunk).bytes == 16 + 800 + 32);
}

}  // namespace jddr::test::hotspot
