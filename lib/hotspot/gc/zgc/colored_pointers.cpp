#include "hotspot/gc/zgc/colored_pointers.h"

#include "hotspot/gc/zgc/z_heap.h"

namespace jddr::hotspot {
namespace {

// A generational pointer is an address above 16 bits of colour. The top four say which
// relocations it has seen: the state's low bit flips with each young one, its high bit with each
// old one. Bits 4 and 5 are both set in a slot that cannot be in a remembered set.
constexpr unsigned kRemapStates = 4;
constexpr uint64_t kRememberedBits = 0x30;

}  // namespace

ColoredPointers::ColoredPointers(const Context& context) : ColoredPointers(ZHeapView(context)) {}

ColoredPointers::ColoredPointers(const ZHeapView& z)
    : offsetMask_(z.offsetMask),
      view_(z.view),
      colorsOverlapAddress_(z.heap.context().target().architecture == Architecture::x86_64),
      old_(z, ZForwardingTable::Generation::old) {
  if (!z.generational) {
    staleMask_ = z.globals._ZAddressWeakBadMask().at(0).value();
    return;
  }
  young_.emplace(z, ZForwardingTable::Generation::young);
  goodColor_ = z.globals._ZPointerLoadGoodMask().at(0).value();
  staleMask_ = z.globals._ZPointerLoadBadMask().at(0).value();
  const uint64_t remapBits = goodColor_ | staleMask_;
  const bool isSound = std::popcount(remapBits) == kRemapStates && remapBits <= UINT16_MAX;
  const auto state = isSound ? remapState(goodColor_) : std::nullopt;
  if (!state) throw CorruptData(z.globals.address(), "ZGC's good colour is none that it uses");
  goodState_ = *state;
  goodShift_ = shiftOf(*state);
}

inline Address ColoredPointers::relocate(const ZForwardingTable& table, Address address) const {
  if ((address & ~offsetMask_) != view_ || !table.covers(address & offsetMask_)) return address;
  const auto moved = table.find(address & offsetMask_);
  return moved ? view_ | *moved : address;
}

Address ColoredPointers::decodeStale(uint64_t word) const {
  return relocate(old_, inGoodView(word));
}

inline std::optional<unsigned> ColoredPointers::remapState(uint64_t word) const {
  const uint64_t remapBits = goodColor_ | staleMask_;
  // AArch64 keeps these bits inverted.
  const uint64_t bit = ((goodColor_ & (goodColor_ - 1)) == 0 ? word : ~word) & remapBits;
  if (bit == 0 || (bit & (bit - 1)) != 0) return std::nullopt;
  return std::countr_zero(bit) - std::countr_zero(remapBits);
}

inline unsigned ColoredPointers::shiftOf(unsigned state) const {
  // On x86 the address starts just above the one remap bit that is set; its low zeros are the rest.
  const auto first = static_cast<unsigned>(std::countr_zero(goodColor_ | staleMask_));
  return first + (colorsOverlapAddress_ ? state + 1 : kRemapStates);
}

uint64_t ColoredPointers::withColor(uint64_t word, uint16_t color) const {
  const auto state = (word & ~offsetMask_) == view_ ? remapState(color) : std::nullopt;
  return state ? word << shiftOf(*state) | color : word;
}

Address ColoredPointers::decodeGenerational(uint64_t word) const {
  if (word <= UINT16_MAX) return 0;  // Null has a colour too.
  if ((word & ~offsetMask_) == view_) {
    // A plain address whose colour is unknown, as in a stack chunk. It has likely missed them all.
    return relocate(young_->covers(word & offsetMask_) ? *young_ : old_, word);
  }
  const auto state = remapState(word);
  if (!state) return word;
  const Address address = word >> shiftOf(*state);
  const bool missedYoung = ((*state ^ goodState_) & 1) != 0;
  const bool missedOld = ((*state ^ goodState_) & 2) != 0;
  if (!missedOld) return missedYoung ? relocate(*young_, address) : address;
  // As ZBarrier::remap_generation decides for a pointer that has missed both.
  const bool isYoung = missedYoung && (word & kRememberedBits) != kRememberedBits &&
                       young_->covers(address & offsetMask_);
  return relocate(isYoung ? *young_ : old_, address);
}

}  // namespace jddr::hotspot
