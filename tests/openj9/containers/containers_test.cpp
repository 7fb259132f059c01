#include "openj9/containers/containers.h"

#include "openj9/vm.h"
#include "support/catch.h"
#include "support/openj9/j9_vm.h"

namespace jddr::openj9 {
namespace {

struct Visited {
  auto visitor() {
    return [this](const RawPointer& element) { addresses.push_back(element.address()); };
  }

  std::vector<Address> addresses;
};

TEST_CASE("a pool gives the elements in use of each puddle", "[openj9][containers]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const auto [pool, elements] = vm.makePool(24, 45);
  const auto session = vm.open();
  Visited visited;
  forEachInPool({session->jvm().context(), pool}, visited.visitor());
  CHECK(visited.addresses == elements);
}

TEST_CASE("a pool with more elements than its bitmap has bits is damaged", "[openj9][containers]") {
  test::J9Vm vm;
  const test::Record pool = vm.makePool(24, 3).first;
  pool.set("elementsPerPuddle", 1 << 30);
  const auto session = vm.open();
  CHECK_THROWS_AS(forEachInPool({session->jvm().context(), pool}, [](VoidPointer) {}), CorruptData);
}

TEST_CASE("a hash table gives the entries of its lists and of its trees", "[openj9][containers]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  auto [table, entries] = vm.makeHashTable(8, 2);
  const auto [treePool, treeNodes] = vm.makePool(24, 1);
  table.set("treeNodePool", treePool);
  entries.push_back(treeNodes[0] + 2 * uint64_t{vm.wordBytes()});
  const auto session = vm.open();
  Visited visited;
  forEachInHashTable({session->jvm().context(), table}, visited.visitor());
  CHECK(visited.addresses == entries);
}

TEST_CASE("a small hash table keeps its entries in its buckets", "[openj9][containers]") {
  test::J9Vm vm;
  const Address buckets = vm.makeWords({0, 0x10, 0, 0x20});
  const Address table =
      vm.make("J9HashTable", {{"nodes", buckets}, {"tableSize", 4}, {"numberOfNodes", 2}});
  const auto session = vm.open();
  Visited visited;
  forEachInHashTable({session->jvm().context(), table}, visited.visitor());
  CHECK(visited.addresses == std::vector<Address>{buckets + 8, buckets + 24});
}

TEST_CASE("a tree is walked and searched past its balance bits", "[openj9][containers]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const test::Record nodes = vm.make("J9AVLTreeNode", {}, 4);
  const auto link = [&](uint64_t from, const char* side, uint64_t to, uint64_t balance) {
    nodes[from].set(side, (nodes[to].address() - nodes[from].addressOf(side)) | balance);
  };
  link(2, "leftChild", 0, 1);
  link(2, "rightChild", 3, 0);
  nodes[0].set("leftChild", 2);
  link(0, "rightChild", 1, 0);
  const Address address = vm.make("J9AVLTree", {{"rootNode", nodes[2]}});
  const auto session = vm.open();
  const J9AVLTreePointer tree(session->jvm().context(), address);
  const auto find = [&](Address wanted) {
    return findInTree(tree, [&](J9AVLTreeNodePointer node) { return wanted <=> node.address(); });
  };

  Visited visited;
  forEachInTree(tree, visited.visitor());
  CHECK(visited.addresses == std::vector<Address>{nodes[0], nodes[1], nodes[2], nodes[3]});
  CHECK(find(nodes[1]).address() == nodes[1].address());
  CHECK(find(nodes[1].address() + 1).isNull());

  link(1, "rightChild", 2, 0);
  const auto cyclic = vm.open();
  CHECK_THROWS_WITH(forEachInTree({cyclic->jvm().context(), address}, visited.visitor()),
                    test::containing("cycle"));
}

TEST_CASE("a ring of threads that misses its start gives each thread once",
          "[openj9][containers]") {
  test::J9Vm vm;
  const test::Record second = vm.addThread();
  second.set("linkNext", second);
  const auto session = vm.open();
  Visited visited;
  CHECK_THROWS_AS(forEachVmThread(javaVm(session->jvm()), visited.visitor()), CorruptData);
  CHECK(visited.addresses == std::vector<Address>{vm.mainThread(), second});
}

}  // namespace
}  // namespace jddr::openj9
