#pragma once

#include <array>
#include <optional>
#include <vector>

#include "hotspot/gc/tracing/reached_objects.h"
#include "hotspot/objects/object_model.h"

namespace jddr::hotspot {

/// One thread's share of marking the reached objects.
class alignas(64) Tracer {
 public:
  /// Slots that are still to be read.
  struct SlotRun {
    const uint8_t* first = nullptr;
    uint32_t count = 0;
    bool isStack = false;  ///< Then a word that leads to no object is no damage.
  };

  Tracer(const Jvm& jvm, const ReachedObjects& reached, uint64_t manyRuns);

  void addRoots(std::span<const Address> objects);
  /// Works on `pending` for a while. Returns the bytes of the objects that it has read.
  uint64_t runRound();
  /// The same for the deferred objects at those offsets of `area`, while all tracers sweep.
  uint64_t sweep(const ReachedObjects::Area& area, AddressRange offsets);
  /// An address is marked before it is read. This takes the mark off those that held no object.
  void unmarkNonObjects() const;

  std::vector<SlotRun> pending;
  /// With this many runs pending, or slots of long arrays read, distant objects are deferred.
  const uint64_t veryMany;
  bool defers = false;
  uint64_t arraySlots = 0;  ///< Since the last sweep.
  uint64_t deferredObjects = 0;
  uint64_t badTargets = 0;
  Address firstBadTarget = UINT64_MAX;

 private:
  /// An address that this tracer has marked, and must read.
  struct Candidate {
    const ReachedObjects::Area* area = nullptr;
    uint64_t offset = 0;
    bool isGuess = false;
  };
  /// Offsets and counts of the reference slots in a class's instances.
  using ClassSlots = std::vector<std::pair<uint32_t, uint32_t>>;

  void readSlots(SlotRun run);
  void reach(Address object, bool isGuess);
  void enqueue(const Candidate& candidate);
  void visitOldest();
  /// False if there is no object there.
  template <class Take>
  bool visit(const Candidate& candidate, const Take& take);
  /// Calls `take` for each SlotRun. False if some cannot be read.
  template <class Take>
  bool queueSlots(const Shape& shape, const Step& step, Bytes object, const Take& take);
  void noteNonObject(const Candidate& candidate);
  /// Null if the class is damaged.
  const ClassSlots* readSlotsOf(const Shape& shape);
  void noteBad(Address target);

  const AddressSpace& memory_;
  const Classes& classes_;
  const Shapes& shapes_;
  const References& references_;
  const ReachedObjects& reached_;
  unsigned slotBytes_;
  unsigned alignmentShift_;
  uint64_t staticCountOffset_;
  std::vector<std::optional<ClassSlots>> slotsByClass_;
  /// Candidates wait in this ring while their headers are fetched from memory.
  std::array<Candidate, 16> ring_;
  size_t entered_ = 0;
  size_t left_ = 0;
  uint64_t markedBytes_ = 0;
  Address lastVisited_ = 0;
  bool isSweeping_ = false;
  std::vector<Candidate> nonObjects_;
};

}  // namespace jddr::hotspot
