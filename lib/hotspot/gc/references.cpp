#include "hotspot/gc/references.h"

#include "hotspot/gc/collector.h"

namespace jddr::hotspot {

References::References(const Context& context)
    : encoding_(context.objectReferences), forwarding_(context) {
  if (collectorOf(context) == Collector::zgc) colored_.emplace(context);
}

}  // namespace jddr::hotspot
