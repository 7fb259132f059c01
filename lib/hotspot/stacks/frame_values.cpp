#include "hotspot/stacks/frame_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {
namespace {

FrameSlot labelled(FrameSlot slot, std::string role, std::string_view name = {}) {
  slot.role = std::move(role);
  slot.name = utf8FromModified(name);
  return slot;
}

}  // namespace

FrameSlot FrameValues::referenceAt(const StackFrame& frame, Address address, bool narrow) const {
  narrow = narrow || frame.narrowed;
  if (narrow && narrowSlots_ != nullptr) narrowSlots_->push_back(address);
  const Address object =
      narrow ? runtime_.narrowObjectIn(address) : runtime_.objectIn(address, frame.color);
  return {.address = address, .value = object, .isReference = true};
}

// Java code keeps no register across a call but the frame pointer. A stub saves the others.
std::optional<Address> FrameValues::addressOf(size_t frameIndex, Place place,
                                              unsigned bytes) const {
  const FramePosition& position = stack_.frames[frameIndex].position;
  if (!place.inRegister) return runtime_.past(position.unextendedSp, place.position);
  const bool isBigEndian = runtime_.context.target().byteOrder == std::endian::big;
  const unsigned lowHalf = isBigEndian && bytes < runtime_.wordBytes ? 4 : 0;
  if (frameIndex > 0 && stack_.frames[frameIndex - 1].kind == StackFrame::Kind::stub) {
    const StackFrame& stub = stack_.frames[frameIndex - 1];
    const auto map = findOopMap(runtime_.context, stub.blob, stub.position.pc).value_or(OopMap());
    for (const OopMap::SavedRegister& saved : map.savedRegisters) {
      if (saved.number == place.position)
        return runtime_.past(stub.position.unextendedSp, saved.place.position + lowHalf);
    }
  }
  if (!runtime_.layout.hasBackChain && place.position == runtime_.layout.framePointerNumber)
    return runtime_.slot(position.sp, -2);
  return std::nullopt;
}

std::optional<FrameSlot> FrameValues::read(size_t frameIndex, const ScopeValue& value) const {
  using Kind = ScopeValue::Kind;
  if (value.kind == Kind::absent) return std::nullopt;
  if (value.kind == Kind::primitiveConstant) return FrameSlot{.value = value.constant};
  if (value.kind == Kind::referenceConstant) {
    const Address object = value.constant == 0 ? 0 : runtime_.objectIn(value.constant);
    return FrameSlot{.address = value.constant, .value = object, .isReference = true};
  }
  const bool narrow = value.kind == Kind::narrowReference;
  const unsigned bytes = value.kind == Kind::primitive ? value.bytes
                         : narrow                      ? 4
                                                       : runtime_.wordBytes;
  const auto address = addressOf(frameIndex, value.place, bytes);
  if (!address) return std::nullopt;
  if (value.kind != Kind::primitive)
    return referenceAt(stack_.frames[frameIndex], *address, narrow);
  return FrameSlot{.address = *address, .value = runtime_.memory.readUnsigned(*address, bytes)};
}

std::vector<FrameSlot> FrameValues::monitorSlots(const Activation& activation) const {
  const StackFrame& frame = stack_.frames[activation.frame];
  Slots slots;
  if (frame.kind == StackFrame::Kind::interpreted) {
    const AddressRange monitors = frame.interpreter.monitors;
    const BasicObjectLockPointer end(runtime_.context, monitors.end);
    for (uint64_t i = 1; i <= monitors.size() / end.structureSize(); ++i)
      slots.push_back(referenceAt(frame, end.sub(i)._objEA().address()));
  } else if (frame.kind == StackFrame::Kind::compiled) {
    const CompiledMethod compiled(runtime_.context, frame.blob);
    for (const ScopeValue& value : compiled.lockedObjects(activation.scope.monitors))
      if (const auto slot = read(activation.frame, value)) slots.push_back(*slot);
    // Away from a safepoint the record is that of another pc.
    if (frame.guessed)
      std::erase_if(slots, [&](const auto& slot) { return !runtime_.probe(slot.value); });
  } else if (activation.method->isSynchronized()) {
    const Class* holder = runtime_.classes.byAddress(activation.method->holder);
    const Address mirror = holder == nullptr ? 0 : holder->mirror;
    slots.push_back({.value = activation.method->isStatic() ? mirror : receiverOf(activation),
                     .isReference = true});
  }
  std::erase_if(slots, [](const FrameSlot& slot) { return slot.value == 0 || !slot.isReference; });
  return slots;
}

std::vector<Address> FrameValues::lockedBy(const Activation& activation) const {
  std::vector<Address> objects;
  for (const FrameSlot& slot : monitorSlots(activation)) objects.push_back(slot.value);
  return objects;
}

Address FrameValues::receiverOf(const Activation& activation) const {
  const StackFrame& frame = stack_.frames[activation.frame];
  if (frame.kind == StackFrame::Kind::interpreted)
    return referenceAt(frame, frame.interpreter.locals).value;
  // A wrapper makes handles of its arguments in order, from the lowest address.
  const auto map = findOopMap(runtime_.context, frame.blob, frame.position.pc);
  if (!map || map->references.empty()) return 0;
  const auto first = std::ranges::min(
      map->references, {}, [](const OopMap::Reference& each) { return each.place.position; });
  return referenceAt(frame, runtime_.past(frame.position.unextendedSp, first.place.position)).value;
}

void FrameValues::addInterpreted(size_t frameIndex, Slots& slots) const {
  const StackFrame& frame = stack_.frames[frameIndex];
  const InterpreterState& state = frame.interpreter;
  const ReferenceMap& map = runtime_.references(*frame.method, state.bci);
  const auto valueAt = [&](Address address, bool isReference, unsigned bytes) {
    if (isReference) return referenceAt(frame, address);
    return FrameSlot{.address = address, .value = runtime_.memory.readUnsigned(address, bytes)};
  };
  for (unsigned i = 0; i < map.locals.size(); ++i) {
    const LocalVariable local = frame.method->local(i, state.bci);
    const std::string role = fmt::format("local {}", i);
    if (local.isWide()) ++i;  // Its value starts in the second slot, which has the lower address.
    if (i == map.locals.size()) break;
    const unsigned bytes = local.isWide() ? 8 : local.name.empty() ? runtime_.wordBytes : 4;
    const Address address = runtime_.slot(state.locals, -int64_t{i});
    slots.push_back(labelled(valueAt(address, map.locals[i], bytes), role, local.name));
  }
  if (state.nativeResultSlot != 0 && runtime_.word(state.nativeResultSlot) != 0 && !frame.running)
    slots.push_back(labelled(referenceAt(frame, state.nativeResultSlot), "result"));
  if (frame.running) return;  // The instruction may have pushed or popped any of its operands.

  // A Java callee has the arguments as its own locals, and may have stored anything in them.
  const bool callsJava =
      frameIndex > 0 && stack_.frames[frameIndex - 1].kind != StackFrame::Kind::entry;
  const size_t taken = callsJava ? std::min<size_t>(map.argumentSlots, map.stack.size()) : 0;
  for (unsigned i = 0; i < map.stack.size() - taken; ++i) {
    const Address address = runtime_.slot(state.monitors.start, -int64_t{i} - 1);
    if (address < state.topOperand) break;
    slots.push_back(
        labelled(valueAt(address, map.stack[i], runtime_.wordBytes), fmt::format("stack {}", i)));
  }
}

void FrameValues::addScope(const Activation& activation, Slots& slots) const {
  const CompiledMethod compiled(runtime_.context, stack_.frames[activation.frame].blob);
  const auto bci = static_cast<unsigned>(std::max(activation.scope.bci, 0));
  const std::vector<ScopeValue> locals = compiled.values(activation.scope.locals);
  for (unsigned i = 0; i < locals.size(); ++i) {
    const LocalVariable local = activation.method->local(i, bci);
    const std::string role = fmt::format("local {}", i);
    // With 64-bit words a long or a double is all in its second slot.
    if (local.isWide() && runtime_.wordBytes == 8 && i + 1 < locals.size()) ++i;
    if (const auto slot = read(activation.frame, locals[i]))
      slots.push_back(labelled(*slot, role, local.name));
  }
  const std::vector<ScopeValue> operands = compiled.values(activation.scope.operands);
  for (unsigned i = 0; i < operands.size(); ++i) {
    if (const auto slot = read(activation.frame, operands[i]))
      slots.push_back(labelled(*slot, fmt::format("stack {}", i)));
  }
}

void FrameValues::addUnnamed(size_t activation, Slots& slots) const {
  const size_t frameIndex = stack_.activations[activation].frame;
  const StackFrame& frame = stack_.frames[frameIndex];
  if (frame.entersContinuation()) return;  // Its caller holds the Continuation too.
  const auto map = findOopMap(runtime_.context, frame.blob, frame.position.pc);
  if (!map) {
    const Address sp = frame.position.unextendedSp;
    return addGuesses({sp, runtime_.past(sp, frame.blob.frameBytes)}, slots);
  }
  Slots named = slots;
  for (size_t inner = activation; inner-- > 0 && stack_.activations[inner].frame == frameIndex;) {
    addScope(stack_.activations[inner], named);
    for (const FrameSlot& slot : monitorSlots(stack_.activations[inner])) named.push_back(slot);
  }
  std::unordered_set<Address> seen;
  for (const FrameSlot& slot : named)
    if (slot.isReference) seen.insert(slot.address);
  for (const auto& [place, narrow] : map->references) {
    const auto address = addressOf(frameIndex, place, narrow ? 4 : runtime_.wordBytes);
    if (!address) throw CorruptData(frame.position.sp, "a register with a reference was not saved");
    if (!seen.insert(*address).second) continue;
    slots.push_back(
        labelled(referenceAt(frame, *address, narrow),
                 place.inRegister ? registerName(runtime_.context, place.position) : "spill"));
  }
}

void FrameValues::addGuesses(AddressRange range, Slots& slots) const {
  const auto guess = [&](Address address, Address object) {
    if (runtime_.probe(object)) slots.push_back({"spill", "", address, object, true, true});
  };
  const bool mayBeNarrow = runtime_.objects.layout().references.bytes < runtime_.wordBytes;
  for (Address address = alignUp(range.start, 4); address < range.end; address += 4) {
    const size_t before = slots.size();
    if (address % runtime_.wordBytes == 0)
      guess(address, runtime_.objectIn(address, stack_.frames.front().color));
    if (mayBeNarrow && slots.size() == before) guess(address, runtime_.narrowObjectIn(address));
  }
}

void FrameValues::addRunning(const StackFrame& frame, Slots& slots) const {
  const Registers& registers = *stack_.registers;
  const bool mayBeNarrow = runtime_.objects.layout().references.bytes < runtime_.wordBytes;
  for (const Register& each : registers.all) {
    uint64_t object = runtime_.objectOf(each.value, frame.color);
    if (!runtime_.probe(object) && mayBeNarrow && each.value <= UINT32_MAX) {
      object = each.value;
      runtime_.objects.decodeSlots({&object, 1});
    }
    if (runtime_.probe(object))
      slots.push_back({std::string(each.name), "", 0, object, true, true});
  }
  const Address end = frame.kind == StackFrame::Kind::interpreted
                          ? frame.interpreter.monitors.start
                          : runtime_.past(frame.position.unextendedSp, frame.blob.frameBytes);
  constexpr uint64_t kMaxGuessedBytes = 1 << 20;
  addGuesses({std::max(registers.sp, end - std::min(end, kMaxGuessedBytes)), end}, slots);
}

std::vector<FrameSlot> FrameValues::slotsOf(size_t index) const {
  const Activation& activation = stack_.activations[index];
  const StackFrame& frame = stack_.frames[activation.frame];
  const bool isInterpreted = frame.kind == StackFrame::Kind::interpreted;
  const bool hasMap = !frame.running && !frame.guessed;
  Slots slots;
  if (isInterpreted) addInterpreted(activation.frame, slots);
  if (frame.kind == StackFrame::Kind::compiled && hasMap) addScope(activation, slots);
  if (isInterpreted || hasMap) {
    for (const FrameSlot& slot : monitorSlots(activation))
      slots.push_back(labelled(slot, "monitor"));
  }
  if (activation.type == FrameType::inlined) return slots;
  if (frame.running) {
    addRunning(frame, slots);
  } else if (!isInterpreted) {
    addUnnamed(index, slots);
  }
  return slots;
}

std::vector<FrameSlot> FrameValues::argumentsIn(const StackFrame& stub) const {
  const bool resolves = stub.blob.name.starts_with("resolve_") ||
                        stub.blob.name.find("wrong_method") != std::string_view::npos ||
                        stub.blob.name.find("ic_miss") != std::string_view::npos;
  Slots slots;
  if (stub.running) {
    addRunning(stub, slots);
  } else if (resolves) {
    addGuesses({stub.position.sp, runtime_.past(stub.position.sp, stub.blob.frameBytes)}, slots);
  }
  return slots;
}

}  // namespace jddr::hotspot::execution
