#include "jdk/collections.h"

#include "support/catch.h"
#include "support/fake_jvm.h"

namespace jddr {
namespace {

std::optional<Collection> collectionAt(const test::FakeJvm& fake, Address address,
                                       uint64_t maxEntries = UINT64_MAX) {
  const auto session = fake.open();
  const ObjectReader reader(session->jvm());
  return readCollection(reader, reader.at(address), maxEntries);
}

}  // namespace

TEST_CASE("a growing ConcurrentHashMap gives each entry once", "[analysis]") {
  test::FakeJvm fake;
  fake.defineClass("java.util.concurrent.ConcurrentHashMap", {{"table"}});
  fake.defineClass("Node", {{"key"}, {"val"}, {"next"}});
  fake.defineClass("ForwardingNode", {{"nextTable"}}, "Node");
  const Address map = fake.newObject("java.util.concurrent.ConcurrentHashMap");
  const Address table = fake.newArray("java.lang.Object[]", 2);
  const Address larger = fake.newArray("java.lang.Object[]", 4);
  const Address forwarding = fake.newObject("ForwardingNode");
  fake.set(map, "table", table);
  fake.set(forwarding, "nextTable", larger);
  fake.setElement(table, 1, forwarding);
  for (const auto& [array, index] :
       {std::pair{table, 0U}, {larger, 0U}, {larger, 1U}, {larger, 3U}})
    fake.setElement(array, index, fake.newObject("Node"));

  const Collection collection = collectionAt(fake, map, 2).value();

  CHECK(collection.isMap);
  CHECK(collection.size == 3);
  CHECK(collection.entries.size() == 2);
}

TEST_CASE("a queue whose nodes form a cycle is damage, not a hang", "[analysis]") {
  test::FakeJvm fake;
  fake.defineClass("java.util.concurrent.ConcurrentLinkedQueue", {{"head"}});
  fake.defineClass("Node", {{"item"}, {"next"}});
  const Address queue = fake.newObject("java.util.concurrent.ConcurrentLinkedQueue");
  const std::array nodes{fake.newObject("Node"), fake.newObject("Node"), fake.newObject("Node")};
  fake.set(queue, "head", nodes[0]);
  for (size_t i = 0; i < nodes.size(); ++i) fake.set(nodes[i], "next", nodes[1 + i % 2]);

  CHECK_THROWS_WITH(collectionAt(fake, queue), test::containing("cycle"));
  CHECK_FALSE(collectionAt(fake, nodes[0]));
}

}  // namespace jddr
