#pragma once

#include <unordered_map>

#include "hotspot/roots/root_list.h"
#include "hotspot/stacks/stack.h"

namespace jddr::hotspot::execution {

/// addFrozenReferences() for many chunks. A million virtual threads wait in a few places, so where
/// a stack keeps its references is worked out once for all chunks with the same frames.
class FrozenReferences {
 public:
  explicit FrozenReferences(const Runtime& runtime) : runtime_(runtime) {}

  void add(const Object& chunk, std::vector<HiddenEdge>& edges, Diagnostics& diagnostics);

 private:
  struct Pattern {
    struct Slot {
      uint64_t offset = 0;  ///< In the chunk.
      bool isNarrow = false;
      Address constant = 0;  ///< In place of those: a class, or an object that the code names.
    };

    /// The offset and value of each word that decides what the frames are.
    std::vector<std::pair<uint64_t, uint64_t>> words;
    std::vector<Slot> slots;
  };

  /// The chunk's own numbers: its size, where its frames are, and its flags.
  std::string keyOf(const Object& chunk) const;
  std::optional<Pattern> learn(const Object& chunk) const;
  bool addDecidingWords(const Object& chunk, const StackFrame& frame, Pattern& pattern) const;

  const Runtime& runtime_;
  std::unordered_map<std::string, std::vector<Pattern>> patterns_;
  /// Learning takes a walk of its own, so it stops where stacks seldom repeat.
  int64_t lessonsLeft_ = 256;
};

}  // namespace jddr::hotspot::execution
