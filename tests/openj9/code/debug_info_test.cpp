#include "openj9/code/method.h"
#include "openj9/code/rom_method.h"
#include "support/catch.h"
#include "support/openj9/j9_program.h"

namespace jddr::test {

TEST_CASE("each form of a line table entry is read in either byte order", "[openj9][code]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method planted =
      program.addMethod({.name = "Demo.run()V",
                         .lines = {{0b0'00000'11},
                                   {0b10'00010'0, 200},
                                   {0b10'00001'1, 0xF6},
                                   {0b110'00001, u16(0b01 << 14 | 8000)},
                                   {0b110'00000, u16(0b01 << 14 | (-300 & 0x3FFF))},
                                   {0b1110000'0, u16(1000), u16(50000)},
                                   {0b1110000'1, u16(2), u16(-57000)}},
                         .withAnnotations = GENERATE(false, true)});
  const auto session = program.open();

  const openj9::code::Method method({session->jvm().context(), planted.ram});

  CHECK(readLineTable(method.rom()) ==
        std::vector<openj9::code::LineEntry>{
            {0, 3}, {2, 203}, {3, 193}, {8, 8193}, {9, 7893}, {1009, 57893}, {1011, 893}});
  CHECK(method.lineAt(7) == 193);
  CHECK(method.lineAt(8) == 8193);
}

TEST_CASE("each form of a variable table entry is read in either byte order", "[openj9][code]") {
  J9Program program(GENERATE(from_range(kAllJ9Machines)));
  const J9Method planted =
      program.addMethod({.name = "Demo.run()V",
                         .temporaries = 9,
                         .variables = {{{0b0'0'010100}, "a"},
                                       {{0b10'1'00100, 0xFC}, "b"},
                                       {{0b110'1'0001, u16(0b00010 << 11 | 1000)}, "c"},
                                       {{0b1110'10'00, u16(0xFFFF), u16(-30)}, "d", true},
                                       {{0xF0, u32(4), u32(2), u32(-1000)}, "e"}}});
  const auto session = program.open();
  const openj9::code::Method method({session->jvm().context(), planted.ram});

  std::vector<std::tuple<std::string_view, uint32_t, uint32_t, uint32_t>> read;
  for (const auto& each : readLocalVariables(method.rom()))
    read.emplace_back(each.name, each.slot, each.start, each.length);

  // The 0x10000 that d adds to the length only says that it has a generic signature.
  CHECK(read == decltype(read){{"a", 0, 0, 20},
                               {"b", 1, 4, 16},
                               {"c", 2, 38, 1016},
                               {"d", 4, 8, 1015},
                               {"e", 8, 10, 15}});
  CHECK(method.localNamesAt(9) == std::vector<std::string>{"a", "b", "", "", "d", "", "", "", ""});
}

TEST_CASE("a line table entry of no known form is damage", "[openj9][code]") {
  J9Program program;
  const J9Method planted = program.addMethod({.name = "Demo.run()V", .lines = {{0xF0}}});
  const auto session = program.open();

  const openj9::code::Method method({session->jvm().context(), planted.ram});

  CHECK_THROWS_WITH(method.lineAt(0), containing("no known form"));
}

}  // namespace jddr::test
