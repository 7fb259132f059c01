// Writes each fuzzer's first inputs into the folder that it is given.

#include <filesystem>
#include <fstream>

#include "commands/command.h"
#include "fuzz/vm_structs_input.h"
#include "support/elf_writer.h"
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

Seeds minidumpSeeds() {
  Seeds seeds;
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
              "hexdump (*0+8)*2-1"};
  for (const CommandGroup& group : commandTable())
    for (const Command& command : group.commands) seeds.emplace_back(command.example);
  return seeds;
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
  writeSeeds(corpus / "elf_core", elfCoreSeeds());
  writeSeeds(corpus / "minidump", minidumpSeeds());
  writeSeeds(corpus / "ddr_blob", ddrBlobSeeds());
  writeSeeds(corpus / "vm_structs", vmStructsSeeds());
  writeSeeds(corpus / "command_line", commandLineSeeds());
  return 0;
}
