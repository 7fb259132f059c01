
#include <utility>

#include "jdk/bytecode/reference_flow.h"
#include "openj9/code/method.h"

namespace jddr::openj9::code {
namespace {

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
      : code_(method.code()),
        handlers_(method.handlers()),
        firstLocal_(firstLocal),
        sought_(method.bytecodes().size()) {}

  uint64_t referencesFrom(uint32_t bci) {
    follow(bci, UINT64_MAX);
    while (!paths_.empty()) {
      const auto [next, locals] = paths_.back();
      paths_.pop_back();
      step(code_.decode(next), locals);
    }
    return references_;
  }

 private:
  void follow(uint32_t bci, uint64_t locals) {
    if (bci >= sought_.size())
      throw CorruptData(code_.address, "the bytecodes run past the method's end");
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

  bytecode::Code code_;
  std::vector<ExceptionHandler> handlers_;
  uint32_t firstLocal_;
  std::vector<uint64_t> sought_;
  std::vector<std::pair<uint32_t, uint64_t>> paths_;
  uint64_t references_ = 0;
};

bytecode::FlowInput flowOf(const RomMethod& method) {
  bytecode::FlowInput flow{method.code()};
  for (const ExceptionHandler& each : method.handlers())
    flow.handlers.push_back({each.start, each.end, each.handler});
  return flow;
}

SlotMap assignedReferences(const RomMethod& method, uint32_t bci) {
  bytecode::FlowInput flow = flowOf(method);
  flow.locals.emplace(mapArguments(method.descriptor(), !method.isStatic()))
      .resize(method.localSlots());
  flow.handlersFollowStores = true;
  const auto map = followReferences(flow, bci);
  return map ? map->locals : SlotMap(method.localSlots());
}

}  // namespace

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
  if (kept == LocalsKept::assigned) return assignedReferences(method, bci);
  SlotMap locals(method.localSlots());
  for (uint32_t first = 0; first < locals.size(); first += 64) {
    const uint64_t references = LivenessSearch(method, first).referencesFrom(bci);
    for (uint32_t bit = 0; bit < 64 && first + bit < locals.size(); ++bit)
      locals[first + bit] = (references >> bit & 1) != 0;
  }
  return locals;
}

SlotMap mapOperands(const RomMethod& method, const ConstantPool& constants, uint32_t bci) {
  bytecode::FlowInput flow = flowOf(method);
  flow.descriptorOf = [&](const Instruction& each) { return constants.descriptorOf(each); };
  if (const auto map = followReferences(flow, bci)) return map->stack;
  throw CorruptData(method.pointer().address(), "no path leads to bytecode {}", bci);
}

}  // namespace jddr::openj9::code
