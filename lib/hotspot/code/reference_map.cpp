#include "hotspot/code/reference_map.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "hotspot/code/bytecodes.h"

namespace jddr::hotspot::execution {
namespace {

/// Appends the slots of the type that `descriptor` starts with, and moves past it.
void takeType(std::string_view& descriptor, std::vector<bool>& slots) {
  const size_t element = descriptor.find_first_not_of('[');
  const size_t last =
      element < descriptor.size() && descriptor[element] == 'L' ? descriptor.find(';') : element;
  if (last >= descriptor.size()) throw CorruptData(0, "a descriptor is malformed");
  const char kind = descriptor[0];
  if (kind != 'V') slots.insert(slots.end(), kind == 'J' || kind == 'D' ? 2 : 1, last > 0);
  descriptor.remove_prefix(last + 1);
}

/// Leaves the return type in `descriptor`.
std::vector<bool> takeParameters(std::string_view& descriptor, bool hasReceiver) {
  if (!descriptor.starts_with('(')) throw CorruptData(0, "a descriptor is malformed");
  std::vector<bool> slots(hasReceiver ? 1 : 0, true);
  for (descriptor.remove_prefix(1); !descriptor.starts_with(')');) takeType(descriptor, slots);
  descriptor.remove_prefix(1);
  return slots;
}

bool isInvocation(uint8_t opcode) {
  return opcode >= op::invokeVirtual && opcode <= op::invokeDynamic;
}

bool takesReceiver(uint8_t opcode) {
  return opcode != op::invokeStatic && opcode != op::invokeDynamic;
}

class ReferenceFlow {
 public:
  ReferenceFlow(const MethodCode& code, unsigned goal) : code_(code), goal_(goal) {}

  ReferenceMap solve() {
    std::string_view descriptor = code_.descriptor;
    ReferenceMap entry{.locals = takeParameters(descriptor, !code_.isStatic)};
    if (code_.bytecodes.empty()) return entry;  // A native method has only its parameters.
    entry.locals.resize(code_.maxLocals);
    merge(0, entry);
    while (!pending_.empty()) follow(pending_.extract(pending_.begin()).value());

    const auto found = joins_.find(goal_);
    if (found == joins_.end())
      throw CorruptData(0, fmt::format("no path reaches bytecode {}", goal_));
    const uint8_t opcode = decodeInstruction(code_.bytecodes, goal_).opcode;
    if (isInvocation(opcode)) {
      descriptor = operandDescriptor(opcode, goal_);
      found->second.argumentSlots =
          static_cast<unsigned>(takeParameters(descriptor, takesReceiver(opcode)).size());
    }
    return found->second;
  }

 private:
  // Far more than the largest method needs; it bounds the work on damaged bytecodes.
  static constexpr uint64_t kMaxSteps = 200'000'000;

  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps) throw CorruptData(0, "the bytecodes are too tangled to follow");
  }

  void merge(unsigned bci, const ReferenceMap& state) {
    spend(1 + state.locals.size() + state.stack.size());
    const auto [known, isNew] = joins_.try_emplace(bci, state);
    if (known->second.stack.size() != state.stack.size())
      throw CorruptData(0, fmt::format("paths reach bytecode {} with different stacks", bci));
    const bool localsChanged = intersect(known->second.locals, state.locals);
    const bool stackChanged = intersect(known->second.stack, state.stack);
    if (isNew || localsChanged || stackChanged) pending_.insert(bci);
  }

  static bool intersect(std::vector<bool>& known, const std::vector<bool>& arriving) {
    bool changed = false;
    for (size_t i = 0; i < known.size(); ++i) {
      if (known[i] && !arriving[i]) changed = true;
      known[i] = known[i] && arriving[i];
    }
    return changed;
  }

  /// Runs straight on from `bci` until control leaves or meets another path.
  void follow(unsigned bci) {
    ReferenceMap state = joins_.at(bci);
    do {
      const Instruction instruction = decodeInstruction(code_.bytecodes, bci);
      spend(20 + code_.handlers.size());
      for (const ExceptionHandler& handler : code_.handlers)
        if (bci >= handler.start && bci < handler.end)
          merge(handler.target, {state.locals, {true}});
      execute(instruction, bci, state);
      for (const unsigned target : instruction.targets) merge(target, state);
      // A subroutine, which only class files before Java 7 have, is taken to return with the
      // caller's references where they were.
      if (instruction.opcode == op::jsr || instruction.opcode == op::jsrWide) {
        pop(state, 1);
      } else if (!instruction.fallsThrough) {
        return;
      }
      bci += instruction.length;
    } while (bci != goal_ && !joins_.contains(bci));
    merge(bci, state);
  }

  std::string_view operandDescriptor(uint8_t opcode, unsigned bci) const {
    return code_.operandDescriptor(opcode, &code_.bytecodes[bci + 1]);
  }

  static void pop(ReferenceMap& state, size_t slots) {
    if (slots > state.stack.size()) throw CorruptData(0, "the operand stack underflows");
    state.stack.resize(state.stack.size() - slots);
  }

  void execute(const Instruction& instruction, unsigned bci, ReferenceMap& state) const {
    const uint8_t opcode = instruction.opcode;
    if (opcode >= op::istore && opcode <= op::astore3) {
      store(instruction, bci, state);
    } else if (opcode >= op::dup && opcode <= op::swap) {
      shuffle(opcode, state.stack);
    } else if (opcode == op::multiANewArray) {
      pop(state, code_.bytecodes[bci + 3]);
      state.stack.push_back(true);
    } else if (opcode == op::ldc || opcode == op::ldcWide ||
               (opcode >= op::getStatic && opcode <= op::invokeDynamic)) {
      useMember(opcode, operandDescriptor(opcode, bci), state);
    } else {
      pop(state, instruction.poppedSlots);
      state.stack.insert(state.stack.end(), instruction.pushedSlots, instruction.pushesReference);
    }
  }

  void store(const Instruction& instruction, unsigned bci, ReferenceMap& state) const {
    const uint8_t* operands = &code_.bytecodes[bci] + 1;
    const size_t index = instruction.opcode >= op::istore0 ? (instruction.opcode - op::istore0) % 4U
                         : instruction.wide ? load<uint16_t>(operands + 1, std::endian::big)
                                            : *operands;
    if (index + instruction.poppedSlots > state.locals.size())
      throw CorruptData(0, "a store is past the method's locals");
    // An astore may also store a jsr's return address, so the operand decides.
    const bool isReference = !state.stack.empty() && state.stack.back();
    pop(state, instruction.poppedSlots);
    for (size_t i = 0; i < instruction.poppedSlots; ++i) state.locals[index + i] = isReference;
  }

  static void shuffle(uint8_t opcode, std::vector<bool>& stack) {
    const bool swaps = opcode == op::swap;
    const std::ptrdiff_t copied = swaps ? 1 : 1 + (opcode - op::dup) / 3;
    const std::ptrdiff_t depth = swaps ? 2 : copied + (opcode - op::dup) % 3;
    if (depth > std::ssize(stack)) throw CorruptData(0, "the operand stack underflows");
    const std::vector<bool> top(stack.end() - copied, stack.end());
    stack.insert(stack.end() - depth, top.begin(), top.end());
    if (swaps) stack.pop_back();
  }

  static void useMember(uint8_t opcode, std::string_view descriptor, ReferenceMap& state) {
    if (isInvocation(opcode)) pop(state, takeParameters(descriptor, takesReceiver(opcode)).size());
    std::vector<bool> value;
    takeType(descriptor, value);
    const bool puts = opcode == op::putStatic || opcode == op::putField;
    if (puts) pop(state, value.size());
    if (opcode == op::getField || opcode == op::putField) pop(state, 1);
    if (!puts) state.stack.insert(state.stack.end(), value.begin(), value.end());
  }

  const MethodCode& code_;
  unsigned goal_;
  std::map<unsigned, ReferenceMap> joins_;
  std::set<unsigned> pending_;
  uint64_t steps_ = 0;
};

}  // namespace

ReferenceMap analyzeReferences(const MethodCode& code, unsigned bci) {
  return ReferenceFlow(code, bci).solve();
}

ReferenceMap analyzeReferences(const Method& method, unsigned bci, std::endian byteOrder) {
  const ConstantPool pool = method.constants();
  // The rewriter stores cache indexes in the target's byte order.
  const auto operandDescriptor = [&](uint8_t opcode, const uint8_t* operands) -> std::string_view {
    if (opcode == op::ldc || opcode == op::ldcWide) {
      const unsigned index =
          opcode == op::ldc ? *operands : load<uint16_t>(operands, std::endian::big);
      return pool.isReference(index) ? "Ljava/lang/Object;" : "I";
    }
    if (opcode == op::invokeDynamic)
      return pool.callSiteDescriptor(load<int32_t>(operands, byteOrder));
    const unsigned index = load<uint16_t>(operands, byteOrder);
    return isInvocation(opcode) ? pool.methodDescriptor(index) : pool.fieldDescriptor(index);
  };
  try {
    return analyzeReferences({method.bytecodes(), method.handlers(), method.descriptor,
                              method.isStatic(), method.maxLocals, operandDescriptor},
                             bci);
  } catch (const CorruptData& damage) {
    throw CorruptData(method.address, fmt::format("in {}, {}", method.name, damage.what()));
  }
}

}  // namespace jddr::hotspot::execution
