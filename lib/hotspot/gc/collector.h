#pragma once

#include <string_view>

#include "types/context.h"

namespace jddr::hotspot {

enum class Collector { unknown, serial, parallel, cms, g1, shenandoah, epsilon, zgc };

Collector collectorOf(const Context& context);
/// As VmInfo::collector.
std::string_view nameOf(Collector collector);

/// Whether ZGC, if it is in use, is the generational one of 21 and later.
bool isGenerationalZ(const Context& context);
/// Whether the collector had stopped the program.
bool isInCollectionPause(const Context& context);
/// All that the heap may grow to.
AddressRange reservedHeap(const Context& context);

}  // namespace jddr::hotspot
