#include "hotspot/compressed_stream.h"
#include "hotspot/flags.h"
#include "hotspot/hotspot.h"
#include "support/catch.h"
#include "support/hotspot/collectors.h"

namespace jddr::test::hotspot {

TEST_CASE("vmStructs gives types, fields and constants on every target", "[hotspot]") {
  HotSpotVm vm({.target = GENERATE(from_range(kAllTargets))});
  vm.tables.type("Derived : MemRegion", "u2 _small; static int _count");
  vm.tables.constants("", {{"Derived::negative", -2}, {"large", int64_t{1} << 40}});
  const auto opened = vm.open();
  const StructureTable& table = opened->jvm->context().structures();

  const Structure& derived = *table.find("Derived");
  CHECK(derived.bytes == 3 * vm.wordBytes());
  CHECK(table.findField(derived, "_word_size")->offset == vm.wordBytes());
  CHECK(table.findField(derived, "_count")->staticAddress == vm.tables.offsetOf("Derived::_count"));
  CHECK(table.findConstant(derived, "negative") == static_cast<uint64_t>(-2));
  CHECK(table.findConstant("large") == uint64_t{1} << 40);
  CHECK(table.classify("const volatile u2").bytes == 2);
  CHECK(table.classify("jint").kind == FieldType::Kind::signedInteger);
  CHECK(table.classify("JavaThread *const *const").kind == FieldType::Kind::pointer);
  CHECK(table.classify("HeapWord* volatile").target == "HeapWord");
  CHECK(table.classify("const MemRegion").kind == FieldType::Kind::embedded);
}

TEST_CASE("a table that is missing or has no end is damage", "[hotspot]") {
  MemoryImage image(kLittle64);
  auto exports = VmTables(image).publish();
  const bool endless = GENERATE(true, false);
  image.write(exports.at("gHotSpotVMTypeEntryArrayStride"), 0, 8);
  if (!endless) exports.erase("gHotSpotVMTypes");
  const LoadedImage loaded(image);
  const auto findExport = [&](std::string_view name) {
    const auto found = exports.find(name);
    return found == exports.end() ? std::nullopt : std::optional(found->second);
  };

  CHECK_THROWS_WITH(jddr::hotspot::readVmStructs(loaded.memory, findExport),
                    containing(endless ? "has no end" : "gHotSpotVMTypes is not exported"));
  CHECK(jddr::hotspot::findJvm(loaded.memory) == nullptr);
}

TEST_CASE("options are read by their types, with their origins", "[hotspot]") {
  HotSpotVm vm(GENERATE(from_range(allVmOptions())));
  vm.addFlag("Signed", "intx", static_cast<uint64_t>(-7), 1);
  vm.addFlag("Ratio", "double", std::bit_cast<uint64_t>(0.25), 5);
  vm.addFlag("Text", "ccstr", vm.image.allocateText("a b"));
  vm.addFlag("Unset", "ccstr", 0);
  const auto opened = vm.open();
  Diagnostics damage;

  std::map<std::string, std::string> found;
  for (const VmFlag& flag : opened->jvm->flags(damage))
    found[flag.name] = flag.value + "|" + flag.origin;

  CHECK(found["Signed"] == "-7|command line");
  CHECK(found["Ratio"] == "0.25|ergonomic");
  CHECK(found["Text"] == "a b|default");
  CHECK(found["Unset"] == "|default");
  CHECK_FALSE(jddr::hotspot::flagValue(opened->jvm->context(), "Absent").has_value());
}

TEST_CASE("the version is Java's, not HotSpot's", "[hotspot]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  const Address arguments = vm.image.allocate(8);
  vm.image.writeWord(arguments, vm.image.allocateText("-Xmx1m"));
  vm.tables.setStatic("Arguments::_jvm_args_array", arguments);
  vm.tables.setStatic("Arguments::_num_jvm_args", 1);
  vm.tables.setStatic("Arguments::_java_command", vm.image.allocateText("Main one"));
  const auto opened = GenerationalHeap(vm).open();

  const VmInfo& info = opened->jvm->info();

  CHECK(info.javaVersion == (vm.options.older ? "1.8.0_472" : "25.0.2"));
  CHECK(info.commandLine == "java -Xmx1m Main one");
  CHECK(info.collector == "serial");
  CHECK(info.compressedReferences);
}

TEST_CASE("UNSIGNED5 is read with and without the byte 0", "[hotspot]") {
  HotSpotVm vm({.older = GENERATE(true, false)});
  const std::string_view bytes = vm.options.older ? "\xBF\xC8\x02\x03" : "\xC0\x01\xC9\x03\x04";
  const Address start = vm.image.allocateText(bytes);
  const auto opened = vm.open();

  jddr::hotspot::CompressedStream stream(opened->jvm->context(), start, bytes.size());

  CHECK(stream.readUnsigned() == 191);
  CHECK(stream.readUnsigned() == 200 + 2 * 64);
  CHECK(stream.readSigned() == -2);
  CHECK_THROWS_AS(stream.readByte(), CorruptData);
}

}  // namespace jddr::test::hotspot
