#include "openj9/gc/forwarding.h"

#include "openj9/classes/ram_class.h"
#include "openj9/gc/collector.h"

// The tags are those of OMR's gc/structs/ForwardedHeader.hpp.

namespace jddr::openj9::gc {

Forwarding::Forwarding(const Jvm& jvm, const ObjectFormat& format, Diagnostics& damage)
    : memory_(jvm.memory()),
      format_(format),
      tags_(format.forwardedBit | format.holeBit),
      active_((hasNursery(jvm) || policyOf(jvm) == Policy::balanced) && isCollecting(jvm)) {
  if (!active_) return;
  copyBuffers_ = readCopyBuffers(jvm, damage);
  std::ranges::sort(copyBuffers_, {}, &OpenBuffer::unused);
  for (const OpenBuffer& buffer : copyBuffers_)
    damage.attempt("cannot read a copying thread's stack", [&] { findSavedHeader(jvm, buffer); });
}

// A thread overwrites an object's class with the forwarding pointer before it makes the copy. In
// between, only its MM_ForwardedHeader has the class: the object's address and its first word, side
// by side on the C stack. A pair counts only if that object is forwarded into this thread's buffer
// and the word names a J9Class, which no stale pair can both do.
void Forwarding::findSavedHeader(const Jvm& jvm, const OpenBuffer& buffer) {
  constexpr uint64_t kSearchedStackBytes = 128 << 10;
  // A pthread_t is the address of the top of its stack.
  const auto handle = J9VMThreadPointer(jvm.context(), buffer.thread).osThread().handle();
  if (!handle || handle->value() < kSearchedStackBytes) return;
  const Address top = alignDown(handle->value(), format_.wordBytes);
  for (Address pair = top - kSearchedStackBytes; pair < top; pair += format_.wordBytes) {
    if (!memory_.has(pair, 2 * uint64_t{format_.wordBytes})) continue;
    SavedHeader saved{memory_.readWord(pair)};
    const Bytes current = memory_.bytesFrom(saved.object);
    if (current.size() < format_.minimumBytes || !isForwarded(format_.classSlot(current.data())) ||
        !buffer.unused.contains(format_.link(current.data())))
      continue;
    std::copy_n(current.begin(), std::min(current.size(), saved.bytes.size()), saved.bytes.begin());
    std::ranges::copy(memory_.bytes(pair + format_.wordBytes, format_.wordBytes),
                      saved.bytes.begin());
    const uint64_t classSlot = format_.classSlot(saved.bytes.data());
    if ((classSlot & tags_) == 0 && isRamClass({jvm.context(), classSlot & ~format_.flagMask}))
      savedHeaders_.push_back(saved);
  }
  if (!savedHeaders_.empty())
    jvm.context().noteRecognised("the header of an object that the collector was copying");
}

Address Forwarding::follow(Address address) const {
  if (!active_) return address;
  const Bytes header = memory_.bytesFrom(address);
  if (header.size() < format_.wordBytes || !isForwarded(format_.classSlot(header.data())))
    return address;
  const Address copy = format_.link(header.data());
  return isUnfinished(copy) ? address : copy;
}

bool Forwarding::isUnfinished(Address copy) const {
  const auto after = std::ranges::partition_point(
      copyBuffers_, [&](const OpenBuffer& buffer) { return buffer.unused.start <= copy; });
  return after != copyBuffers_.begin() && std::prev(after)->unused.contains(copy);
}

Bytes Forwarding::headerBeforeCopy(Address original) const {
  const auto found = std::ranges::find(savedHeaders_, original, &SavedHeader::object);
  return found == savedHeaders_.end() ? Bytes() : found->bytes;
}

}  // namespace jddr::openj9::gc
