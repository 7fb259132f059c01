#pragma once

#include <vector>

#include "types/context.h"

namespace jddr::hotspot {

/// Under generational ZGC a thread holds plain addresses, and brings them up to date a few frames
/// at a time, as it returns to them. Its watermark says which relocations each part has seen, as a
/// pointer's colour does. A colour of 0 is unknown.
class StackColors {
 public:
  StackColors() = default;
  StackColors(const Context& context, Address javaThread);

  /// For what the thread holds outside its frames: JNI locals, its lock stack and its own fields.
  uint16_t ofHead() const { return parts_.empty() ? 0 : parts_.front().color; }
  uint16_t ofFrame(Address sp) const;

 private:
  struct Part {
    uint16_t color;
    Address lastSp;
  };

  std::vector<Part> parts_;  ///< Newest first.
};

}  // namespace jddr::hotspot
