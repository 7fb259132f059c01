// The forms in which OpenJ9's releases differ; docs/openj9.md lists them.

#include "openj9/code/method.h"
#include "support/catch.h"
#include "support/openj9/j9_stack.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

void setAlgorithm(J9Vm& vm, const std::string& name, uint64_t version) {
  vm.defineConstants("DDRAlgorithmVersions", {{name, version}});
  if (version == 0) vm.hide("DDRAlgorithmVersions", name);
}

void setVmVersion(J9Vm& vm, const std::string& version) {
  vm.define("J9VMSystemProperty", "U8* name; U8* value");
  vm.define("J9JavaVM", "J9Pool* systemProperties");
  const auto [pool, entries] = vm.makePool(vm.sizeOf("J9VMSystemProperty"), 2);
  vm.at("J9VMSystemProperty", entries[0])
      .set({{"name", vm.allocateText("java.vm.version")}, {"value", vm.allocateText(version)}});
  vm.at("J9VMSystemProperty", entries[1])
      .set({{"name", vm.allocateText("user.dir")}, {"value", vm.allocateText("/openj9-9.9")}});
  vm.javaVm().set("systemProperties", pool);
}

std::string damageToStack(J9Program& program, J9Stack& stack) {
  stack.giveToNewThread("worker");
  const auto session = program.open();
  Diagnostics diagnostics;
  session->jvm().threads().slots(threadNamed(session->jvm(), "worker"), diagnostics);
  return diagnostics.empty() ? "" : diagnostics[0].message;
}

}  // namespace

TEST_CASE("wide loads and stores have other numbers before 0.12", "[openj9][releases]") {
  const auto [version, loadLong, load, store] =
      GENERATE(table<uint64_t, int, int, int>({{0, 204, 207, 212}, {1, 218, 221, 226}}));
  J9Program program;
  setAlgorithm(program, "ALG_VM_BYTECODE_VERSION", version);
  const Address address =
      program
          .addMethod({.name = "Demo.run()V",
                      .temporaries = 4,
                      .bytecodes = {load, u16(2), 0, store, u16(3), 0, loadLong, u16(0), 0, 172}})
          .ram;
  const auto session = program.open();
  const openj9::code::Method method(openj9::J9MethodPointer(session->jvm().context(), address));

  CHECK(method.rom().code().decode(0).opcode->name == "aloadw");
  CHECK(method.rom().code().decode(4).opcode->name == "astorew");
  CHECK(method.rom().code().decode(8).opcode->name == "lloadw");
  CHECK(method.localsAt(0) == openj9::code::SlotMap{false, false, true, false});
}

TEST_CASE("an interface method that is being looked up is found in each form of iTable",
          "[openj9][releases]") {
  constexpr uint64_t kLookup = 0x400000;
  constexpr uint32_t kPublicVirtual = 0x10001;
  J9Program program;
  program.define("J9ITable", "J9Class* interfaceClass; UDATA depth; J9ITable* next");
  program.define("J9Class", "void* iTable");
  const Record interface = program.addClass(
      {.name = "Listener", .methods = {"helper(I)V", "heard(LDemo;)V", "counted(J)V"}});
  interface.set("iTable", program.make("J9ITable", {{"interfaceClass", interface}}));
  for (const uint64_t index : {1U, 2U})
    program.romMethodOf(interface, index).set("modifiers", kPublicVirtual);
  uint64_t selector = program.sizeOf("J9ITable");
  SECTION("until 0.9, by its number") {
    setAlgorithm(program, "ALG_VM_ITABLE_VERSION", 0);
    selector = 1;
  }
  SECTION("until 0.12, by its place among all the methods") { selector += 8; }
  SECTION("since, among those that are dispatched") { interface.set("totalInstanceSize", 2); }
  SECTION("in their first order, after a redefinition") {
    const Address order = program.makeWords({0, 0});
    RomBytes{u32(0), u32(2), u32(1)}.writeTo(program, order);
    interface.set({{"totalInstanceSize", 2}, {"finalizeLinkOffset", order}});
    selector += 8;
  }
  const Address receiver = program.newObject();
  const Address argument = program.newObject();
  J9Stack stack(program);
  stack.runCompiled(program.compile({.method = program.addMethod({.name = "Demo.run()V"}).ram}), 8)
      .pop(2)
      .push({0, 0})
      .resolve(kLookup, {0, 0, receiver, argument, 0, 0},
               {0, program.makeWords({interface, selector})})
      .giveToNewThread("worker");
  const auto session = program.open();

  CHECK(referencesOf(session->jvm(), threadNamed(session->jvm(), "worker")).front() ==
        std::multimap<std::string, Address>{{"outgoing argument", receiver},
                                            {"outgoing argument", argument}});
}

TEST_CASE("a link of the collector's is laid out as a reference until 0.30, and holds nothing",
          "[openj9][releases]") {
  J9Vm vm;
  vm.javaVm().set("hiddenInstanceFields",
                  vm.make("J9HiddenInstanceField",
                          {{"className", vm.makeUtf8("Weak")},
                           {"shape", vm.makeFieldShape({"gcLink", "Ljava/lang/ref/Reference;"})},
                           {"fieldOffset", 12}}));
  const Address weak = vm.addClass({.name = "Weak",
                                    .fields = {{"referent", "Ljava/lang/Object;"}, {"state", "I"}},
                                    .bytes = 24,
                                    .referenceOffsets = {8},
                                    .lockOffset = 4});
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();
  const Class& klass = *classes.byAddress(weak);

  CHECK(classes.instanceField(klass, "gcLink")->type == JavaType::integer);
  CHECK(classes.instanceField(klass, "state")->offset == 16);
}

TEST_CASE("an older launcher's command line is told from the options", "[openj9][releases]") {
  J9Vm vm;
  vm.setOptions({"-Xlockword:mode=default", "-Duser.dir=/srv", "-Xmx1g",
                 "-Dsun.java.command=Main now", "-Dsun.java.launcher=SUN_STANDARD"});

  CHECK(vm.open()->jvm().info().commandLine.unredacted() == "java -Xmx1g Main now");
}

TEST_CASE("a virtual table has no header in 0.8", "[openj9][releases]") {
  J9Program program;
  program.hide("J9VTableHeader");
  const J9Method method = program.addMethod({.name = "Demo.run()V"});
  const Address table = method.owner[1];
  program.writeWord(table, 2);
  program.writeWord(table + 16, method.ram);
  const auto session = program.open();
  const Jvm& jvm = session->jvm();
  const auto methods = openj9::code::readVirtualTable(jvm, *jvm.classes().byAddress(method.owner));

  REQUIRE(methods.size() == 1);
  CHECK(methods[0].method == method.ram);
}

TEST_CASE("compiled frames of a form that is not read are refused by name", "[openj9][releases]") {
  const bool isS390 = GENERATE(false, true);
  J9Program program(isS390 ? J9Machine{kBig64, false} : J9Machine{});
  const J9Body body = program.compile({.method = program.addMethod({.name = "Demo.run()V"}).ram});
  if (isS390) {
    program.hide("J9JavaVM", "extendedRuntimeFlags2");
  } else {
    body.metadata.set("registerSaveDescription", 0xDEAD'0002);
  }
  J9Stack stack(program);
  stack.runCompiled(body, 8).resolve(0);

  CHECK_THAT(damageToStack(program, stack), containing(isS390 ? "high halves" : "shrink-wrapped"));
}

TEST_CASE("a newer version of an algorithm is refused by name", "[openj9][releases]") {
  J9Vm vm;
  setAlgorithm(vm, "ALG_ROM_HELP_VERSION", 2);

  CHECK_THROWS_MATCHES(
      vm.open()->jvm(), Unanswerable,
      Catch::Message("this OpenJ9 has ALG_ROM_HELP_VERSION 2, and jddr knows it only up to 1"));
}

TEST_CASE("info names OpenJ9's release, and warns of a newer one", "[openj9][releases]") {
  const auto [version, release, warns] = GENERATE(
      table<std::string, std::string, bool>({{"openj9-0.9.0", R"("0.9.0")", false},
                                             {"21.0.11+9-openj9-0.59.1", R"("0.59.1")", false},
                                             {"openj9-0.100.0-m1", R"("0.100.0")", true},
                                             {"openj9-1234abc", "null", false},
                                             {"2.9", "null", false}}));
  J9Heap vm;
  setVmVersion(vm, version);
  const std::string answer = runCommand(*vm.open(), "info --json").out;

  CHECK_THAT(answer, containing(R"("release":)" + release));
  CHECK((answer.find("is newer than any") != std::string::npos) == warns);
}

TEST_CASE("a Java that is newer than any that was read gets a warning", "[releases]") {
  CHECK(warningOfNewerVm(VmKind::hotspot, {.javaVersion = "1.8.0_452"}).empty());
  CHECK(warningOfNewerVm(VmKind::hotspot, {.javaVersion = "25.0.2"}).empty());
  CHECK(warningOfNewerVm(VmKind::hotspot, {}).empty());
  CHECK_THAT(warningOfNewerVm(VmKind::hotspot, {.javaVersion = "26-ea"}),
             containing("Java 26 on HotSpot is newer"));
}

}  // namespace jddr::test
