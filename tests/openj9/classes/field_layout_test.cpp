#include "openj9/classes/ram_class.h"
#include "support/catch.h"
#include "support/openj9/j9_vm.h"

namespace jddr::openj9 {
namespace {

const std::string kObjectType = "Ljava/lang/Object;";

/// "lockword@4 next@8".
std::string offsetsOf(test::J9Vm& vm, Address ramClass) {
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();
  std::string text;
  for (const Field& field : classes.fields(*classes.byAddress(ramClass)).instance)
    text += (text.empty() ? "" : " ") + field.name + "@" + std::to_string(field.offset);
  return text;
}

TEST_CASE("doubles come first, then references, then singles, one of which fills the inherited gap",
          "[openj9][fields]") {
  test::J9Vm vm;
  const Address base = vm.addClass(
      {.name = "Base", .fields = {{"inherited", "B"}}, .lockOffset = 4, .backfillOffset = 12});
  const Address sample = vm.addClass({.name = "Sample",
                                      .fields = {{"flag", "Z", false, true},
                                                 {"tiny", "B"},
                                                 {"large", "J", false, true},
                                                 {"nothing", kObjectType}},
                                      .bytes = 32,
                                      .referenceOffsets = {24},
                                      .lockOffset = 4,
                                      .super = base});
  CHECK(offsetsOf(vm, sample) == "lockword@4 inherited@8 flag@12 large@16 nothing@24 tiny@28");
}

TEST_CASE("a class with no lock word uses its place", "[openj9][fields]") {
  test::J9Vm vm;
  const Address node = vm.addClass({.name = "Node",
                                    .fields = {{"weight", "J"}, {"next", kObjectType}},
                                    .referenceOffsets = {4}});
  CHECK(offsetsOf(vm, node) == "next@4 weight@8");
}

TEST_CASE("an interface, whose size is a count of methods, has only its statics",
          "[openj9][fields]") {
  test::J9Vm vm;
  const Address constants = vm.addClass(
      {.name = "Constants", .fields = {{"LIMIT", "I", true}}, .bytes = 6, .lockOffset = 4});
  vm.romClassOf(constants).set("modifiers", 0x601);
  CHECK(offsetsOf(vm, constants).empty());
}

TEST_CASE("a full reference does not fit a gap", "[openj9][fields]") {
  test::J9Vm vm({.compressed = false});
  const Address base = vm.addClass({.name = "Base",
                                    .fields = {{"id", "I"}},
                                    .bytes = 24,
                                    .lockOffset = 8,
                                    .backfillOffset = 20});
  const Address node = vm.addClass({.name = "Node",
                                    .fields = {{"next", kObjectType}},
                                    .bytes = 32,
                                    .referenceOffsets = {24},
                                    .lockOffset = 8,
                                    .super = base});
  CHECK(offsetsOf(vm, node) == "lockword@8 id@16 next@24");
}

TEST_CASE("hidden fields push the later groups along", "[openj9][fields]") {
  test::J9Vm vm;
  vm.javaVm().set("hiddenInstanceFields",
                  vm.make("J9HiddenInstanceField", {{"className", vm.makeUtf8("Member")},
                                                    {"shape", vm.makeFieldShape({"vmindex", "J"})},
                                                    {"fieldOffset", 8}}));
  const test::Record member = vm.addClass({.name = "Member",
                                           .fields = {{"name", kObjectType}},
                                           .bytes = 24,
                                           .referenceOffsets = {16},
                                           .lockOffset = 4});
  member.set("finalizeLinkOffset", 20);
  CHECK(offsetsOf(vm, member) == "lockword@4 vmindex@8 name@16 finalizeLink@20");
}

TEST_CASE("a contended class starts its fields a cache line on", "[openj9][fields]") {
  test::J9Vm vm;
  vm.javaVm().set("dCacheLineSize", 64);
  if (GENERATE(false, true)) vm.hide("J9JavaVM", "dCacheLineSize");  // As before 0.20.
  const Address cell = vm.addClass({.name = "Cell",
                                    .fields = {{"count", "I"}, {"value", "J"}},
                                    .bytes = 128,
                                    .lockOffset = 4,
                                    .extraModifiers = 0x1000000});
  CHECK(offsetsOf(vm, cell) == "lockword@4 value@72 count@80");
}

TEST_CASE("statics are references, singles and doubles, each in a word", "[openj9][fields]") {
  const test::J9Machine machine = GENERATE(from_range(test::kAllJ9Machines));
  test::J9Vm vm(machine);
  const Address holder = vm.addClass({.name = "Holder",
                                      .fields = {{"total", "J", true, true},
                                                 {"flag", "Z", true},
                                                 {"label", kObjectType, true},
                                                 {"count", "I", true}}});
  const auto session = vm.open();
  const Classes& classes = session->jvm().classes();
  const auto field = [&](const char* name) {
    return *classes.staticField(*classes.byAddress(holder), name);
  };
  const Address first = vm.staticsOf(holder);

  CHECK(field("label").staticAddress == first);
  CHECK(field("label").bytes == vm.wordBytes());
  CHECK(field("flag").staticAddress == first + vm.wordBytes());
  CHECK(field("flag").bytes == 4);
  CHECK(field("total").staticAddress == first + (vm.wordBytes() == 4 ? 16 : 24));
}

TEST_CASE("a layout that contradicts the reference map is not given out", "[openj9][fields]") {
  test::J9Vm vm;
  const Address odd = vm.addClass({.name = "Odd",
                                   .fields = {{"next", kObjectType}},
                                   .referenceOffsets = {12},
                                   .lockOffset = 4});
  CHECK_THROWS_WITH(offsetsOf(vm, odd), test::containing("Odd.next"));
}

TEST_CASE("a long reference map is read from its words", "[openj9][fields]") {
  test::J9Vm vm(GENERATE(from_range(test::kAllJ9Machines)));
  const Address wide = vm.addClass({.name = "Wide", .bytes = 1200, .referenceOffsets = {8, 1192}});
  const auto session = vm.open();
  CHECK(referenceOffsets({session->jvm().context(), wide}) == std::vector<uint32_t>{8, 1192});
}

}  // namespace
}  // namespace jddr::openj9
