#include "support/catch.h"
#include "support/fake_graph.h"

namespace jddr::test {

TEST_CASE("only what a root leads to is live", "[graph]") {
  FakeJvm vm;
  const Address held = vm.newString("held");
  const Address dead = newHolder(vm, {held, 0xBAD0});
  vm.addRoot(newHolder(vm, {0, held}));
  FakeGraph heap(vm);

  CHECK(heap.isLive(held));
  CHECK_FALSE(heap.isLive(dead));
  CHECK(tallyByClass(heap.graph(), heap.marking().live())[vm.klass("java.lang.Object[]").index] ==
        Tally{1, 24});
  CHECK(heap.work.diagnostics.empty());
}

TEST_CASE("objects keep their shapes when there are more than 65,535", "[graph][large]") {
  constexpr uint32_t kLengths = 70;
  FakeJvm vm(24 << 20);
  std::vector<Address> arrays;
  for (int number = 0; number < 1000; ++number) {
    const std::string name = vm.defineClass("C" + std::to_string(number)).name + "[]";
    vm.defineClass(name);
    for (uint32_t length = 0; length < kLengths; ++length)
      arrays.push_back(vm.newArray(name, length));
  }
  FakeGraph heap(vm);
  const ObjectGraph& graph = heap.graph();

  CHECK(graph.objects().shapes().size() > UINT16_MAX);
  for (size_t index = 0; index < arrays.size(); index += 11) {
    const Object array = graph.object(graph.find(arrays[index]));
    REQUIRE(array.length == index % kLengths);
    REQUIRE(array.klass->name == "C" + std::to_string(index / kLengths) + "[]");
  }
}

TEST_CASE("a reference's referent is not strong, but its other fields are", "[graph]") {
  const auto strength = GENERATE(ReferenceStrength::soft, ReferenceStrength::weak,
                                 ReferenceStrength::phantom, ReferenceStrength::finalizer);
  const bool enqueued = GENERATE(false, true);
  FakeJvm vm;
  vm.defineClass("java.lang.ref.Reference", {{"referent"}, {"next"}, {"discovered"}});
  vm.defineClass("Entry", {{"value"}}, "java.lang.ref.Reference").strength = strength;
  const Address referent = vm.newString("referent");
  const Address value = vm.newString("value");
  const Address entry = vm.newObject("Entry");
  vm.set(entry, "referent", referent);
  vm.set(entry, "value", value);
  if (enqueued) vm.set(entry, "next", entry);
  vm.addRoot(entry);
  FakeGraph heap(vm);

  CHECK(heap.isLive(value));
  // An object that waits for its finalizer is the exception.
  CHECK(heap.isLive(referent) == (enqueued && strength == ReferenceStrength::finalizer));
}

TEST_CASE("an object keeps its class, that its loader, and that its other classes", "[graph]") {
  const bool hasInstance = GENERATE(false, true);
  FakeJvm vm;
  const Address loader = vm.newObject("java.lang.Object");
  vm.loaders.push_back({.address = 0x10AD, .object = loader});
  vm.defineClass("Plugin").loader = 0x10AD;
  vm.defineClass("Sibling", {{.name = "cache", .isStatic = true}}).loader = 0x10AD;
  const Address cached = vm.newString("cached");
  const Address constant = vm.newString("constant");
  vm.setStatic("Sibling", "cache", cached);
  vm.hiddenEdges.push_back({vm.klass("Sibling").mirror, constant, "<constant pool>"});
  if (hasInstance) vm.addRoot(vm.newObject("Plugin"));
  FakeGraph heap(vm);

  for (const Address object : {loader, cached, constant}) CHECK(heap.isLive(object) == hasInstance);
}

TEST_CASE("a field that the collector does not follow keeps nothing alive", "[graph]") {
  FakeJvm vm;
  vm.defineClass("Listed", {{"link"}});
  vm.declaredFields.back().front().untraced = true;
  const Address first = vm.newObject("Listed");
  const Address second = vm.newObject("Listed");
  vm.set(first, "link", second);
  vm.addRoot(first);

  CHECK_FALSE(FakeGraph(vm).isLive(second));
}

TEST_CASE("live references and exact roots that lead to no object are reported", "[graph]") {
  FakeJvm vm;
  const Address good = vm.newString("good");
  const Address holder = newHolder(vm, {good + 4, 0xBAD0, good});
  vm.addRoot(holder);
  vm.addRoot(0xDEAD0);
  vm.roots.push_back({.kind = RootKind::stack, .object = 0xF000, .conservative = true});
  FakeGraph heap(vm);

  CHECK(heap.isLive(good));
  REQUIRE(heap.work.diagnostics.size() == 2);
  CHECK(heap.work.diagnostics[0].address == 0xDEAD0);
  CHECK_THAT(heap.work.diagnostics[0].message, containing("1 root leads to no object"));
  CHECK(heap.work.diagnostics[1].address == holder);
  CHECK_THAT(heap.work.diagnostics[1].message, containing("2 references lead to no object"));
}

TEST_CASE("the order of marking does not depend on the number of jobs", "[graph][large]") {
  FakeJvm vm(8 << 20);
  std::vector<Address> holders{vm.newString("first")};
  while (holders.size() < 70'000)
    holders.push_back(newHolder(vm, {vm.newString("own"), holders[holders.size() * 7 / 8]}));
  std::reverse(holders.begin(), holders.end());
  holders.resize(40'000);
  vm.addRoot(newHolder(vm, holders));
  FakeGraph one(vm, 1);
  FakeGraph two(vm, 2);
  const Marking& first = one.marking();
  const Marking& second = two.marking();

  REQUIRE(first.nodeCount() == second.nodeCount());
  const LargeArray<Node> parents = second.parents({});
  uint64_t differences = 0;
  for (Node node = 1; node < first.nodeCount(); ++node)
    if (first.objectOf(node) != second.objectOf(node) || first.parentOf(node) != parents[node])
      ++differences;
  CHECK(differences == 0);
}

}  // namespace jddr::test
