#pragma once

#include <optional>
#include <string>

#include "jvm/object_model.h"

namespace jddr::hotspot {

/// Decodes an object's first word (oops/markWord.hpp).
class MarkWords {
 public:
  explicit MarkWords(const Context& context);

  /// Throws CorruptData if the word was displaced into a lock that cannot be read.
  ObjectHeader decode(uint64_t mark) const;
  /// Why no object can have this mark word outside a collection; nothing if one can.
  std::optional<std::string> fault(uint64_t mark) const;

 private:
  bool isBiased(uint64_t mark) const { return biasMask_ != 0 && (mark & biasMask_) == biasTag_; }
  /// Where a lock keeps the word that it has replaced; nothing if the word is in place.
  std::optional<Address> displacedTo(uint64_t mark) const;
  bool hasUnusedBits(uint64_t mark) const;

  const Context& context_;
  uint64_t lockMask_;
  uint64_t unlockedTag_;
  uint64_t thinTag_;
  uint64_t monitorTag_;
  uint64_t biasMask_;
  uint64_t biasTag_;
  uint64_t unusedBits_ = 0;
  bool thinLocksDisplace_;
  bool monitorsDisplace_;
};

}  // namespace jddr::hotspot
