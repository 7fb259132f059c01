#include "hotspot/roots/frozen_references.h"

#include "hotspot/stacks/frame_values.h"
#include "hotspot/stacks/hotspot_threads.h"

namespace jddr::hotspot::execution {

void FrozenReferences::add(const Object& chunk, std::vector<HiddenEdge>& edges,
                           Diagnostics& diagnostics) {
  constexpr size_t kMaxPatternsOfOneKey = 256;
  const auto matches = [&](const Pattern& pattern) {
    return std::ranges::all_of(pattern.words, [&](const auto& word) {
      return runtime_.memory.readWord(chunk.address + word.first) == word.second;
    });
  };
  if (!runtime_.memory.has(chunk.address, chunk.bytes))
    return addFrozenReferences(runtime_, chunk, edges, diagnostics);
  std::vector<Pattern>& known = patterns_[keyOf(chunk)];
  const auto pattern = std::ranges::find_if(known, matches);
  if (pattern == known.end()) {
    addFrozenReferences(runtime_, chunk, edges, diagnostics);
    if (lessonsLeft_ == 0 || known.size() == kMaxPatternsOfOneKey) return;
    --lessonsLeft_;
    if (std::optional<Pattern> learnt = learn(chunk)) known.push_back(std::move(*learnt));
    return;
  }
  ++lessonsLeft_;
  for (const auto& [offset, isNarrow, constant] : pattern->slots) {
    const Address object = constant != 0 ? constant
                           : isNarrow    ? runtime_.narrowObjectIn(chunk.address + offset)
                                         : runtime_.objectIn(chunk.address + offset);
    if (object != 0) edges.push_back({chunk.address, object, kStackLabel});
  }
}

std::string FrozenReferences::keyOf(const Object& chunk) const {
  std::string key;
  for (const Field& field : runtime_.classes.fields(*chunk.klass).instance) {
    if (field.type == JavaType::reference) continue;
    const Bytes bytes = runtime_.memory.bytes(chunk.address + field.offset, field.bytes);
    key.append(bytes.begin(), bytes.end());
  }
  return key;
}

std::optional<FrozenReferences::Pattern> FrozenReferences::learn(const Object& chunk) const {
  Diagnostics damage;
  const Stack stack = walkChunk(runtime_, chunk, damage);
  Pattern pattern;
  for (const StackFrame& frame : stack.frames)
    if (!addDecidingWords(chunk, frame, pattern)) return std::nullopt;
  std::vector<Address> narrowSlots;
  for (const Root& root : referencesOfStack(runtime_, stack, damage, &narrowSlots)) {
    if (root.conservative) return std::nullopt;
    if (root.slot - chunk.address < chunk.bytes) {
      pattern.slots.push_back(
          {root.slot - chunk.address, std::ranges::count(narrowSlots, root.slot) != 0});
    } else if (root.object != 0) {
      pattern.slots.push_back({.constant = root.object});
    }
  }
  return damage.empty() ? std::optional(std::move(pattern)) : std::nullopt;
}

/// False for a frame whose references depend on more than those.
bool FrozenReferences::addDecidingWords(const Object& chunk, const StackFrame& frame,
                                        Pattern& pattern) const {
  const auto add = [&](Address slot) {
    pattern.words.emplace_back(slot - chunk.address, runtime_.word(slot));
  };
  add(runtime_.slot(frame.position.sp, runtime_.layout.returnAddressSlot));
  if (frame.kind == StackFrame::Kind::compiled) {
    const bool isDeoptimized =
        (pattern.words.back().second & runtime_.layout.pcMask) != frame.position.pc;
    return !isDeoptimized && !frame.guessed;
  }
  if (frame.kind != StackFrame::Kind::interpreted || frame.method->isNative() ||
      !frame.interpreter.monitors.empty())
    return false;
  add(runtime_.slot(frame.position.sp, -2));  // Its frame pointer.
  for (Address slot = frame.interpreter.monitors.end; slot < frame.position.fp;
       slot += runtime_.wordBytes)
    add(slot);
  return true;
}

}  // namespace jddr::hotspot::execution
