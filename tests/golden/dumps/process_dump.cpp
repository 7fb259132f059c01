#include "golden/dumps/golden_dump.h"
#include "support/dump_files.h"
#include "support/elf_writer.h"
#include "support/memory_image.h"

namespace jddr::test {

GoldenDump processDump() {
  std::string data("Hello, world\xFF\xFE\x01\x02needle\0\0h\0i\0", 28);
  data.resize(0x100);
  data += std::string("\x10\x50\0\0\0\0\0\0needle", 14);
  data.resize(0x1000);
  ElfCoreWriter core(kLittle64);
  core.thread(7, 11).signalInfo(11, 1, 0x40).thread(8).process(7, "cat secret");
  core.segment(0x5000, data)
      .segment(0x10000, LibrarySpec{kLittle64}.write().substr(0, 0x1000), 0x2000,
               ElfCoreWriter::kRead | ElfCoreWriter::kExecute)
      .files({{{0x10000, 0x12000}, 0, "/gone/libdemo.so"},
              {{0x12000, 0x13000}, 0x2000, "/gone/libdemo.so"}});
  return {[dump = dumpOf(core.write())] {
    return std::make_unique<Session>(dump, [](const AddressSpace&) { return nullptr; });
  }};
}

}  // namespace jddr::test
