#pragma once

#include <vector>

#include "hotspot/objects/object_format.h"

namespace jddr::hotspot {

struct Space;

/// The forwarding pointers that a collection in progress has left in mark words.
class Forwarding {
 public:
  enum class Phase {
    none,
    copying,     ///< A forwarded object has a complete copy.
    compacting,  ///< Objects are tagged or forwarded first, and slid to their new places later.
  };

  explicit Forwarding(const Context& context);

  Phase phase() const { return phase_; }
  /// The object's copy, or else the object. Never throws.
  Address follow(Address object) const { return mayBeForwarded(object) ? copyOf(object) : object; }
  /// The same for all of a space.
  bool mayBeForwarded(Address object) const {
    if (phase_ != Phase::copying) return false;
    const uint64_t granule = (object - heap_.start) >> kGranuleBits;
    return granule >= isSettled_.size() || isSettled_[granule] == 0;
  }

 private:
  static constexpr unsigned kGranuleBits = 18;  ///< Shenandoah's smallest region.

  Address copyOf(Address object) const;
  Phase findPhase(const Context& context);
  void noteSettled(std::span<const Space> spaces);
  Phase samplePhase(const Context& context, const Space& space) const;

  const AddressSpace& memory_;
  ObjectFormat format_;
  AddressRange heap_;
  Phase phase_ = Phase::none;
  /// While the program runs, only a collection set is copied. Empty in a pause.
  std::vector<uint8_t> isSettled_;
};

}  // namespace jddr::hotspot
