#include "openj9/openj9.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/openj9/j9_vm.h"

namespace jddr::openj9 {
namespace {

using test::containing;

TEST_CASE("the VM is found, with its size of references, on every machine", "[openj9][bootstrap]") {
  const test::J9Machine machine = GENERATE(from_range(test::kAllJ9Machines));
  test::J9Vm vm(machine, test::J9Policy::gencon);
  const auto session = vm.open();
  const Jvm& jvm = session->jvm();

  CHECK(jvm.anchor() == vm.javaVm().address());
  CHECK(jvm.context().objectReferences.bytes == vm.slotBytes());
  CHECK(jvm.context().objectReferences.shift == machine.shift);
  CHECK(jvm.info().compressedReferences == machine.compressed);
}

TEST_CASE("a build for one size of references says which in its flags", "[openj9][bootstrap]") {
  test::J9Vm vm({.compressed = false});
  vm.hide("DDRAlgorithmVersions", "MIXED_REFERENCE_MODE");
  vm.defineConstants("J9BuildFlags",
                     {{GENERATE("gc_compressedPointers", "J9VM_GC_COMPRESSED_POINTERS"), 1}});
  CHECK(vm.open()->jvm().context().objectReferences.bytes == 4);
}

TEST_CASE("the eyecatcher alone makes no VM", "[openj9][bootstrap]") {
  test::MemoryImage image(test::kLittle64);
  image.writeBytes(image.allocate(64), "J9VMRAS");
  CHECK(findJvm(test::LoadedImage(image).memory) == nullptr);
}

TEST_CASE("a file stands in for a missing blob", "[openj9][bootstrap]") {
  test::J9Vm vm;
  const test::LoadedImage withoutBlob(vm);
  const test::TestFolder folder;

  CHECK_THROWS_WITH(findJvm(withoutBlob.memory), containing("--ddr"));
  const auto jvm = findJvm(withoutBlob.memory, folder.write("j9ddr.dat", vm.blob()));
  CHECK(jvm->info().collector == "optthruput");

  CHECK_THROWS_WITH(findJvm(withoutBlob.memory, folder.path() + "/none"),
                    containing("No such file"));
  CHECK_THROWS_AS(findJvm(withoutBlob.memory, folder.path()), Unanswerable);
  CHECK_THROWS_WITH(findJvm(withoutBlob.memory, folder.write("text", "this is some text")),
                    containing("does not start like a DDR blob"));
}

TEST_CASE("the blob of another build is refused", "[openj9][bootstrap]") {
  test::J9Vm vm;
  const test::LoadedImage withoutBlob(vm);
  vm.hide("J9JavaVM", "j9ras");
  vm.define("J9JavaVM", "J9RAS* j9ras");
  const test::TestFolder folder;
  CHECK_THROWS_WITH(findJvm(withoutBlob.memory, folder.write("j9ddr.dat", vm.blob())),
                    containing("does not describe this VM"));
}

TEST_CASE("the version, the options and the collector's state are read", "[openj9][settings]") {
  test::J9Vm vm({}, test::J9Policy::gencon);
  vm.setOptions({"-Xmx64m", "-XX:-CompactStrings", "-Dkey=a:b", "-Xgcpolicy:gencon"});
  vm.extensions().set({{"softMx", 1 << 20},
                       {"concurrentScavenger", 1},
                       {"scavenger", vm.make("MM_Scavenger", {{"_concurrentPhase", 3}})}});
  const auto session = vm.open();
  const VmInfo& info = session->jvm().info();

  CHECK(info.javaVersion == "21.0.11");
  CHECK(info.commandLine == "-Xmx64m -XX:-CompactStrings -Dkey=a:b -Xgcpolicy:gencon");
  CHECK(info.collectorMode == "concurrent scavenge");
  CHECK(info.collecting);
  CHECK(info.softMaxHeapBytes == 1U << 20);
  Diagnostics damage;
  std::string flags;
  for (const VmFlag& flag : session->jvm().flags(damage))
    flags += flag.name + " " + flag.value + ",";
  CHECK_THAT(flags, containing("-Xmx 64m,-XX:CompactStrings false,-Dkey a:b,-Xgcpolicy gencon,"
                               "memoryMax 67108864,"));
}

TEST_CASE("an unknown policy is refused by its number", "[openj9][settings]") {
  test::J9Vm vm({}, static_cast<test::J9Policy>(9));
  const auto session = vm.open();
  CHECK(session->jvm().info().javaVersion == "21.0.11");
  CHECK_THROWS_WITH(session->jvm().heap(), containing("policy number 9"));
}

}  // namespace
}  // namespace jddr::openj9
