#include "analysis/graph/waste.h"

#include "support/catch.h"
#include "support/fake_graph.h"

namespace jddr::test {

TEST_CASE("live copies of a string waste all but one string and one array", "[graph]") {
  FakeJvm vm;
  const Address first = vm.newString("sixteen letters!");
  const Address sharing = vm.newObject("java.lang.String");
  vm.set(sharing, "value", first + vm.klass("java.lang.String").instanceBytes);
  const Address wide = vm.newString("sixteen letters!");
  vm.set(wide, "coder", 1);
  vm.newString("sixteen letters!");
  vm.addRoot(newHolder(vm, {first, sharing, wide, vm.newString("sixteen letters!"),
                            vm.newString("unique"), vm.newObject("java.lang.String")}));
  FakeGraph heap(vm);

  const auto groups = findDuplicateStrings(heap.marking(), heap.work);

  REQUIRE(groups.size() == 1);
  CHECK(groups[0].example == heap.graph().find(first));
  CHECK(groups[0].copies == 3);
  CHECK(groups[0].wastedBytes == 2 * 24 + 24);
}

TEST_CASE("empty and sparse collections are counted, and a shared array is no waste", "[graph]") {
  FakeJvm vm;
  vm.defineClass("java.util.ArrayList", {{"elementData"}, {"size", "I"}});
  const auto addList = [&](Address array, uint64_t size) {
    const Address list = vm.newObject("java.util.ArrayList");
    vm.set(list, "elementData", array);
    vm.set(list, "size", size);
    vm.addRoot(list);
    return list;
  };
  const Address shared = vm.newArray("java.lang.Object[]", 0);
  addList(shared, 0);
  addList(shared, 0);
  const Address cleared = addList(vm.newArray("java.lang.Object[]", 10), 0);
  addList(vm.newArray("java.lang.Object[]", 100), 24);
  addList(vm.newArray("java.lang.Object[]", 100), 25);
  FakeGraph heap(vm);

  const auto groups = findWastefulCollections(heap.marking(), heap.work);

  REQUIRE(groups.size() == 2);
  CHECK_FALSE(groups[0].isEmpty);
  CHECK(groups[0].instances == 1);
  CHECK(groups[0].wastedBytes == 76 * 8);
  CHECK(groups[1].instances == 3);
  CHECK(groups[1].wastedBytes == 3 * 24 + 88);
  CHECK(groups[1].worst == cleared);
}

}  // namespace jddr::test
