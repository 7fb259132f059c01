// HotSpot's vmStructs tables.

#include <map>

#include "fuzz/structure_tour.h"
#include "fuzz/vm_structs_input.h"
#include "hotspot/vm_structs.h"

namespace jddr::test {
namespace {

std::optional<Address> findInputVariable(std::string_view name) {
  static const auto addresses = [] {
    std::map<std::string, Address, std::less<>> all;
    for (const VmStructsTable& table : kVmStructsTables)
      for (const std::string& each : table.variables())
        all.emplace(each, kVmStructsInputBase + 8 * all.size());
    return all;
  }();
  const auto found = addresses.find(name);
  return found == addresses.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace
}  // namespace jddr::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jddr;
  Dump dump;
  dump.segments.push_back(
      {{test::kVmStructsInputBase, test::kVmStructsInputBase + size + 1}, {data, size}});
  const AddressSpace memory(dump);
  Diagnostics().attempt("tables", [&] {
    test::tourStructures(hotspot::readVmStructs(memory, test::findInputVariable));
  });
  return 0;
}
