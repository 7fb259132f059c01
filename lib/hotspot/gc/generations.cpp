#include "structures/hotspot/generations.h"

#include "hotspot/flags.h"
#include "hotspot/gc/spaces.h"

namespace jddr::hotspot {
namespace {

/// Reads each space on its own, so that damage to one leaves the others.
class GenerationReader {
 public:
  explicit GenerationReader(Diagnostics& damage) : damage_(damage) {}

  template <class Read>
  void add(std::string_view kind, const Read& read) {
    damage_.attempt("the " + std::string(kind) + " space", [&] {
      const auto space = read();
      if (space._bottom().isNull()) throw CorruptData(space.address(), "it has no memory");
      spaces.push_back(makeSpace(kind, space.address(),
                                 {space._bottom().address(), space._end().address()},
                                 space._top().address()));
    });
  }

  template <class Young>
  void addYoung(const Young& young) {
    add("eden", [&] { return young._eden_space(); });
    add("survivor", [&] { return young._from_space(); });
    add("survivor", [&] { return young._to_space(); });
  }

  std::vector<Space> spaces;

 private:
  Diagnostics& damage_;
};

VoidPointer generationAt(const Context& context, int level) {
  const auto heap = GenCollectedHeapPointer::cast(CollectedHeapPointer::instance(context));
  if (const auto generations = heap._gens()) return generations->at(level);
  return level == 0 ? heap._young_gen() : heap._old_gen();
}

/// The mark bitmap is cleared at the end of each cycle.
bool isInCmsCycle(const CompactibleFreeListSpacePointer& space) {
  const VirtualSpacePointer bitmap = space._collector()._markBitMap()._virtual_space();
  const Bytes bits = space.memory().bytesFrom(bitmap._low().address());
  const uint64_t size = (bitmap._high().asUDATA() - bitmap._low().asUDATA()).value();
  return std::ranges::any_of(bits.first(std::min<uint64_t>(bits.size(), size)),
                             [](uint8_t byte) { return byte != 0; });
}

}  // namespace

std::vector<Space> readSerialSpaces(const Context& context, Diagnostics& damage) {
  GenerationReader reader(damage);
  reader.addYoung(DefNewGenerationPointer::cast(generationAt(context, 0)));
  reader.add("old",
             [&] { return TenuredGenerationPointer::cast(generationAt(context, 1))._the_space(); });
  return std::move(reader.spaces);
}

std::vector<Space> readCmsSpaces(const Context& context, Diagnostics& damage) {
  GenerationReader reader(damage);
  reader.addYoung(DefNewGenerationPointer::cast(generationAt(context, 0)));
  damage.attempt("the old space", [&] {
    const auto old =
        ConcurrentMarkSweepGenerationPointer::cast(generationAt(context, 1))._cmsSpace();
    const AddressRange range{old._bottom().address(), old._end().address()};
    Space space = makeSpace("old", old.address(), range, range.end);
    space.layout = Space::Layout::freeChunks;
    space.sweeping = isInCmsCycle(old);
    reader.spaces.push_back(space);
  });
  return std::move(reader.spaces);
}

std::vector<Space> readParallelSpaces(const Context& context, Diagnostics& damage) {
  GenerationReader reader(damage);
  reader.addYoung(ParallelScavengeHeapPointer::_young_gen(context));
  reader.add("old", [&] { return ParallelScavengeHeapPointer::_old_gen(context)._object_space(); });
  // Then each node allocates from its own part of eden, and those parts are not exported.
  if (flagIsOn(context, "UseNUMA")) {
    for (Space& space : reader.spaces)
      if (space.kind == "eden") space.layout = Space::Layout::unparsable;
  }
  return std::move(reader.spaces);
}

std::vector<Space> readEpsilonSpaces(const Context& context, Diagnostics& damage) {
  GenerationReader reader(damage);
  reader.add("heap", [&] {
    return EpsilonHeapPointer::cast(CollectedHeapPointer::instance(context))._space();
  });
  return std::move(reader.spaces);
}

}  // namespace jddr::hotspot
