#include "jdk/java_field.h"

#include "jdk/collections.h"
#include "jdk/library.h"
#include "jdk/summary.h"
#include "jdk/thread_object.h"
#include "support/catch.h"
#include "support/fake_jvm.h"

namespace jddr {
namespace {

/// As damage would, in every class.
void overwriteName(test::FakeJvm& fake, const std::string& name) {
  for (std::vector<Field>& fields : fake.declaredFields)
    for (Field& field : fields)
      if (field.name == name) field.name.assign(name.size(), '?');
  for (Class& klass : fake.classes) {
    if (klass.name != name) continue;
    const std::string outer = name.substr(0, name.find('$'));
    fake.classDetails[klass.address].sourceFile = outer.substr(outer.rfind('.') + 1) + ".java";
    klass.name.assign(name.size(), '?');
  }
}

/// A parked daemon thread, whose subclass hides two of its fields.
Address plantThreadObject(test::FakeJvm& fake, bool withHolder) {
  std::vector<test::FakeJvm::FieldSpec> own{{"name"}, {"tid", "J"}, {"parkBlocker"}};
  const std::vector<test::FakeJvm::FieldSpec> held{
      {"priority", "I"}, {"daemon", "Z"}, {"threadStatus", "I"}};
  if (withHolder) own.push_back({"holder"});
  if (!withHolder) own.insert(own.end(), held.begin(), held.end());
  fake.defineClass("java.lang.Thread", own);
  fake.defineClass("java.lang.Thread$FieldHolder", held);
  const Class& worker = fake.defineClass("Worker", {}, "java.lang.Thread");
  const Address thread = fake.newObject("Worker");
  const Address holder = withHolder ? fake.newObject("java.lang.Thread$FieldHolder") : thread;
  if (withHolder) fake.set(thread, "holder", holder);
  fake.set(thread, "name", fake.newString("worker"));
  fake.set(thread, "tid", 42);
  fake.set(thread, "parkBlocker", holder);
  fake.set(holder, "priority", 7);
  fake.set(holder, "daemon", 1);
  fake.set(holder, "threadStatus", 0x291);
  fake.declaredFields[worker.index] = {{"tid", "I", JavaType::integer, 4, 4},
                                       {"priority", "I", JavaType::integer, 4, 4}};
  return thread;
}

Thread threadObjectAt(const test::FakeJvm& fake, Address object) {
  const auto session = fake.open();
  Thread thread{.object = object};
  readThreadIdentity(ObjectReader(session->jvm()), thread);
  readThreadStatus(ObjectReader(session->jvm()), thread);
  return thread;
}

}  // namespace

TEST_CASE("a thread is read with or without a holder, and each missing name is named", "[jdk]") {
  const bool withHolder = GENERATE(false, true);
  test::FakeJvm fake;
  const Address object = plantThreadObject(fake, withHolder);

  const Thread thread = threadObjectAt(fake, object);

  CHECK(std::tie(thread.name, thread.javaId, thread.priority, thread.daemon) ==
        std::tuple("worker", 42, 7, true));
  CHECK(thread.state == ThreadState::waiting);
  CHECK(thread.waitObject != 0);
  const std::string name =
      GENERATE(as<std::string>(), "name", "tid", "priority", "daemon", "threadStatus",
               "parkBlocker", "value", "coder", "java.lang.Thread", "holder");
  overwriteName(fake, name);
  if (withHolder || name != "holder")
    CHECK_THROWS_WITH(threadObjectAt(fake, object), test::containing(name));
}

TEST_CASE("text is read from the String and the builders of OpenJ9's Java 8", "[jdk]") {
  const std::string flag = GENERATE("enableCompression", "COMPACT_STRINGS");  // Renamed in 0.27.
  const bool packs = GENERATE(false, true);
  test::FakeJvm fake;
  fake.klass("java.lang.String").name = "NewerString";
  fake.defineClass("char[]");
  fake.defineClass("java.lang.String", {{"value", "[C"}, {"count", "I"}, {flag, "Z", true}});
  fake.setStatic("java.lang.String", flag, packs ? 1 : 0);
  fake.defineClass("java.lang.AbstractStringBuilder");
  fake.defineClass("java.lang.StringBuilder", {{"count", "I"}, {"value", "[C"}},
                   "java.lang.AbstractStringBuilder");
  const std::string holder = GENERATE("java.lang.String", "java.lang.StringBuilder");
  const auto plant = [&](const std::vector<uint64_t>& units, uint32_t count) {
    const Address array = fake.newArray("char[]", 4);
    for (size_t index = 0; index < units.size(); ++index)
      fake.setElement(array, index, units[index]);
    const Address object = fake.newObject(holder);
    fake.set(object, "value", array);
    fake.set(object, "count", count);
    return object;
  };
  // Packed, a char holds two letters, and the count's sign says that this text is not.
  const Address latin = packs ? plant({'a' | 'b' << 8, 'c'}, 3) : plant({'a', 'b', 'c'}, 3);
  const Address wide = plant({0x20AC, '1'}, packs ? 0x8000'0002 : 2);
  const auto session = fake.open();
  const Summarizer summarize(session->jvm());

  CHECK(summarize({.bits = latin}).unredacted() == "\"abc\"");
  CHECK(summarize({.bits = wide}).unredacted() == "\"€1\"");
}

TEST_CASE("a static field hides an inherited field of its name", "[jdk]") {
  test::FakeJvm fake;
  fake.defineClass("Base", {{"queue", "I"}});
  fake.defineClass("Derived", {{"queue", "I", true}}, "Base");
  fake.setStatic("Derived", "queue", 7);
  const auto session = fake.open();

  CHECK(ObjectReader(session->jvm()).getStatic(JavaField{"Derived", "queue"}).value().bits == 7);
}

TEST_CASE("a virtual thread's state is named by its class's constants", "[jdk]") {
  test::FakeJvm fake;
  fake.defineClass("java.lang.Thread", {{"parkBlocker"}});
  fake.defineClass("java.lang.VirtualThread",
                   {{"state", "I"}, {"PARKED", "I", true}, {"SUSPENDED", "I", true}},
                   "java.lang.Thread");
  fake.setStatic("java.lang.VirtualThread", "PARKED", 4);
  fake.setStatic("java.lang.VirtualThread", "SUSPENDED", 256);
  Thread thread{.object = fake.newObject("java.lang.VirtualThread")};
  fake.set(thread.object, "state", 4 | 256);
  const auto read = [&] { return VirtualThreadStates(fake.open()->jvm()).read(thread); };

  CHECK(read());
  CHECK(thread.waitKind == WaitKind::parked);
  const std::string name = GENERATE(as<std::string>(), "state", "PARKED", "SUSPENDED");
  overwriteName(fake, name);
  CHECK_THROWS_WITH(read(), test::containing(" " + name));
}

TEST_CASE("a Reference must have the fields of one VM's library or the other's", "[jdk]") {
  test::FakeJvm openj9;
  openj9.defineClass("java.lang.ref.Reference", {{"referent"}});
  test::FakeJvm fake;
  fake.defineClass("java.lang.ref.Reference", {{"referent"}, {"next"}, {"discovered"}});
  CHECK_NOTHROW(checkReferenceClasses(openj9.open()->jvm().classes()));
  CHECK_NOTHROW(checkReferenceClasses(fake.open()->jvm().classes()));

  const std::string name =
      GENERATE(as<std::string>(), "referent", "next", "discovered", "java.lang.ref.Reference");
  overwriteName(fake, name);

  CHECK_THROWS_WITH(checkReferenceClasses(fake.open()->jvm().classes()), test::containing(name));
}

TEST_CASE("a lock with a missing name is reported, not taken to be free", "[jdk]") {
  const std::string base = "java.util.concurrent.locks.AbstractOwnableSynchronizer";
  const std::string sync = "java.util.concurrent.locks.ReentrantLock$Sync";
  test::FakeJvm fake;
  fake.defineClass(base, {{"exclusiveOwnerThread"}});
  fake.defineClass(sync, {{"state", "I"}}, base);
  const Address lock = fake.newObject(sync);
  fake.set(lock, "exclusiveOwnerThread", lock);
  fake.set(lock, "state", 3);
  Work work;
  CHECK(findHeldSynchronizers(fake.open()->jvm(), work).at(0).entries == 3);

  const std::string name = GENERATE_COPY(as<std::string>(), "exclusiveOwnerThread", "state", sync);
  overwriteName(fake, name);
  findHeldSynchronizers(fake.open()->jvm(), work);

  REQUIRE_FALSE(work.diagnostics.complete());
  CHECK_THAT(work.diagnostics[0].message, test::containing(name));
}

TEST_CASE("a map with a missing name is not taken to be empty", "[jdk]") {
  test::FakeJvm fake;
  fake.defineClass("java.util.HashMap", {{"table"}, {"size", "I"}});
  fake.defineClass("java.util.Hashtable", {{"table"}, {"count", "I"}});
  fake.defineClass("java.util.Properties", {{"map"}}, "java.util.Hashtable");
  fake.defineClass("Node", {{"key"}, {"value"}, {"next"}});
  fake.defineClass("java.lang.System", {{.name = "props", .isStatic = true}});
  const Address properties = fake.newObject("java.util.Properties");
  const Address map = fake.newObject("java.util.HashMap");
  const Address table = fake.newArray("java.lang.Object[]", 1);
  const Address node = fake.newObject("Node");
  fake.setStatic("java.lang.System", "props", properties);
  fake.set(properties, "map", map);
  fake.set(map, "table", table);
  fake.set(map, "size", 1);
  fake.setElement(table, 0, node);
  fake.set(node, "key", fake.newString("a"));
  fake.set(node, "value", fake.newString("b"));
  Diagnostics diagnostics;
  CHECK(systemPropertiesOf(fake.open()->jvm(), diagnostics).at("a").unredacted() == "b");

  const std::string name =
      GENERATE(as<std::string>(), "props", "map", "table", "size", "key", "value", "next",
               "java.lang.System", "java.util.Properties", "java.util.HashMap");
  overwriteName(fake, name);

  CHECK_THROWS_WITH(systemPropertiesOf(fake.open()->jvm(), diagnostics), test::containing(name));
}

TEST_CASE("no direct buffers are counted only if their class is not loaded", "[jdk]") {
  test::FakeJvm fake;
  CHECK(directBufferBytes(fake.open()->jvm()) == 0);
  fake.defineClass("java.nio.Bits", {{.name = "RESERVED_MEMORY", .isStatic = true}});
  fake.defineClass("java.util.concurrent.atomic.AtomicLong", {{"value", "J"}});
  const Address counter = fake.newObject("java.util.concurrent.atomic.AtomicLong");
  fake.set(counter, "value", 300);
  fake.setStatic("java.nio.Bits", "RESERVED_MEMORY", counter);
  CHECK(directBufferBytes(fake.open()->jvm()) == 300);

  const std::string name = GENERATE(as<std::string>(), "RESERVED_MEMORY", "value", "java.nio.Bits");
  overwriteName(fake, name);

  CHECK_THROWS_WITH(directBufferBytes(fake.open()->jvm()), test::containing(name));
}

TEST_CASE("an enum constant with a missing name is not taken for a plain object", "[jdk]") {
  test::FakeJvm fake;
  fake.defineClass("java.lang.Enum", {{"name"}});
  fake.defineClass("Unit", {}, "java.lang.Enum");
  const Address constant = fake.newObject("Unit");
  fake.set(constant, "name", fake.newString("SECONDS"));
  const auto summarize = [&] { return Summarizer(fake.open()->jvm())({.bits = constant}); };
  CHECK(summarize().unredacted() == "SECONDS");

  const std::string name = GENERATE(as<std::string>(), "name", "java.lang.Enum");
  overwriteName(fake, name);

  CHECK_THROWS_WITH(summarize(), test::containing(name));
}

TEST_CASE("only a VM's own OutOfMemoryError messages survive redaction", "[jdk]") {
  for (const char* fixed :
       {"Java heap space", "Metaspace",
        "Cannot reserve 1024 bytes of direct buffer memory (allocated: 0, limit: 512)"})
    CHECK(outOfMemoryMessage(fixed).redacted() == fixed);
  for (const char* own :
       {"Java heap space for user secret", "Java heap", "card 4111",
        "Cannot reserve x bytes of direct buffer memory (allocated: 0, limit: 5)"}) {
    CHECK(outOfMemoryMessage(own).redacted() == "(redacted)");
    CHECK(outOfMemoryMessage(own).unredacted() == own);
  }
}

}  // namespace jddr
