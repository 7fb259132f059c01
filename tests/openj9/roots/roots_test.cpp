#include <set>

#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {
namespace {

std::multiset<RootKind> kindsOfRootsTo(const std::vector<Root>& roots, Address object) {
  std::multiset<RootKind> kinds;
  for (const Root& root : roots)
    if (root.object == object) kinds.insert(root.kind);
  return kinds;
}

}  // namespace

TEST_CASE("threads, stacks, JNI and finalizer queues are roots", "[openj9][roots]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  std::map<Address, RootKind> planted;
  const auto plant = [&](RootKind kind, Address ramClass = 0) {
    return planted.emplace(program.newObject(ramClass, 24), kind).first->first;
  };
  const auto poolWith = [&](Address object) {
    const auto [pool, slots] = program.makePool(program.wordBytes(), 1);
    program.writeWord(slots[0], object);
    return pool.address();
  };
  const J9Method method =
      program.addMethod({.name = "Demo.run()V", .temporaries = 2, .bytecodes = {42, 172}});
  const J9Method native = program.addMethod({.name = "Demo.native()V", .modifiers = 0x108});
  const Address local = plant(RootKind::stack);
  const Address deadLocal = program.newObject();
  J9Stack(program)
      .interpret(method, 0, {local, deadLocal})
      .lock(plant(RootKind::monitor))
      .callNative(native, {}, {plant(RootKind::jniLocal)})
      .giveToNewThread("worker")
      .set({{"currentException", plant(RootKind::thread)},
            {"jniLocalReferences",
             program.make("J9JNIReferenceFrame",
                          {{"references", poolWith(plant(RootKind::jniLocal))}})}});
  program.javaVm().set("jniGlobalReferences", poolWith(plant(RootKind::jniGlobal)));
  const Record finalizable = program.addClass({.name = "Finalizable", .bytes = 24});
  finalizable.set("finalizeLinkOffset", 16);
  const Address queued = plant(RootKind::finalizer, finalizable);
  program.writeReference(queued + 16, plant(RootKind::finalizer, finalizable));
  program.extensions().set(
      "finalizeListManager",
      program.make("GC_FinalizeListManager", {{"_defaultFinalizableObjects", queued}}));
  const auto session = program.open();
  Work work;

  const std::vector<Root> roots = session->jvm().roots().strongRoots(work);

  for (const auto& [object, kind] : planted)
    CHECK(kindsOfRootsTo(roots, object) == std::multiset{kind});
  CHECK(kindsOfRootsTo(roots, deadLocal).empty());
  const Root& root = *std::ranges::find(roots, local, &Root::object);
  CHECK(root.thread->name == "worker");
  CHECK(root.frame == 1U);
  CHECK(work.diagnostics.empty());
}

TEST_CASE("a class is a root if it cannot unload, or while its method runs", "[openj9][roots]") {
  J9Program program;
  const Address loader = program.addLoader();
  const auto mirrorFor = [&](const J9Method& method) {
    const Address mirror = program.newObject();
    method.owner.set("classObject", mirror);
    return mirror;
  };
  const J9Method running = program.addMethod({.name = "Running.run()V", .loader = loader});
  const Address runningMirror = mirrorFor(running);
  const Address idle = mirrorFor(program.addMethod({.name = "Idle.run()V", .loader = loader}));
  const Address system = mirrorFor(program.addMethod({.name = "System.run()V"}));
  J9Stack(program).interpret(running, 0).giveToNewThread("worker");
  const bool unloads = GENERATE(true, false);
  program.extensions().set("dynamicClassUnloading", unloads);
  const auto session = program.open();
  Work work;

  const std::vector<Root> roots = session->jvm().roots().strongRoots(work);

  CHECK(kindsOfRootsTo(roots, system) == std::multiset{RootKind::systemClass});
  CHECK(kindsOfRootsTo(roots, idle).empty() == unloads);
  CHECK(kindsOfRootsTo(roots, runningMirror) ==
        std::multiset{unloads ? RootKind::stack : RootKind::systemClass});
}

TEST_CASE("a class keeps its resolved strings and call sites alive", "[openj9][roots]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method method =
      program.addMethod({.name = "Demo.run()V", .constants = {"field I", "\"text\""}});
  const Address string = program.newObject();
  const Address site = program.newObject();
  const Record items = program.at("J9RAMConstantPoolItem", method.constantPool);
  items[2].set("slot1", program.newObject());  // A field's offset, however it looks.
  items[3].set("slot1", string);
  method.owner.set("callSites", program.makeWords({0, site}));
  program.romClassOf(method.owner).set("callSiteCount", 2);
  const auto session = program.open();
  Work work;

  std::map<Address, std::string_view> labels;
  for (const HiddenEdge& edge : session->jvm().roots().hiddenEdges(work))
    labels[edge.to] = edge.label;

  CHECK(labels == decltype(labels){{string, "<constant pool>"}, {site, "<call site>"}});
  CHECK(work.diagnostics.empty());
}

}  // namespace jddr::test
