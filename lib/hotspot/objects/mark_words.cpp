#include "hotspot/objects/mark_words.h"

#include <fmt/format.h>

#include "hotspot/flags.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

bool locksOnTheStack(const Context& context) {
  if (const auto mode = flagValue(context, "LockingMode"))
    return mode != VmConstants::LM_LIGHTWEIGHT(context);
  // The flag came in 21. It is deprecated, and a VM that has lost it never locks on the stack.
  return !MarkWordPointer::klass_shift(context);
}

}  // namespace

MarkWords::MarkWords(const Context& context)
    : context_(context),
      lockMask_(MarkWordPointer::lock_mask_in_place(context)),
      unlockedTag_(MarkWordPointer::unlocked_value(context)),
      thinTag_(MarkWordPointer::locked_value(context)),
      monitorTag_(MarkWordPointer::monitor_value(context)),
      biasMask_(MarkWordPointer::biased_lock_mask_in_place(context).value_or(0)),
      biasTag_(MarkWordPointer::biased_lock_pattern(context).value_or(0)),
      thinLocksDisplace_(locksOnTheStack(context)),
      monitorsDisplace_(!flagIsOn(context, "UseObjectMonitorTable")) {
  if (!flagIsOn(context, "UseCompactObjectHeaders")) {
    const U64 hashBits = MarkWordPointer::hash_mask(context);
    const Scalar inPlace = hashBits << MarkWordPointer::hash_shift(context);
    unusedBits_ = ~lowBits(UINT64_MAX, 64 - inPlace.leadingZeros());
  }
}

std::optional<Address> MarkWords::displacedTo(uint64_t mark) const {
  const uint64_t tag = mark & lockMask_;
  if (tag == thinTag_ && thinLocksDisplace_) return mark;
  if (tag == monitorTag_ && monitorsDisplace_)
    return (mark & ~lockMask_) + ObjectMonitorPointer::_headerOffset(context_);
  return std::nullopt;
}

ObjectHeader MarkWords::decode(uint64_t mark) const {
  ObjectHeader header{.word = mark};
  const uint64_t tag = mark & lockMask_;
  if (tag != unlockedTag_ && tag != thinTag_ && tag != monitorTag_) {
    header.lock = "unknown";
    header.flags.emplace_back("marked");
    return header;
  }
  if (mark == 0) {
    header.lock = "inflating";
    return header;
  }
  header.lock = tag == unlockedTag_ ? "unlocked" : tag == thinTag_ ? "thin" : "inflated";
  const auto displaced = displacedTo(mark);
  const U64 plain = displaced ? context_.memory().readWord(*displaced) : mark;
  header.age =
      ((plain >> MarkWordPointer::age_shift(context_)) & MarkWordPointer::age_mask(context_))
          .as<unsigned>();
  if (isBiased(mark)) {
    // The thread's address takes the place of the hash.
    if (mark >= MarkWordPointer::biased_lock_alignment(context_).value_or(0)) {
      header.lock = "biased";
    } else {
      header.flags.emplace_back("biasable");
    }
    return header;
  }
  const Scalar hash =
      (plain >> MarkWordPointer::hash_shift(context_)) & MarkWordPointer::hash_mask(context_);
  if (hash != 0) header.identityHash = hash.as<int32_t>();
  return header;
}

bool MarkWords::hasUnusedBits(uint64_t mark) const {
  return !isBiased(mark) && (mark & unusedBits_) != 0;
}

std::optional<std::string> MarkWords::fault(uint64_t mark) const {
  const uint64_t tag = mark & lockMask_;
  if (tag != unlockedTag_ && tag != thinTag_ && tag != monitorTag_)
    return fmt::format("the mark word {:#x} has the collector's tag outside a collection", mark);
  const auto displaced = displacedTo(mark);
  if (!displaced) {
    if (!hasUnusedBits(mark)) return std::nullopt;
    return fmt::format("the mark word {:#x} has bits set above its hash", mark);
  }
  if (mark == 0) return "the mark word is 0; expected a lock state";
  const auto plain = context_.memory().tryReadWord(*displaced);
  if (!plain) {
    const std::vector<Gap> gaps = context_.memory().gapsIn({*displaced, *displaced + 1});
    if (!gaps.empty() && gaps[0].absence != Absence::unmapped) return std::nullopt;
  } else if ((*plain & lockMask_) == unlockedTag_ && !hasUnusedBits(*plain)) {
    return std::nullopt;
  }
  return fmt::format("the mark word {:#x} says that the object is locked, but points to no lock",
                     mark);
}

}  // namespace jddr::hotspot
