#pragma once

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
  Address follow(Address object) const {
    return phase_ == Phase::copying ? copyOf(object) : object;
  }

 private:
  Address copyOf(Address object) const;
  Phase findPhase(const Context& context) const;
  Phase samplePhase(const Context& context, const Space& space) const;

  const AddressSpace& memory_;
  ObjectFormat format_;
  AddressRange heap_;
  Phase phase_ = Phase::none;
};

}  // namespace jddr::hotspot
