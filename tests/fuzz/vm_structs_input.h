#pragma once

#include <string>
#include <vector>

#include "base/address.h"

namespace jddr::test {

/// The vmStructs fuzzer's input is memory at this address.
constexpr Address kVmStructsInputBase = 0x1000;

struct VmStructsTable {
  std::string kind;
  std::vector<std::string> members;

  /// The input starts with these variables of each table, of 8 bytes each.
  std::vector<std::string> variables() const {
    std::vector<std::string> names{"gHotSpotVM" + kind + "s",
                                   "gHotSpotVM" + kind + "EntryArrayStride"};
    for (const std::string& member : members)
      names.push_back("gHotSpotVM" + kind + "Entry" + member + "Offset");
    return names;
  }
};

inline const std::vector<VmStructsTable> kVmStructsTables{
    {"Type", {"TypeName", "SuperclassName", "IsOopType", "IsIntegerType", "IsUnsigned", "Size"}},
    {"Struct", {"TypeName", "FieldName", "TypeString", "IsStatic", "Offset", "Address"}},
    {"IntConstant", {"Name", "Value"}},
    {"LongConstant", {"Name", "Value"}},
};

}  // namespace jddr::test
