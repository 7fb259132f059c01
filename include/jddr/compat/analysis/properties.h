#pragma once

#include "jdk/library.h"

namespace jddr {

inline std::map<std::string, std::string> readSystemProperties(const Jvm& jvm,
                                                               Diagnostics& diagnostics) {
  const auto properties = systemPropertiesOf(jvm, diagnostics);
  return {properties.begin(), properties.end()};
}

}  // namespace jddr
