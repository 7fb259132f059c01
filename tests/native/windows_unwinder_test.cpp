#include "native/module_debugger.h"
#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using namespace std::string_view_literals;

constexpr Address kDll = 0x1'8000'0000;

/// A DLL that exports one function, at 0x400: `push rbx; push rbp; sub rsp, 0x20; lea rbp,
/// [rsp+0x10]`. Its cold part is at 0x500, and a leaf function at 0x600.
struct WindowsProcess {
  WindowsProcess() {
    image.map({kDll, kDll + 0x1000});
    image.map({0x7000, 0x8000});
    writeOffsets(0x3C, {0x40});
    writeOffsets(0x40 + 24 + 112, {0x200, 40, 0, 0, 0, 0, 0x280, 24});
    writeOffsets(0x200 + 24, {1, 0x240, 0x244, 0x248});
    writeOffsets(0x240, {0x400, 0x250, 0});
    image.writeBytes(kDll + 0x250, "Java_Main_run");
    writeOffsets(0x280, {0x400, 0x480, 0x300, 0x500, 0x520, 0x320});
    image.writeBytes(kDll + 0x300, "\x01\x0b\x04\x15\x0b\x03\x06\x32\x02\x50\x01\x30"sv);
    image.writeBytes(kDll + 0x320, "\x21\x00\x00\x00"sv);
    writeOffsets(0x324, {0x400, 0x480, 0x300});
    image.writeWord(0x7120, 0x7F00);        // The caller's rbp.
    image.writeWord(0x7128, 0xB0B);         // Its rbx.
    image.writeWord(0x7130, kDll + 0x777);  // The return address.
  }

  void writeOffsets(uint64_t offset, std::initializer_list<uint32_t> values) {
    for (const uint32_t value : values) image.write(kDll + (offset += 4) - 4, value, 4);
  }

  Dump toDump() const {
    Dump dump = image.toDump();
    dump.format = DumpFormat::minidump;
    dump.operatingSystem = "windows";
    dump.modules.push_back({{kDll, kDll + 0x1000}, "C:\\main.dll"});
    return dump;
  }

  test::MemoryImage image{test::kLittle64};
};

TEST_CASE("a Windows frame is unwound from anywhere before its epilogue", "[native]") {
  const Dump dump = WindowsProcess().toDump();
  const AddressSpace memory(dump);
  const Registers frame =
      GENERATE(Registers{.pc = kDll + 0x440, .sp = 0x7040, .fp = 0x7110},  // After an alloca.
               Registers{.pc = kDll + 0x510, .sp = 0x7100, .fp = 0x7110},  // In the cold part.
               Registers{.pc = kDll + 0x402, .sp = 0x7120, .fp = 0x7F00},  // In the prologue.
               Registers{.pc = kDll + 0x600, .sp = 0x7130, .fp = 0x7F00, .all = {{"rbx", 0xB0B}}});

  const auto caller = windowsCallerOf(memory, frame, false);

  REQUIRE(caller);
  CHECK(caller->pc == kDll + 0x777);
  CHECK(caller->sp == 0x7138);
  CHECK(caller->fp == 0x7F00);
  CHECK(caller->named("rbx") == 0xB0B);
}

TEST_CASE("a Windows function is named only if that very function is exported", "[native]") {
  const Dump dump = WindowsProcess().toDump();
  const AddressSpace memory(dump);

  CHECK(windowsSymbolAt(memory, kDll + 0x440).value().name == "Java_Main_run");
  CHECK(windowsSymbolAt(memory, kDll + 0x510).value().name == "Java_Main_run");
  CHECK_FALSE(windowsSymbolAt(memory, kDll + 0x600));
}

TEST_CASE("Windows unwind data that continues itself gives no caller", "[native]") {
  WindowsProcess process;
  process.writeOffsets(0x324, {0x500, 0x520, 0x320});
  const Dump dump = process.toDump();

  CHECK_FALSE(windowsCallerOf(AddressSpace(dump), {.pc = kDll + 0x510, .sp = 0x7100}, false));
}

}  // namespace
}  // namespace jddr
