#include "support/catch.h"
#include "support/openj9/j9_vm.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

/// What follows "NAME = " on its line.
std::string shownField(const std::string& out, const std::string& name) {
  const size_t start = out.find(" " + name + " = ");
  if (start == std::string::npos) return "(no such field)";
  const size_t value = start + name.size() + 4;
  return out.substr(value, out.find('\n', value) - value);
}

}  // namespace

TEST_CASE("a structure shows numbers, bit fields, flags and text", "[struct]") {
  J9Vm vm(GENERATE(from_range(kAllJ9Machines)));
  vm.defineConstants("Flags", {{"J9_PUBLIC_FLAGS_HALT_MASK", 1},
                               {"J9_PUBLIC_FLAGS_HALT", 1},
                               {"J9_PUBLIC_FLAGS_VM_ACCESS", 0x20}});
  vm.define("J9VMThread",
            "I32 depth; U8* label; U8* code; J9SRP(J9UTF8) title; U32:3 low; U32:5 high");
  vm.mainThread().set({{"depth", 0xFFFF'FFFE},
                       {"publicFlags", 0x121},
                       {"label", vm.allocateText("main")},
                       {"code", vm.allocateText("\x2a\xb7")},
                       {"title", vm.makeUtf8("hello")}});
  vm.write(vm.mainThread().addressOf("low"),
           vm.target().byteOrder == std::endian::little ? 0x9D : 0xB300'0000, 4);
  const CommandResult result = runCommand(*vm.open(), "!J9VMThread vm->mainThread");

  CHECK(result.status == 0);
  CHECK(shownField(result.out, "depth") == "0xFFFFFFFE (-2)");
  CHECK(shownField(result.out, "publicFlags")
            .ends_with("0121 (289) // J9_PUBLIC_FLAGS_HALT | J9_PUBLIC_FLAGS_VM_ACCESS | 0x100"));
  CHECK(shownField(result.out, "low") == "0x00000005 (5)");
  CHECK(shownField(result.out, "high") == "0x00000013 (19)");
  CHECK(shownField(result.out, "label").ends_with(" // \"main\""));
  CHECK_THAT(shownField(result.out, "code"), !containing("//"));
  CHECK_THAT(shownField(result.out, "title"), containing("!j9utf8 0x") && containing(" // hello"));
}

TEST_CASE("every pointer is printed as a command that works when it is pasted", "[struct]") {
  J9Vm vm;
  vm.define("Context", "U32 count");  // "!context" is taken.
  vm.define("J9JavaVM",
            "J9Class* first; Context* context; void* opaque; U8[4] bytes; J9UTF8 inner");
  vm.javaVm().set(
      {{"first", vm.objectClass()}, {"context", vm.make("Context")}, {"opaque", vm.ras()}});
  const auto session = vm.open();
  const std::string out = runCommand(*session, "!j9javavm vm").out;

  CHECK(shownField(out, "first").ends_with(" // java/lang/Object"));
  for (const auto& [field, expected] :
       std::map<std::string, std::string>{{"first", "Class name: java/lang/Object"},
                                          {"context", "Context at "},
                                          {"opaque", "J9VMRAS"},
                                          {"bytes", " : "},
                                          {"inner", "J9UTF8 at "}})
    CHECK_THAT(runCommand(*session, shownField(out, field)).out, containing(expected));
}

TEST_CASE("a pointer to one of the collector's classes names the class that is there", "[struct]") {
  J9Vm vm;
  vm.define("MM_Shape", "U8* _typeId");
  vm.define("MM_Circle", "U32 radius", "MM_Shape");
  vm.define("J9JavaVM", "MM_Shape* shape; MM_Shape* stray");
  vm.javaVm().set(
      {{"shape", vm.make("MM_Circle", {{"_typeId", vm.allocateText("MM_Circle")}, {"radius", 3}})},
       {"stray", vm.make("MM_Shape", {{"_typeId", vm.allocateText("J9JavaVM")}})}});
  const auto session = vm.open();
  CHECK(runCommand(*session, "print vm->shape").out.starts_with("!mm_circle "));
  CHECK(runCommand(*session, "print vm->stray").out.starts_with("!mm_shape "));
  CHECK(runCommand(*session, "print vm->shape->radius").out == "0x00000003 (3)\n");
}

TEST_CASE("nested types and a method's flags are shown as DDR's users know them", "[struct]") {
  J9Vm vm;
  vm.define("Outer__Inner", "U32 count");
  vm.define("J9JavaVM", "Outer__Inner* nested; J9ConstantPool* pool");
  vm.javaVm().set({{"nested", vm.make("Outer__Inner")}, {"pool", 0x5002}});
  const auto session = vm.open();
  const std::string out = runCommand(*session, "!j9javavm vm").out;
  CHECK(shownField(out, "nested").starts_with("!outer$inner 0x"));
  CHECK(runCommand(*session, shownField(out, "nested")).status == 0);
  CHECK(shownField(out, "pool") == "!j9constantpool 0x0000000000005000 // flags 0x2");
}

TEST_CASE("a structure that runs into a gap shows the fields before it", "[struct]") {
  J9Vm vm;
  vm.define("Pair", "U32 first; U32 second");
  vm.map({0x5000, 0x6000});
  vm.write(0x5FFC, 7, 4);
  const auto session = vm.open();
  const CommandResult result = runCommand(*session, "struct pair 5ffc");
  CHECK(result.status == 4);
  CHECK(shownField(result.out, "first") == "0x00000007 (7)");
  CHECK(shownField(result.out, "second") == "<FAULT>");
  CHECK(runCommand(*session, "struct pair 7000").status == 3);
}

TEST_CASE("without an address, struct gives the layout and constants, or a list", "[struct]") {
  const auto session = J9Vm().open();
  CHECK_THAT(runCommand(*session, "struct J9MemorySegment").out,
             containing("\t0x8: UDATA size\n") && containing("\tMEMORY_TYPE_NEW = 0x2 (2)\n"));
  CHECK_THAT(runCommand(*session, "struct *utf* --json").out, containing(R"("name":"J9UTF8")"));
  CHECK_THAT(runCommand(*session, "struct J9Clas 10").errors,
             containing("did you mean 'J9Class'?"));
  CHECK_THAT(runCommand(*session, "!findvn").errors, containing("did you mean '!findvm'?"));
}

TEST_CASE("--redact leaves a structure's strings out", "[struct]") {
  J9Vm vm;
  vm.define("J9JavaVM", "U8* option");
  vm.javaVm().set("option", vm.allocateText("secret"));
  const auto session = vm.open();
  CHECK_THAT(runCommand(*session, "!j9javavm vm --json").out, containing("secret"));
  CHECK_THAT(runCommand(*session, "!j9javavm vm --json --redact").out, !containing("secret"));
}

}  // namespace jddr::test
