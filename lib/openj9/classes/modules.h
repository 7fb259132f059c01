#pragma once

#include "jvm/jvm.h"
#include "structures/openj9/core.h"

namespace jddr::openj9 {

struct JavaModule {
  Address address = 0;  ///< The J9Module.
  std::string name;
  std::string version;
  Address loader = 0;
  Address object = 0;  ///< Its java.lang.Module.
};

/// Empty for null and for an unnamed module.
std::string moduleNameOf(const Jvm& jvm, J9ModulePointer module);

/// The named modules of every loader, by name. Java 8 has none.
std::vector<JavaModule> readJavaModules(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::openj9
