#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "structures/hotspot/classes.h"

namespace jddr::hotspot {

/// Every ClassLoaderData, newest first.
std::vector<ClassLoaderDataPointer> listLoaderData(const Context& context, Diagnostics& damage);

/// Every Klass of those loaders, once.
std::vector<KlassPointer> listKlasses(const Context& context,
                                      const std::vector<ClassLoaderDataPointer>& loaders,
                                      Diagnostics& damage);

/// The classes in the CDS archive that are not among `loaded`. The archive's heap objects are in
/// the heap whether or not their classes were ever loaded.
std::vector<KlassPointer> listArchivedKlasses(const Context& context,
                                              const std::vector<KlassPointer>& loaded);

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
