#pragma once

#include <optional>

#include "hotspot/gc/collector.h"
#include "hotspot/gc/forwarding.h"
#include "hotspot/gc/zgc/colored_pointers.h"

namespace jddr::hotspot {

/// Turns what a slot holds into the address at which the object is now. It needs no class, and
/// throws only when it is built.
class References {
 public:
  explicit References(const Context& context)
      : encoding_(context.objectReferences), forwarding_(context) {
    if (collectorOf(context) == Collector::zgc) colored_.emplace(context);
  }

  const Forwarding& forwarding() const { return forwarding_; }
  /// Whether decoding a slot takes more than SlotEncoding::decode().
  bool needLookUp() const { return colored_ || forwarding_.phase() == Forwarding::Phase::copying; }

  [[gnu::always_inline]] Address decodeSlot(uint64_t slot) const {
    return colored_ ? colored_->decode(slot) : forwarding_.follow(encoding_.decode(slot));
  }
  Address decodeHandle(uint64_t word) const {
    return colored_ ? colored_->decode(word) : forwarding_.follow(word);
  }
  /// Null unless threads need StackColors.
  const ColoredPointers* generational() const {
    return colored_ && colored_->isGenerational() ? &*colored_ : nullptr;
  }

 private:
  SlotEncoding encoding_;
  Forwarding forwarding_;
  std::optional<ColoredPointers> colored_;
};

}  // namespace jddr::hotspot
