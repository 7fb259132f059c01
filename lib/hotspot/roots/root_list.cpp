#include "hotspot/roots/root_list.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"

namespace jddr::hotspot::execution {

void RootList::add(Root root) {
  if (root.object == 0) return;
  const auto object = runtime_.probe(root.object);
  if (object) root.object = object->address;
  (object ? roots_ : dangling_).push_back(root);
}

Address RootList::objectIn(Address slot, const Thread* thread) {
  if (thread != std::exchange(coloredThread_, thread))
    color_ = thread == nullptr ? 0 : runtime_.colorsOf(thread->address).ofHead();
  return runtime_.objectIn(slot, color_);
}

void RootList::addSlot(RootKind kind, Address slot, const Thread* thread) {
  if (slot != 0) add({kind, objectIn(slot, thread), slot, thread});
}

void RootList::addSlotIfObject(RootKind kind, Address slot, const Thread* thread) {
  if (const auto object = runtime_.probe(objectIn(slot, thread)))
    roots_.push_back({kind, object->address, slot, thread});
}

std::vector<Root> RootList::take() {
  if (!dangling_.empty()) {
    diagnostics_.add(
        dangling_[0].slot,
        fmt::format("{} left out: the first refers to {:#x}, where no object can be read",
                    countOf(dangling_.size(), "root is", "roots are"), dangling_[0].object));
  }
  return std::move(roots_);
}

}  // namespace jddr::hotspot::execution
