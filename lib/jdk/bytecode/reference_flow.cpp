#include "jdk/bytecode/reference_flow.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/errors.h"

namespace jddr::bytecode {
namespace {

class ReferenceFlow {
 public:
  ReferenceFlow(const FlowInput& method, unsigned goal) : method_(method), goal_(goal) {}

  std::optional<ReferenceMap> solve() {
    merge(0, {.locals = method_.locals.value_or(SlotMap())});
    // Verified code has the same operands on every path, so for those alone any path will do.
    while (!pending_.empty() && (method_.locals || !joins_.contains(goal_)))
      follow(pending_.extract(pending_.begin()).value());
    const auto found = joins_.find(goal_);
    if (found == joins_.end()) return std::nullopt;
    const Instruction next = method_.code.decode(goal_);
    if (method_.descriptorOf && next.opcode->name.starts_with("invoke"))
      found->second.argumentSlots = static_cast<unsigned>(slotsTakenBy(next));
    return std::move(found->second);
  }

 private:
  // Far more than the largest method needs; it bounds the work on damaged bytecodes.
  static constexpr uint64_t kMaxSteps = 200'000'000;

  [[noreturn]] void fail(const std::string& cause) const {
    throw CorruptData(method_.code.address, cause);
  }

  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps) fail("the bytecodes are too tangled to follow");
  }

  void merge(unsigned bci, const ReferenceMap& state) {
    spend(1 + state.locals.size() + state.stack.size());
    const auto [known, isNew] = joins_.try_emplace(bci, state);
    if (known->second.stack.size() != state.stack.size())
      fail(fmt::format("paths reach bytecode {} with different stacks", bci));
    const bool localsChanged = intersect(known->second.locals, state.locals);
    const bool stackChanged = intersect(known->second.stack, state.stack);
    if (isNew || localsChanged || stackChanged) pending_.insert(bci);
  }

  static bool intersect(SlotMap& known, const SlotMap& arriving) {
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
      const Instruction instruction = method_.code.decode(bci);
      spend(20 + method_.handlers.size());
      enterHandlers(bci, state.locals);
      if (method_.locals && instruction.opcode->access == Opcode::Access::store) {
        store(instruction, state);
        if (method_.handlersFollowStores) enterHandlers(bci, state.locals);
      }
      if (method_.descriptorOf) execute(instruction, state.stack);
      for (const unsigned target : instruction.targets) merge(target, state);
      // A subroutine, which only class files before Java 7 have, is taken to return with the
      // caller's references where they were.
      if (instruction.opcode->flow == Opcode::Flow::subroutine) {
        if (method_.descriptorOf) state.stack.pop_back();
      } else if (instruction.opcode->flow != Opcode::Flow::next) {
        return;
      }
      bci = instruction.next;
    } while (bci != goal_ && !joins_.contains(bci));
    merge(bci, state);
  }

  void enterHandlers(unsigned bci, const SlotMap& locals) {
    for (const ExceptionHandler& handler : method_.handlers)
      if (bci >= handler.start && bci < handler.end)
        merge(handler.target, {locals, SlotMap(method_.descriptorOf ? 1 : 0, true)});
  }

  void store(const Instruction& instruction, ReferenceMap& state) const {
    const size_t end = instruction.index + slotsTakenBy(instruction);
    if (end > state.locals.size()) fail("a store is past the method's locals");
    // An astore may also store a jsr's return address, so the operand decides if it is known.
    const bool isReference =
        state.stack.empty() ? instruction.opcode->takes == "A" : state.stack.back();
    for (size_t index = instruction.index; index < end; ++index) state.locals[index] = isReference;
  }

  void execute(const Instruction& instruction, SlotMap& stack) const {
    const size_t count = slotsTakenBy(instruction);
    if (count > stack.size()) fail("the operand stack underflows");
    const auto first = static_cast<ptrdiff_t>(stack.size() - count);
    for (const char type : instruction.opcode->gives) {
      if (type >= '0' && type <= '9') {
        stack.push_back(stack.begin()[first + (type - '0')]);
      } else {
        pushType(stack, type == '?' ? namedOutput(instruction) : type);
      }
    }
    stack.erase(stack.begin() + first, stack.begin() + first + static_cast<ptrdiff_t>(count));
  }

  size_t slotsTakenBy(const Instruction& instruction) const {
    size_t slots = 0;
    for (const char type : instruction.opcode->takes)
      slots += type == '?' ? slotsOfNamedInput(instruction) : type == 'J' ? 2 : 1;
    return slots;
  }

  size_t slotsOfNamedInput(const Instruction& instruction) const {
    if (instruction.opcode->operand == Operand::dimensions)
      return static_cast<size_t>(instruction.immediate);
    const std::string_view descriptor = method_.descriptorOf(instruction);
    if (descriptor.starts_with('(')) return mapArguments(descriptor, false).size();
    return descriptor.starts_with('J') || descriptor.starts_with('D') ? 2 : 1;
  }

  char namedOutput(const Instruction& instruction) const {
    std::string_view descriptor = method_.descriptorOf(instruction);
    if (descriptor.starts_with('(')) descriptor.remove_prefix(descriptor.rfind(')') + 1);
    if (descriptor.find_first_of("ZBCSIJFDLV[") != 0) fail("a descriptor is malformed");
    return descriptor.front();
  }

  const FlowInput& method_;
  unsigned goal_;
  std::map<unsigned, ReferenceMap> joins_;
  std::set<unsigned> pending_;
  uint64_t steps_ = 0;
};

}  // namespace

std::optional<ReferenceMap> followReferences(const FlowInput& method, unsigned bci) {
  return ReferenceFlow(method, bci).solve();
}

}  // namespace jddr::bytecode
