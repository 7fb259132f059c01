#include "analysis/graph/leaks.h"

#include "support/catch.h"
#include "support/fake_graph.h"

namespace jddr::test {
namespace {

struct LeakyJvm : FakeJvm {
  LeakyJvm() {
    defineClass("java.util.Bag", {{"table"}});
    defineClass("java.util.Bag$Node", {{"item"}, {"left"}, {"right"}});
    defineClass("Service", {{"first"}, {"second"}});
    for (const Class& each : classes) addRoot(each.mirror, RootKind::systemClass);
  }

  Address newNode(Address left = 0, Address right = 0) {
    const Address node = newObject("java.util.Bag$Node");
    set(node, "item", newArray("byte[]", 200));
    set(node, "left", left);
    set(node, "right", right);
    return node;
  }
  Address newBagOf(Address table) {
    const Address bag = newObject("java.util.Bag");
    set(bag, "table", table);
    return bag;
  }
  Address newBag(size_t size) {
    std::vector<Address> nodes;
    while (nodes.size() < size) nodes.push_back(newNode());
    return newBagOf(newHolder(*this, nodes));
  }
  Address newService(Address first, Address second = 0) {
    const Address service = newObject("Service");
    set(service, "first", first);
    set(service, "second", second);
    return service;
  }

  const std::vector<LeakSuspect>& findSuspects() {
    heap = std::make_unique<FakeGraph>(*this);
    return suspects = findLeakSuspects(heap->tree(), heap->work);
  }

  std::unique_ptr<FakeGraph> heap;
  std::vector<LeakSuspect> suspects;
};

std::string fieldsOf(const RootPath& path) {
  std::string text;
  for (const PathStep& step : path.steps)
    text += step.className() + (step.link ? "." + step.link->name() + " " : "");
  return text;
}

}  // namespace

TEST_CASE_METHOD(LeakyJvm, "the suspect is the collection, not its holders or its table",
                 "[graph]") {
  const Address bag = newBag(100);
  holdInStatic(*this, "Main", "service", newService(bag));
  SECTION("with nothing else") {}
  SECTION("while a frame holds it too") { addRoot(bag, RootKind::stack); }

  REQUIRE(findSuspects().size() == 1);
  CHECK(suspects[0].object.address == bag);
  CHECK(suspects[0].retainedBytes == 16 + 808 + 100 * (32 + 208));
  CHECK(suspects[0].share > 0.99);
  CHECK(suspects[0].holds.total == Tally{202, suspects[0].retainedBytes});
  CHECK(suspects[0].holds.rows[0].name == "byte[]");
  CHECK(fieldsOf(suspects[0].path) == "Main.service Service.first java.util.Bag");
}

TEST_CASE_METHOD(LeakyJvm, "two collections of one holder are two suspects", "[graph]") {
  const Address smaller = newBag(GENERATE(20U, 90U));
  const Address larger = newBag(100);
  holdInStatic(*this, "Main", "service", newService(smaller, larger));

  REQUIRE(findSuspects().size() == 2);
  CHECK(suspects[0].object.address == larger);
  CHECK(suspects[1].object.address == smaller);
}

TEST_CASE_METHOD(LeakyJvm, "an array's few large elements are apart only if they are collections",
                 "[graph]") {
  const bool areBags = GENERATE(true, false);
  const auto part = [&] { return areBags ? newBag(50) : newService(newArray("byte[]", 9000)); };
  holdInStatic(*this, "Main", "pair", newHolder(*this, {part(), part()}));

  REQUIRE(findSuspects().size() == (areBags ? 2 : 1));
  CHECK(suspects[0].object.klass->name == (areBags ? "java.util.Bag" : "java.lang.Object[]"));
}

TEST_CASE_METHOD(LeakyJvm, "the shards of one cache are one suspect", "[graph]") {
  std::vector<Address> shards;
  while (shards.size() < 6) shards.push_back(newBag(50));
  const Address cache = newService(newHolder(*this, shards));
  holdInStatic(*this, "Main", "cache", cache);

  REQUIRE(findSuspects().size() == 1);
  CHECK(suspects[0].object.address == cache);
}

TEST_CASE_METHOD(LeakyJvm, "loaders of one class are a suspect though no two share a class",
                 "[graph]") {
  defineClass("ScriptLoader");
  std::vector<Address> scripts;
  for (Address loader = 1; loader <= 200; ++loader) {
    const std::string name = "Script" + std::to_string(loader);
    loaders.push_back({.address = loader, .object = newObject("ScriptLoader")});
    defineClass(name).loader = loader;
    scripts.push_back(newObject(name));
  }
  holdInStatic(*this, "Main", "scripts", newHolder(*this, scripts));

  findSuspects();
  const auto found = std::ranges::find(suspects, SuspectKind::classLoaders, &LeakSuspect::kind);
  REQUIRE(found != suspects.end());
  CHECK(found->instances == 200);
  double shares = 0;
  for (const LeakSuspect& each : suspects) shares += each.share;
  CHECK(shares <= 1);
}

TEST_CASE_METHOD(LeakyJvm, "the suspect for a chain or a tree is its owner", "[graph]") {
  std::vector<Address> nodes;
  SECTION("a chain") {
    while (nodes.size() < 1000) nodes.push_back(newNode(nodes.empty() ? 0 : nodes.back()));
  }
  SECTION("a tree") {
    while (nodes.size() < 64) nodes.push_back(newNode());
    for (size_t i = 0; i + 1 < nodes.size(); i += 2)
      nodes.push_back(newNode(nodes[i], nodes[i + 1]));
  }
  const Address bag = newBagOf(nodes.back());
  holdInStatic(*this, "Main", "bag", bag);

  REQUIRE(findSuspects().size() == 1);
  CHECK(suspects[0].object.address == bag);
}

TEST_CASE_METHOD(LeakyJvm, "many small objects with no one owner are one suspect", "[graph]") {
  std::vector<Address> services;
  while (services.size() < 50) services.push_back(newService(newArray("byte[]", 400)));
  holdInStatic(*this, "Listeners", "all", newHolder(*this, services));
  holdInStatic(*this, "Timers", "all", newHolder(*this, services));

  REQUIRE(findSuspects().size() == 1);
  CHECK(suspects[0].kind == SuspectKind::instances);
  CHECK(suspects[0].object.klass->name == "Service");
  CHECK(suspects[0].instances == 50);
  CHECK(suspects[0].holds.total == Tally{100, 50 * (24 + 408)});
}

TEST_CASE_METHOD(LeakyJvm, "live loaders of the same classes are a suspect", "[graph]") {
  holdInStatic(*this, "Main", "bag", newBag(100));
  defineClass("WebLoader");
  for (Address loader = 1; loader <= 4; ++loader) {
    loaders.push_back({.address = loader, .object = newObject("WebLoader")});
    defineClass("Servlet").loader = loader;
    if (loader != 4) addRoot(newObject("Servlet"));
  }

  REQUIRE(findSuspects().size() == 2);
  CHECK(suspects[1].kind == SuspectKind::classLoaders);
  CHECK_THAT(suspects[1].summary, containing("3 live WebLoader loaders each define Servlet"));
  CHECK(fieldsOf(suspects[1].path) == "Servlet.<class> java.lang.Class.<loader> WebLoader");
}

TEST_CASE("a heap with nothing live has no suspects", "[graph]") {
  const FakeJvm vm;
  FakeGraph heap(vm);
  CHECK(findLeakSuspects(heap.tree(), heap.work).empty());
}

}  // namespace jddr::test
