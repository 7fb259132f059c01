#pragma once

#include "commands/parsing.h"

namespace jddr {

/// By its name in any letter case, or null.
const Structure* structureCalled(const Context& context, std::string_view name);
/// The structure that OpenJ9's collector says is at `address`: `declared` or one derived from it.
const Structure& runtimeStructure(const Context& context, const Structure& declared,
                                  Address address);

Words structureNames(const Jvm& jvm);

/// Whether a pointer to that type points into the Java heap.
bool isObjectType(std::string_view type);

}  // namespace jddr
