#pragma once

#include "heapdump/hprof/outline.h"
#include "heapdump/object_file.h"

namespace jddr::hprof {

/// The instances that have one class and one length of record.
struct InstanceTally {
  Address classId = 0;
  uint64_t fieldBytes = 0;
  uint64_t count = 0;
  /// The least distance from one of them to the object that is written next, and from which. Where
  /// ids are addresses, no instance is larger.
  uint64_t leastGap = UINT64_MAX;
  Address tightest = 0;
};

struct ArrayTally {
  static constexpr unsigned kResidues = 32;

  Address classId = 0;  ///< 0 for a primitive type.
  uint64_t elementCode = 0;
  uint64_t elements = 0;
  /// How many have each length, modulo kResidues. It gives their padding, once that is known.
  std::array<uint64_t, kResidues> counts{};
};

/// What one pass over the heap segments finds. It is enough for a histogram.
struct Survey {
  static auto partsOf(auto& self) {
    return std::tie(self.pieces, self.instances, self.arrays, self.classes, self.roots, self.spread,
                    self.damage);
  }

  /// Stretches of the file that are whole entries, in tasks of about one size.
  std::vector<std::vector<AddressRange>> pieces;
  std::vector<InstanceTally> instances;
  std::vector<ArrayTally> arrays;
  std::vector<uint64_t> classes;  ///< Where their entries are.
  std::vector<uint64_t> roots;
  heapdump::AddressSpread spread;
  Diagnostics damage;
};

Survey surveyHeap(const Outline& outline, bool isCut, Work& work);

}  // namespace jddr::hprof
