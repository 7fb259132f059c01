#pragma once

#include <string_view>
#include <vector>

#include "structures/hotspot/classes.h"

namespace jddr::hotspot {

struct DeclaredField {
  std::string_view name;
  std::string_view descriptor;
  uint32_t offset = 0;  ///< In the instance or, if it is static, in the class's mirror.
  bool isStatic = false;
  bool injected = false;  ///< By the VM.
};

/// The class's own fields, in the order of its class file. Throws CorruptData.
std::vector<DeclaredField> readFieldTable(const InstanceKlassPointer& klass);

}  // namespace jddr::hotspot
