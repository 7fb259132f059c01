// Writes each fuzzer's first inputs into the folder that it is given.

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "fuzz/vm_structs_input.h"
#include "golden/dumps/golden_dump.h"
#include "support/crash_logs.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/heap_dump_writer.h"
#include "support/memory_image.h"
#include "support/minidump_writer.h"

namespace jddr::test {
namespace {

using Seeds = std::vector<std::string>;

Seeds elfCoreSeeds() {
  Seeds seeds;
  for (const Target& target : {kLittle64, kBig32}) {
    const LibrarySpec library{.target = target,
                              .exports = {{"wanted", 8}},
                              .gnuHash = target == kLittle64,
                              .debugRecord = 0x30000};
    ByteWriter loader(target);
    loader.word(1).word(0x30020).padTo(0x20).word(0x10000).word(0x30000).word(0x12000).word(0).word(
        0);
    ElfCoreWriter core(target);
    core.thread(1, 11).signalInfo(11, 1, 8).process(1, "java").programHeadersAt(0x10040);
    core.segment(0x30000, loader.data);
    seeds.push_back(core.write());
    core.segment(0x10000, library.write().substr(0, 0x2100), 0x3000, 5);
    seeds.push_back(core.write(true));
    seeds.push_back(
        core.files({{{0x10000, 0x12000}, 0, "a.so"}, {{0x12000, 0x13000}, 0x2000, "a.so"}})
            .write());
  }
  return seeds;
}

/// A thread stands in a function whose unwind data pushes two registers and sets a frame.
std::string windowsUnwindSeed() {
  using namespace std::string_view_literals;
  ByteWriter image;
  image.padTo(0x3C).u32(0x40).padTo(0x40 + 24 + 112 + 24).u32(0x100).u32(12).padTo(0x100);
  image.u32(0x180).u32(0x200).u32(0x110).padTo(0x110);
  image.text("\x01\x0b\x04\x15\x0b\x03\x06\x32\x02\x50\x01\x30"sv).padTo(0x200);
  MinidumpWriter writer(kLittle64, MinidumpWriter::kWindows);
  writer.thread(1, 0x4184, 0x4140).module({0x4000, 0x4200}, u"jvm.dll", "");
  return writer.memory(0x4000, image.data).write();
}

Seeds minidumpSeeds() {
  Seeds seeds{windowsUnwindSeed()};
  for (const auto platform :
       {MinidumpWriter::kWindows, MinidumpWriter::kLinux, MinidumpWriter::kMac}) {
    MinidumpWriter writer(platform == MinidumpWriter::kWindows ? kLittle32 : kLittle64, platform);
    writer.thread(1, 2, 3)
        .exception(1, 11, 1, 8, {1, 8}, 2)
        .module({0x4000, 0x6000}, u"jvm.dll", "RSDS0123456789abcdef0123");
    writer.smallMemory(0x100, "stack").region({0, 0x8000}, MinidumpWriter::kReadWrite);
    seeds.push_back(writer.stream(0x47670009, "4000-6000 r-xp 0 0:0 1 /a\n").write());
    seeds.push_back(writer.memory(0x4000, peImageOf(4, {{"wanted", 8}}).substr(0, 0x1410)).write());
  }
  return seeds;
}

/// One structure, which is its own superclass, with a field of each type and a constant.
Seeds ddrBlobSeeds() {
  Seeds seeds;
  for (const Target& target : kAllTargets) {
    const Seeds types{"J9Class",       "U32:3",       "const struct J9Class*[4]",
                      "J9SRP(J9UTF8)", "fj9object_t", "enum E"};
    ByteWriter strings(target);
    ByteWriter records(target);
    records.u32(0).u32(0).u32(64).u32(types.size()).u32(1);
    for (const std::string& type : types) {
      records.u32(0).u32(strings.data.size()).u32(8);
      strings.u16(type.size()).text(type).align(2);
    }
    records.u32(0).u64(7);
    ByteWriter blob(target);
    blob.u32(1).number(1, 1).number(target.pointerSize, 1).number(1, 1).number(0, 1);
    seeds.push_back(blob.u32(records.data.size())
                        .u32(strings.data.size())
                        .u32(1)
                        .text(records.data)
                        .text(strings.data)
                        .data);
  }
  return seeds;
}

/// Each table has one entry, whose first three members point to names.
Seeds vmStructsSeeds() {
  constexpr size_t kEntries = 0x100;
  constexpr size_t kNames = 0x300;
  ByteWriter variables;
  ByteWriter entries;
  for (const VmStructsTable& table : kVmStructsTables) {
    variables.u64(kVmStructsInputBase + kEntries + entries.data.size())
        .u64(8 * table.members.size());
    for (size_t i = 0; i < table.members.size(); ++i) {
      variables.u64(8 * i);
      entries.u64(i < 3 ? kVmStructsInputBase + kNames + 32 * i : 0);
    }
    entries.u64(0);
  }
  variables.padTo(kEntries).text(entries.data).padTo(kNames).text("Klass::a").padTo(kNames + 32);
  return {variables.text("Klass::a").padTo(kNames + 64).cString("const Array<u2>* volatile").data};
}

Seeds commandLineSeeds() {
  Seeds seeds{"histo --json | grep -i 'a b' | tokens 1,-1 | charsFrom x > \"out\" # note",
              "hexdump (*0x1000000+8)*2-1",
              "print &shop.Main::values->counts[2] --json",
              "print vm->mainThread->linkNext[0].osThread->tls[1]+1",
              "objects --class shop.Order --where total>=30 --where buyer.value.length!=3 --json",
              "objects --class shop.Values --where price<2e1 --where colour=R* --fields pin,serial",
              "objects --class *Order --subclasses --where paid=true --where photo!=null --csv",
              "check --max-bytes byte[]=1.5k --max-retained shop.*=1m --max-growth a=5% --json",
              "find needle,10000000,10004000,1,8,2",
              "!j9x 10000000..10000010,2,4",
              "!j9object 0x100023f0 2 5",
              "threads --state timed-waiting --id 0x65 --method Bank.* --depth 1"};
  const auto help =
      nlohmann::json::parse(runCommand(*processDump().open(), "help --json").out).at("commands");
  for (const auto& command : help) seeds.push_back(command.at("example"));
  return seeds;
}

Seeds formatSeeds() {
  using namespace std::string_literals;
  const GoldenDump j9 = openJ9Dump(false);
  const auto session = j9.open();
  const Bytes method = session->memory().bytes(j9.addresses.at("bytecodes") - 12, 96);
  const std::vector<Seeds> byParser = {
      {"\xEF\xBB\xBFinfo\r\nhisto\rq\n", "\xFF\xFEq\0\r\0\n\0=\xD8\0\xDE"s},
      {R"({"complete":true,"live":false,"classes":[{"name":"a","instances":1e1,"bytes":"1,6"}],)"
       R"("total":{"instances":10,"bytes":16}})",
       "\xFF\xFE{\0}\0"s},
      {"[[Ljava/util/Map$Entry;", "[J", "a/B$$Lambda/0x0800", "\xC0\x80\xED\xA0\xBD\xED\xB8\x80"},
      {"0xFFff", "18,446,744,073,709,551,615", "1.5 GiB", "a*b*ab"},
      {"namespace a::b\nimport c\n\nstructure A | B : c::C # note\n  optional U8[] x | y\n"
       "  static U32* z\nconstants K\n  optional ONE | UNO\n"},
      {"\xFF\x14\x28\x21\xFF\xC5\x05\x05\0"s},
      {std::string(method.begin(), method.end())}};
  Seeds seeds;
  for (size_t parser = 0; parser < byParser.size(); ++parser)
    for (const std::string& seed : byParser[parser])
      seeds.push_back(static_cast<char>(parser) + seed);
  return seeds;
}

/// It has notes, collections and properties.
std::string exportedShop() {
  const TestFolder folder;
  const GoldenDump shop = shopDump(ShopFate::deadlocked);
  runCommand(*shop.open(), "export --hprof " + folder.path() + "/shop");
  std::ifstream in(folder.path() + "/shop", std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

void writeSeeds(const std::filesystem::path& folder, const Seeds& seeds) {
  std::filesystem::create_directories(folder);
  for (size_t i = 0; i < seeds.size(); ++i)
    std::ofstream(folder / ("seed-" + std::to_string(i)), std::ios::binary) << seeds[i];
}

}  // namespace
}  // namespace jddr::test

int main(int count, char** arguments) {
  using namespace jddr::test;
  if (count != 2) return 2;
  const std::filesystem::path corpus = arguments[1];
  Seeds dumps = elfCoreSeeds();
  std::ranges::copy(minidumpSeeds(), std::back_inserter(dumps));
  for (const std::string_view log : {kWindowsErrorLog, kMacErrorLog, kDeadlockedJavacore})
    dumps.emplace_back(log);
  writeSeeds(corpus / "dump", dumps);
  writeSeeds(corpus / "heap_dump", {HprofShop(4).file(), HprofShop(8, true).file(), exportedShop(),
                                    PhdShop::file(6, 8), PhdShop::file(5, 4, true)});
  writeSeeds(corpus / "formats", formatSeeds());
  writeSeeds(corpus / "ddr_blob", ddrBlobSeeds());
  writeSeeds(corpus / "vm_structs", vmStructsSeeds());
  writeSeeds(corpus / "command_line", commandLineSeeds());
  return 0;
}
