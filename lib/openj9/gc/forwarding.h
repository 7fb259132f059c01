#pragma once

#include <array>

#include "openj9/gc/collector.h"
#include "openj9/gc/object_format.h"

namespace jddr::openj9::gc {

/// Where objects are in a dump that was taken while the collector was copying them.
class Forwarding {
 public:
  Forwarding(const Jvm& jvm, const ObjectFormat& format, Diagnostics& damage);

  /// If not, a forwarded header is damage.
  bool active() const { return active_; }
  /// A concurrent scavenge that runs out of room marks an object as forwarded to itself.
  bool isSelfForwarded(uint64_t classSlot) const { return active_ && (classSlot & tags_) == tags_; }
  bool isForwarded(uint64_t classSlot) const {
    return active_ && (classSlot & tags_) == format_.forwardedBit;
  }

  /// The copy of the object at `address` if it has a finished one, else `address`. Never throws.
  Address follow(Address address) const;
  /// Whether a thread had claimed that place for a copy, but not yet finished it.
  bool isUnfinished(Address copy) const;
  /// The header that an object had before a thread began to copy it, if that thread's stack still
  /// has it and the copy is unfinished. Else empty.
  Bytes headerBeforeCopy(Address original) const;

 private:
  struct SavedHeader {
    Address object = 0;
    std::array<uint8_t, ObjectFormat::kMaxHeaderBytes> bytes{};
  };

  void findSavedHeader(const Jvm& jvm, const OpenBuffer& buffer);

  const AddressSpace& memory_;
  ObjectFormat format_;
  uint64_t tags_;
  bool active_;
  std::vector<OpenBuffer> copyBuffers_;
  std::vector<SavedHeader> savedHeaders_;
};

}  // namespace jddr::openj9::gc
