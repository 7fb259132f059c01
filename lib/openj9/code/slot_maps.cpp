#include "openj9/code/slot_maps.h"

#include <fmt/format.h>

#include <utility>

namespace jddr::openj9::code {
namespace {

/// `type` is a letter of a descriptor, or of Opcode::gives.
void pushType(SlotMap& slots, char type) {
  if (type == 'V') return;
  slots.push_back(type == 'A' || type == 'L' || type == '[');
  if (type == 'J' || type == 'D') slots.push_back(false);
}

size_t slotsOfType(char type) { return type == 'J' || type == 'D' ? 2 : 1; }

/// The locals that a load or a store uses, among the 64 from `firstLocal`.
uint64_t localsUsedBy(const Instruction& instruction, uint32_t firstLocal) {
  const auto bitOf = [&](uint32_t local) {
    return local - firstLocal < 64 ? uint64_t{1} << (local - firstLocal) : 0;
  };
  const bool isWide = instruction.opcode->takes == "J" || instruction.opcode->gives == "J";
  return bitOf(instruction.index) | (isWide ? bitOf(instruction.index + 1) : 0);
}

/// Follows 64 locals at a time along every path, each until it is read or overwritten.
class LivenessSearch {
 public:
  LivenessSearch(const RomMethod& method, uint32_t firstLocal)
      : method_(method),
        handlers_(method.handlers()),
        firstLocal_(firstLocal),
        sought_(method.bytecodes().size()) {}

  uint64_t referencesFrom(uint32_t bci) {
    follow(bci, UINT64_MAX);
    while (!paths_.empty()) {
      const auto [next, locals] = paths_.back();
      paths_.pop_back();
      step(decodeInstruction(method_.context().memory(), method_.bytecodes(), next), locals);
    }
    return references_;
  }

 private:
  void follow(uint32_t bci, uint64_t locals) {
    if (bci >= sought_.size())
      throw CorruptData(method_.pointer().address(), "the bytecodes run past the method's end");
    locals &= ~sought_[bci];
    sought_[bci] |= locals;
    if (locals != 0) paths_.emplace_back(bci, locals);
  }

  void step(const Instruction& instruction, uint64_t locals) {
    for (const ExceptionHandler& each : handlers_)
      if (instruction.bci >= each.start && instruction.bci < each.end) follow(each.handler, locals);
    const Opcode& opcode = *instruction.opcode;
    if (opcode.access != Opcode::Access::none) {
      const uint64_t touched = localsUsedBy(instruction, firstLocal_);
      if (opcode.gives == "A") references_ |= locals & touched;
      locals &= ~touched;
    }
    for (const uint32_t target : instruction.targets) follow(target, locals);
    if (opcode.flow == Opcode::Flow::next) follow(instruction.next, locals);
  }

  const RomMethod& method_;
  std::vector<ExceptionHandler> handlers_;
  uint32_t firstLocal_;
  std::vector<uint64_t> sought_;
  std::vector<std::pair<uint32_t, uint64_t>> paths_;
  uint64_t references_ = 0;
};

/// Of the 64 locals from `firstLocal`, those that hold a reference on every path to `bci`.
uint64_t assignedReferences(const RomMethod& method, uint32_t firstLocal, uint32_t bci) {
  const std::vector<ExceptionHandler> handlers = method.handlers();
  std::vector<std::optional<uint64_t>> references(method.bytecodes().size());
  std::vector<uint32_t> changed;
  const auto merge = [&](uint32_t target, uint64_t locals) {
    if (target >= references.size())
      throw CorruptData(method.pointer().address(), "the bytecodes run past the method's end");
    locals &= references[target].value_or(UINT64_MAX);
    if (std::exchange(references[target], locals) != locals) changed.push_back(target);
  };
  const SlotMap arguments = mapArguments(method.descriptor(), !method.isStatic());
  uint64_t atEntry = 0;
  for (uint32_t bit = 0; bit < 64 && firstLocal + bit < arguments.size(); ++bit)
    atEntry |= uint64_t{arguments[firstLocal + bit]} << bit;

  for (merge(0, atEntry); !changed.empty();) {
    const Instruction instruction =
        decodeInstruction(method.context().memory(), method.bytecodes(), changed.back());
    const uint64_t before = *references[changed.back()];
    changed.pop_back();
    uint64_t after = before;
    if (instruction.opcode->access == Opcode::Access::store) {
      const uint64_t stored = localsUsedBy(instruction, firstLocal);
      after = instruction.opcode->takes == "A" ? before | stored : before & ~stored;
    }
    for (const ExceptionHandler& each : handlers)
      if (instruction.bci >= each.start && instruction.bci < each.end)
        merge(each.handler, before & after);
    for (const uint32_t target : instruction.targets) merge(target, after);
    if (instruction.opcode->flow == Opcode::Flow::next) merge(instruction.next, after);
  }
  return bci < references.size() ? references[bci].value_or(0) : 0;
}

/// Runs one instruction on the types of an operand stack.
class OperandEffect {
 public:
  OperandEffect(const Instruction& instruction, const ConstantPool& constants)
      : instruction_(instruction), constants_(constants) {}

  size_t slotsTaken() const {
    size_t slots = 0;
    for (const char type : instruction_.opcode->takes)
      slots += type == '?' ? slotsOfNamedInput() : slotsOfType(type);
    return slots;
  }

  void apply(SlotMap& stack) const {
    const SlotMap taken(stack.end() - static_cast<ptrdiff_t>(slotsTaken()), stack.end());
    stack.resize(stack.size() - taken.size());
    for (const char type : instruction_.opcode->gives) {
      if (type >= '0' && type <= '9') {
        stack.push_back(taken[static_cast<size_t>(type - '0')]);
      } else {
        pushType(stack, type == '?' ? namedOutput() : type);
      }
    }
  }

 private:
  size_t slotsOfNamedInput() const {
    if (instruction_.opcode->operand == Operand::dimensions)
      return static_cast<size_t>(instruction_.immediate);
    const std::string_view descriptor = constants_.descriptorOf(instruction_);
    if (descriptor.starts_with('(')) return mapArguments(descriptor, false).size();
    return descriptor.empty() ? 0 : slotsOfType(descriptor.front());
  }

  char namedOutput() const {
    std::string_view descriptor = constants_.descriptorOf(instruction_);
    if (descriptor.starts_with('(')) descriptor.remove_prefix(descriptor.rfind(')') + 1);
    return descriptor.empty() ? 'V' : descriptor.front();
  }

  const Instruction& instruction_;
  const ConstantPool& constants_;
};

}  // namespace

std::string argumentTypes(std::string_view descriptor) {
  std::string types;
  for (size_t at = 1; at < descriptor.size() && descriptor[at] != ')'; ++at) {
    const bool isArray = descriptor[at] == '[';
    at = descriptor.find_first_not_of('[', at);
    if (at == std::string_view::npos) break;
    types += isArray || descriptor[at] == 'L' ? 'A' : descriptor[at];
    if (descriptor[at] == 'L') at = std::min(descriptor.find(';', at), descriptor.size());
  }
  return types;
}

SlotMap mapArguments(std::string_view descriptor, bool hasReceiver) {
  SlotMap slots(hasReceiver ? 1 : 0, true);
  for (const char type : argumentTypes(descriptor)) pushType(slots, type);
  return slots;
}

// A checkpoint that allows debugging sets CAN_ACCESS_LOCALS alone, and changes no map.
LocalsKept localsKeptBy(const J9JavaVMPointer& vm) {
  const auto has = [](const auto& flags, std::optional<uint64_t> flag) {
    return flags && flag && flags->anyBitsIn(*flag);
  };
  const Context& context = vm.context();
  const auto attributes = vm.requiredDebugAttributes();
  const bool hasDebugger =
      has(attributes, DebugFlags::J9VM_DEBUG_ATTRIBUTE_CAN_ACCESS_LOCALS(context)) &&
      has(attributes, DebugFlags::J9VM_DEBUG_ATTRIBUTE_LOCAL_VARIABLE_TABLE(context));
  const bool isAskedFor = has(vm.extendedRuntimeFlags3(),
                              DebugFlags::J9_EXTENDED_RUNTIME3_USE_DEBUG_LOCAL_MAP(context));
  return hasDebugger || isAskedFor ? LocalsKept::assigned : LocalsKept::stillRead;
}

SlotMap mapLocals(const RomMethod& method, uint32_t bci, LocalsKept kept) {
  SlotMap locals(method.localSlots());
  for (uint32_t first = 0; first < locals.size(); first += 64) {
    const uint64_t references = kept == LocalsKept::assigned
                                    ? assignedReferences(method, first, bci)
                                    : LivenessSearch(method, first).referencesFrom(bci);
    for (uint32_t bit = 0; bit < 64 && first + bit < locals.size(); ++bit)
      locals[first + bit] = (references >> bit & 1) != 0;
  }
  return locals;
}

SlotMap mapOperands(const RomMethod& method, const ConstantPool& constants, uint32_t bci) {
  // Verified code has the same types on every path to an instruction, so any path will do.
  std::vector<std::pair<uint32_t, SlotMap>> paths;
  for (const ExceptionHandler& each : method.handlers())
    paths.emplace_back(each.handler, SlotMap(1, true));
  paths.emplace_back(0, SlotMap());
  std::vector<bool> visited(method.bytecodes().size());
  const size_t maxSlots = method.pointer().maxStack().value() + size_t{4};

  while (!paths.empty()) {
    auto [next, stack] = std::move(paths.back());
    paths.pop_back();
    if (next == bci) return stack;
    if (next >= visited.size() || visited[next]) continue;
    visited[next] = true;
    const Instruction instruction =
        decodeInstruction(method.context().memory(), method.bytecodes(), next);
    const OperandEffect effect(instruction, constants);
    if (effect.slotsTaken() > stack.size() || stack.size() > maxSlots)
      throw CorruptData(method.bytecodes().start + next, "the operand stack is out of bounds");
    effect.apply(stack);
    for (const uint32_t target : instruction.targets) paths.emplace_back(target, stack);
    if (instruction.opcode->flow == Opcode::Flow::next)
      paths.emplace_back(instruction.next, std::move(stack));
  }
  throw CorruptData(method.pointer().address(), fmt::format("no path leads to bytecode {}", bci));
}

}  // namespace jddr::openj9::code
