#include "openj9/locks/monitors.h"

#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {

TEST_CASE("a lock word gives its owner and count in each of its forms", "[openj9][locks]") {
  using openj9::stacks::LockWord;
  J9Program program;
  const bool hasLearning = GENERATE(true, false);
  if (!hasLearning) {
    program.hide("J9Object", "OBJECT_HEADER_LOCK_LEARNING");
    program.hide("J9Object", "OBJECT_HEADER_LOCK_V2_RECURSION_OFFSET");
  }
  const auto session = program.open();
  const auto decode = [&](uint64_t word) {
    return openj9::stacks::decodeLockWord(session->jvm().context(), word);
  };

  CHECK(decode(0) == LockWord());
  CHECK(decode(0x7001) == LockWord{.monitor = 0x7000});
  CHECK(decode(0x7002) == LockWord{0, 0x7000, 1, false});
  CHECK(decode(0x7004) == LockWord{0, 0x7000, 0, true});
  CHECK(decode(0x7024) == LockWord{0, 0x7000, hasLearning ? 2U : 4U, true});
  CHECK(decode(0x7038).entries == (hasLearning ? 0 : 8));
  CHECK(decode(0x7098).entries == (hasLearning ? 2 : 20));
}

TEST_CASE("thin locks are found from the frames that hold them", "[openj9][locks]") {
  J9Program program(GENERATE(from_range(kJitMachines)));
  const J9Method method = program.addMethod({.name = "Demo.run()V", .modifiers = 0x28});
  std::array<Address, 4> objects{};
  for (Address& object : objects) object = program.newObject();
  const J9Body body =
      program.compile({.method = method.ram,
                       .maps = {{.position = {0, 1}, .references = 0b111, .monitors = 0b011}},
                       .sites = {{method.ram, {}, 0b110}},
                       .monitors = 0b001});
  const Address owner = J9Stack(program)
                            .interpret(method, 1, {objects[0]})
                            .lock(objects[1])
                            .runCompiled(body, 8, {objects[2], objects[3], program.newObject()})
                            .resolve(0)
                            .giveToNewThread("owner");
  for (const Address object : objects)
    program.write(object + program.slotBytes(), owner, program.slotBytes());
  J9Stack(program)
      .interpret(method, 0, {objects[0]})
      .giveToNewThread("rival", 78)
      .set({{"publicFlags", 0x200}, {"blockingEnterObject", objects[0]}});
  const auto session = program.open();
  const Jvm& jvm = session->jvm();
  Diagnostics diagnostics;

  const std::vector<Frame> frames = jvm.threads().frames(threadNamed(jvm, "owner"), diagnostics);
  const std::vector<Monitor> monitors = jvm.threads().monitors(diagnostics);

  CHECK(frames.at(0).lockedObjects == std::vector{objects[3]});
  CHECK(frames.at(1).lockedObjects == std::vector{objects[2]});
  CHECK(frames.at(2).lockedObjects == std::vector{objects[1], objects[0]});
  CHECK(jvm.threads().frames(threadNamed(jvm, "rival"), diagnostics).at(0).lockedObjects.empty());
  REQUIRE(monitors.size() == 4);
  for (const Monitor& monitor : monitors) CHECK(monitor.owner == threadNamed(jvm, "owner").object);
  CHECK(monitors[0].kind == "thin");
  CHECK(monitors[0].blocked == std::vector{threadNamed(jvm, "rival").object});
  CHECK(diagnostics.empty());
}

TEST_CASE("an object with no lock word is locked through the monitor table", "[openj9][locks]") {
  J9Program program(J9Machine{kLittle64, false});
  const Address object = program.newObject(program.addClass({.name = "Bare"}));
  const Address osThread = program.make("J9Thread");
  J9Stack(program).giveToNewThread("owner").set("osThread", osThread);
  const auto [table, entries] = program.makeHashTable(program.sizeOf("J9ObjectMonitor"), 1);
  program.javaVm().set("monitorTableList",
                       program.make("J9MonitorTableListEntry", {{"monitorTable", table}}));
  const uint64_t count = GENERATE(3U, 0U);
  program.at("J9ObjectMonitor", entries[0])
      .set({{"alternateLockword", entries[0] | 1},
            {"monitor",
             program.make("J9ThreadMonitor",
                          {{"userData", object}, {"owner", osThread}, {"count", count}})}});
  const auto session = program.open();
  Diagnostics diagnostics;

  const std::vector<Monitor> monitors = session->jvm().threads().monitors(diagnostics);

  REQUIRE(monitors.size() == (count == 0 ? 0 : 1));
  for (const Monitor& monitor : monitors) {
    CHECK(monitor.kind == "inflated");
    CHECK(monitor.entries == 3);
    CHECK(monitor.owner == threadNamed(session->jvm(), "owner").object);
  }
}

}  // namespace jddr::test
