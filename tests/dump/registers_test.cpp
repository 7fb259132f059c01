#include "dump/registers.h"

#include <map>

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {

TEST_CASE("registers that are given by name get their roles, and need a pc", "[dump]") {
  std::map<std::string_view, uint64_t> values{{"rip", 0}, {"rsp", 2}, {"xmm0", 3}};
  const auto valueOf = [&](std::string_view name) {
    return values.contains(name) ? std::optional(values[name]) : std::nullopt;
  };

  const Registers registers = readNamedRegisters(test::kLittle64, valueOf).value_or(Registers{});
  CHECK(registers.sp == 2);
  CHECK(registers.all.size() == 2);

  values.erase("rip");
  CHECK_FALSE(readNamedRegisters(test::kLittle64, valueOf));
}

TEST_CASE("a register set that is cut short gives no registers", "[dump]") {
  const std::vector<uint8_t> bytes(100);
  CHECK_FALSE(readElfRegisters(test::kLittle64, bytes));
  CHECK_FALSE(readMinidumpRegisters(test::kLittle64, bytes));
}

}  // namespace jddr
