#include "analysis/graph/dominator_tree.h"

#include <random>
#include <set>

#include "analysis/graph/object_sets.h"
#include "support/catch.h"
#include "support/fake_graph.h"

namespace jddr::test {
namespace {

/// Each node's successors. Node 0 stands for the roots.
using Successors = std::vector<std::vector<uint32_t>>;

constexpr uint32_t kUnreachable = UINT32_MAX;

std::vector<bool> reachableWithout(const Successors& graph, uint32_t removed) {
  std::vector<bool> reached(graph.size());
  std::vector<uint32_t> pending{0};
  while (!pending.empty()) {
    const uint32_t node = pending.back();
    pending.pop_back();
    if (node == removed || reached[node]) continue;
    reached[node] = true;
    pending.insert(pending.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

/// By the definition: remove each node and see what is cut off. The nearest dominator of a node is
/// the one that cuts off least.
std::vector<uint32_t> naiveDominators(const Successors& graph) {
  const std::vector<bool> live = reachableWithout(graph, kUnreachable);
  std::vector<uint32_t> dominators(graph.size(), kUnreachable);
  std::vector<ptrdiff_t> mostLeft(graph.size(), -1);
  for (uint32_t removed = 0; removed < graph.size(); ++removed) {
    const std::vector<bool> reached = reachableWithout(graph, removed);
    const ptrdiff_t left = std::count(reached.begin(), reached.end(), true);
    for (uint32_t node = 1; node < graph.size(); ++node) {
      if (node == removed || !live[node] || reached[node] || left <= mostLeft[node]) continue;
      mostLeft[node] = left;
      dominators[node] = removed;
    }
  }
  return dominators;
}

struct RandomGraph {
  Successors successors;
  std::vector<uint32_t> treeParents;
  std::vector<Edge> otherEdges;
};

/// A tree, bushy or as deep as a list, with edges across it that are short or long.
RandomGraph randomGraph(std::mt19937& random, uint32_t size) {
  const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
  const uint32_t treeReach = std::array{1U, 2U, 5U, size}[below(4)];
  const uint32_t edgeReach = std::array{3U, 20U, size}[below(3)];
  const uint32_t edgeCount = below(std::array{4U, size / 8 + 1, size, 3 * size}[below(4)]);
  RandomGraph graph{Successors(size), std::vector<uint32_t>(size)};
  for (uint32_t node = 1; node < size; ++node) {
    graph.treeParents[node] = node - 1 - below(std::min(node, below(50) == 0 ? size : treeReach));
    graph.successors[graph.treeParents[node]].push_back(node);
  }
  for (uint32_t i = 0; i < edgeCount; ++i) {
    const uint32_t from = below(size);
    const uint32_t to = 1 + (from + 2 * size - edgeReach / 2 + below(edgeReach)) % (size - 1);
    graph.successors[from].push_back(to);
    graph.otherEdges.push_back({from, to});
  }
  return graph;
}

/// Makes each node an array, in a random order. The address of node 0 is 0.
std::vector<Address> plantGraph(FakeJvm& vm, const Successors& graph, std::mt19937& random) {
  std::vector<uint32_t> order(graph.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::shuffle(order.begin(), order.end(), random);
  std::vector<Address> addresses(graph.size());
  for (const uint32_t node : order)
    addresses[node] = vm.newArray("java.lang.Object[]", static_cast<uint32_t>(graph[node].size()));
  for (const uint32_t node : order)
    for (size_t i = 0; i < graph[node].size(); ++i)
      vm.setElement(addresses[node], i, addresses[graph[node][i]]);
  for (const uint32_t node : graph[0]) vm.addRoot(addresses[node]);
  for (const Class& klass : vm.classes) vm.addRoot(klass.mirror, RootKind::systemClass);
  return addresses;
}

std::vector<uint32_t> dominatorsFound(FakeGraph& heap, const std::vector<Address>& addresses) {
  const DominatorTree& tree = heap.tree();
  std::unordered_map<Address, uint32_t> numbers;
  for (uint32_t node = 0; node < addresses.size(); ++node) numbers[addresses[node]] = node;
  std::vector<uint32_t> dominators(addresses.size(), kUnreachable);
  for (Node node = 1; node < tree.marking().nodeCount(); ++node) {
    const auto number = numbers.find(tree.object(node).address);
    if (number == numbers.end()) continue;
    const Node above = tree.dominatorOf(node);
    dominators[number->second] = above == kRootNode ? 0 : numbers.at(tree.object(above).address);
  }
  return dominators;
}

std::vector<uint32_t> dominatorsBySemiNca(const RandomGraph& graph) {
  LargeArray<uint32_t> parents({});
  LargeArray<Edge> edges({});
  for (const uint32_t parent : graph.treeParents) parents.append(parent);
  for (const Edge& edge : graph.otherEdges) edges.append(edge);
  Progress progress;
  auto dominators = semiNcaDominators(std::move(parents), std::move(edges), {}, progress);
  dominators[0] = kUnreachable;
  return {dominators.begin(), dominators.end()};
}

}  // namespace

TEST_CASE("Semi-NCA agrees with the definition on random graphs", "[graph]") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const RandomGraph graph = randomGraph(random, 12 + seed % 100);
    REQUIRE(dominatorsBySemiNca(graph) == naiveDominators(graph.successors));
  }
}

TEST_CASE("dominators agree with the definition on random heaps", "[graph]") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Successors graph = randomGraph(random, seed % 8 == 0 ? 600 : 12 + seed % 100).successors;
    graph[1 + random() % (graph.size() - 1)].clear();  // So that some objects may be dead.
    FakeJvm vm(1 << 16);
    const std::vector<Address> addresses = plantGraph(vm, graph, random);
    FakeGraph heap(vm);
    REQUIRE(dominatorsFound(heap, addresses) == naiveDominators(graph));
    REQUIRE(heap.work.diagnostics.empty());
  }
}

TEST_CASE("operations on sets agree with their definitions on random heaps", "[graph]") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Successors graph = randomGraph(random, 12 + seed).successors;
    graph[1 + random() % (graph.size() - 1)].clear();
    FakeJvm vm(1 << 16);
    const std::vector<Address> addresses = plantGraph(vm, graph, random);
    FakeGraph heap(vm);
    const std::vector<bool> live = reachableWithout(graph, kUnreachable);
    Bitmap members(heap.graph().objects().budget(heap.work), heap.graph().objects().size());
    std::set<uint32_t> liveMembers;
    for (uint32_t node = 1; node < graph.size(); ++node) {
      if (random() % 6 != 0) continue;
      members.add(heap.graph().require(addresses[node]));
      if (live[node]) liveMembers.insert(node);
    }

    Successors without = graph;
    uint64_t references = 0;
    for (uint32_t node = 0; node < graph.size(); ++node) {
      const size_t cut =
          std::erase_if(without[node], [&](uint32_t to) { return liveMembers.contains(to); });
      if (node != 0 && live[node]) references += cut;
    }
    const std::vector<bool> left = reachableWithout(without, kUnreachable);
    const Bitmap retained = retainedSetOf(heap.marking(), members, heap.work);
    for (uint32_t node = 1; node < graph.size(); ++node)
      REQUIRE(retained.has(heap.graph().require(addresses[node])) == (live[node] && !left[node]));

    uint64_t grouped = 0, onPaths = 0, dominated = 0;
    for (const ReferrerGroup& each : groupReferrers(heap.marking(), members, heap.work))
      grouped += each.references;
    for (const MergedStep& each : mergePaths(heap.marking(), members, heap.work))
      if (each.depth == 0) onPaths += each.members;
    for (const DominatorGroup& each : groupDominators(heap.tree(), members, heap.work))
      dominated += each.members.instances;
    REQUIRE(grouped == references);
    REQUIRE(onPaths == liveMembers.size());
    REQUIRE(dominated == liveMembers.size());
  }
}

TEST_CASE("dominators of large heaps are the same in parallel and in temporary files",
          "[graph][large]") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    RandomGraph graph = randomGraph(random, 50'000);
    for (uint32_t node = 2; seed % 3 == 0 && node < 40'000; ++node) {  // An array of two slices.
      graph.successors[1].push_back(node);
      graph.otherEdges.push_back({1, node});
    }
    FakeJvm vm(4 << 20);
    const std::vector<Address> addresses = plantGraph(vm, graph.successors, random);
    FakeGraph heap(vm, 2);
    if (seed % 4 == 0) heap.work.memoryLimitBytes = 0;

    const bool agree = dominatorsFound(heap, addresses) == dominatorsBySemiNca(graph);
    REQUIRE(agree);
    CHECK((*heap.graph().objects().budget(heap.work).usedBytes == 0) == (seed % 4 == 0));
  }
}

TEST_CASE("a doubly linked list 300,000 deep is dominated by its owner", "[graph][large]") {
  constexpr uint32_t kLinks = 300'000;
  FakeJvm vm(16 << 20);
  vm.addRoot(vm.defineClass("Link", {{"next"}, {"previous"}}).mirror);
  std::vector<Address> links{vm.newObject("Link")};
  while (links.size() < kLinks) {
    const Address link = vm.newObject("Link");
    vm.set(links.back(), "next", link);
    vm.set(link, "previous", links.back());
    links.push_back(link);
  }
  const Address list = newHolder(vm, {links.front(), links.back()});
  vm.addRoot(list);
  vm.addRoot(vm.klass("java.lang.Object[]").mirror);
  FakeGraph heap(vm);

  CHECK(heap.tree().unsortedChildren(heap.nodeOf(list)).size() == kLinks);
  CHECK(heap.retainedBy(list) == 24 + kLinks * 24);
}

TEST_CASE("an object retains what only it leads to", "[graph]") {
  FakeJvm vm;
  const Address shared = vm.newArray("byte[]", 1000);
  const Address owned = vm.newArray("byte[]", 200);
  const Address left = newHolder(vm, {shared, owned});
  const Address right = newHolder(vm, {shared});
  const Address top = newHolder(vm, {left, right});
  vm.addRoot(top);
  for (const Class& klass : vm.classes) vm.addRoot(klass.mirror);
  FakeGraph heap(vm);

  CHECK(heap.retainedBy(left) == 24 + 208);
  CHECK(heap.retainedBy(right) == 16);
  CHECK(heap.retainedBy(top) == 24 + 24 + 208 + 16 + 1008);
  CHECK(heap.tree().children(heap.nodeOf(top)) ==
        std::vector{heap.nodeOf(shared), heap.nodeOf(left), heap.nodeOf(right)});

  SECTION("a class's nested instances are not counted twice") {
    const std::vector<uint64_t> byClass = heap.tree().retainedByClass(heap.work);
    CHECK(byClass[vm.klass("java.lang.Object[]").index] == heap.retainedBy(top));
    CHECK(byClass[vm.klass("byte[]").index] == 1008 + 208);
  }
  SECTION("an outline has the large nodes, to its depth") {
    CHECK(heap.tree().outline(200, 1).size() == 2);
    const std::vector<OutlineNode> outline = heap.tree().outline(200, 9);
    REQUIRE(outline.size() == 5);
    CHECK(outline[outline[1].children.front()].node == heap.nodeOf(shared));
  }
}

TEST_CASE("retained sizes by class agree with a climb from every object", "[graph]") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    FakeJvm vm(1 << 16);
    const std::array<std::string, 3> names{"A", "B", "C"};
    for (const std::string& name : names) vm.defineClass(name, {{"left"}, {"right"}});
    std::vector<Address> objects;
    while (objects.size() < 80) objects.push_back(vm.newObject(names[random() % 3]));
    for (const Address object : objects)
      for (const char* field : {"left", "right"})
        if (random() % 4 != 0) vm.set(object, field, objects[random() % objects.size()]);
    for (size_t i = 0; i < 3; ++i) vm.addRoot(objects[i]);
    FakeGraph heap(vm);
    const DominatorTree& tree = heap.tree();

    std::vector<uint64_t> expected(vm.classes.size());
    for (Node node = 1; node < tree.marking().nodeCount(); ++node) {
      std::set<uint32_t> above;
      for (Node each = node; each != kRootNode; each = tree.dominatorOf(each))
        above.insert(tree.object(each).klass->index);
      for (const uint32_t index : above) expected[index] += tree.object(node).bytes;
    }
    REQUIRE(tree.retainedByClass(heap.work) == expected);
  }
}

TEST_CASE("an interrupt stops the graph, and the next command builds it", "[graph]") {
  FakeJvm vm;
  const Address object = vm.newString("text");
  vm.addRoot(object);
  FakeGraph heap(vm);
  std::atomic<bool> interrupted = false;
  const auto listen = [&](std::string_view step, uint64_t, uint64_t) {
    interrupted = step == "Finding dominators";
  };
  Work stopped{.progress = Progress(listen, &interrupted)};

  CHECK_THROWS_AS(dominatorTreeOf(*heap.session, stopped), Interrupted);
  CHECK(heap.dominatorOf(object) == 0);
}

}  // namespace jddr::test
