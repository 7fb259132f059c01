#include "hotspot/gc/checker.h"

#include <fmt/format.h>

#include "base/text.h"
#include "hotspot/gc/collector.h"
#include "structures/hotspot/classes.h"

namespace jddr::hotspot {

HotSpotChecker::HotSpotChecker(const Jvm& jvm, std::span<const Space> spaces,
                               std::span<const Address> activeTops,
                               const std::optional<ReachedObjects>& reached)
    : context_(jvm.context()),
      classes_(jvm.classes()),
      objects_(objectsOf(jvm)),
      spaces_(spaces),
      activeTops_(activeTops),
      reached_(reached),
      isCollecting_(isInCollectionPause(context_) ||
                    std::ranges::any_of(spaces, &Space::evacuating)) {}

void HotSpotChecker::checkObjects(std::span<const HeapObject> objects,
                                  std::vector<Problem>& problems) const {
  // A collection keeps its own lists and pointers in mark words.
  if (isCollecting_) return;
  const ObjectFormat& format = objects_.shapes().format();
  AddressRange mapped;
  Bytes bytes;
  for (const HeapObject& object : objects) {
    if (!mapped.contains({object.address, object.address + format.wordSize})) {
      bytes = context_.memory().bytesFrom(object.address);
      mapped = {object.address, object.address + bytes.size()};
    }
    if (bytes.size() < format.wordSize) continue;
    const uint64_t mark = format.markOf(&bytes[object.address - mapped.start]);
    if (auto fault = objects_.markWords().fault(mark); fault && !mayDangle(object))
      problems.push_back({object.address, "header", std::move(*fault)});
  }
}

void HotSpotChecker::checkTables(const IsObject& isObject, std::vector<Problem>& problems) const {
  if (objects_.references().forwarding().phase() == Forwarding::Phase::compacting) return;
  const uint64_t offset = JavaLangClassPointer::_klass_offset(context_).as<uint32_t>();
  for (const Class& klass : classes_.all()) {
    if (klass.mirror == 0 || klass.state != ClassState::loaded) continue;
    const auto back = context_.memory().tryReadWord(klass.mirror + offset);
    if (!back || (isObject(klass.mirror) && *back == klass.address)) continue;
    problems.push_back({klass.mirror, "class",
                        fmt::format("expected the java.lang.Class object of {} ({}) here",
                                    klass.name, hex(klass.address))});
  }
}

bool HotSpotChecker::mayDangle(const HeapObject& object) const {
  if (objects_.references().forwarding().phase() == Forwarding::Phase::compacting) return true;
  if (std::ranges::binary_search(activeTops_, object.address + object.bytes)) return true;
  if (reached_) return !reached_->contains(object.address);
  const Space* space = findByAddress(spaces_, object.address);
  return space != nullptr && space->sweeping;
}

}  // namespace jddr::hotspot
