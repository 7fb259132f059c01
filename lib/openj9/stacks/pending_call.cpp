#include "openj9/classes/ram_class.h"
#include "openj9/containers/containers.h"
#include "openj9/stacks/stack_walker.h"
#include "openj9/vm.h"

namespace jddr::openj9::stacks {
namespace {

struct Callee {
  std::string_view descriptor;
  bool hasReceiver = false;
};

Callee calleeOf(const J9MethodPointer& method) {
  const code::RomMethod rom(romMethodOf(method));
  return {rom.descriptor(), !rom.isStatic()};
}

/// An interface's own part of an iTable.
std::vector<J9MethodPointer> dispatchedMethodsOf(const openj9::J9ClassPointer& interface) {
  const Context& vm = interface.context();
  const uint64_t listed =
      code::MethodFlags::J9AccMethodVTable(vm) | code::MethodFlags::J9AccPublic(vm);
  const std::vector<J9MethodPointer> all = code::methodsOf(interface);
  // An interface has no instances, so two of its fields are reused. One keeps the methods' first
  // order once it has been redefined. Since 0.13 the other counts those that have a place.
  const auto order = U32Pointer::cast(vm, interface.finalizeLinkOffset());
  std::vector<J9MethodPointer> methods;
  for (size_t index = 0; index < all.size(); ++index) {
    const J9MethodPointer each = order.isNull() ? all[index] : all.front().add(order.at(index));
    if (romMethodOf(each).modifiers().allBitsIn(listed)) methods.push_back(each);
  }
  return interface.totalInstanceSize() == methods.size() ? methods : all;
}

/// An interface's iTable lists the methods of each interface that it extends, in turn.
std::vector<J9MethodPointer> iTableOf(const J9ClassPointer& interface) {
  std::vector<J9MethodPointer> methods;
  forEachLinked(interface.iTable(), &J9ITablePointer::next, [&](const J9ITablePointer& table) {
    std::ranges::copy(dispatchedMethodsOf(table.interfaceClass()), std::back_inserter(methods));
  });
  return methods;
}

/// runtime/codert_vm/jswalk.c says where each kind of glue leaves the arguments.
class PendingCallReader {
 public:
  PendingCallReader(const Jvm& jvm, const code::CodeIndex& code, const StackFrame& resolve,
                    Address sp)
      : jvm_(jvm),
        code_(code),
        resolve_(resolve),
        linkage_(code::linkageOf(jvm.context().target())),
        sp_(jvm.context(), sp) {}

  PendingCall read(Address pc) {
    switch (resolveTypeOf(jvm_.context(), resolve_.flags)) {
      case ResolveType::staticMethod: return fromStack(directCallee(false));
      case ResolveType::specialMethod: return fromStack(directCallee(true));
      case ResolveType::virtualMethod: return fromVirtualGlue(virtualCallee());
      case ResolveType::interfaceLookup: return fromVirtualGlue(lookedUpCallee());
      case ResolveType::recompilation:
        return fromRegisters(calleeOf(J9MethodPointer::cast(parameter(0))),
                             linkage_.recompilationSlots);
      case ResolveType::induceOsr: return locateArguments(calleeAt(pc));
      default: return {sp_.address(), {}};
    }
  }

 private:
  /// One of the helper's own.
  PointerPointer parameter(size_t index) const {
    const PointerTo<PointerPointer> onStack(jvm_.context(), resolve_.base);
    if (linkage_.calleePops) return onStack.at(index + 1);
    const PointerTo<PointerPointer> saved(jvm_.context(), resolve_.savedRegisters);
    return saved.at(linkage_.argumentRegisters.at(index));
  }

  static code::ConstantPool constantsOf(const RawPointer& ramConstantPool) {
    return code::ConstantPool(J9ConstantPoolPointer::cast(ramConstantPool).ramClass().romClass());
  }

  Callee directCallee(bool hasReceiver) {
    const Context& vm = jvm_.context();
    const code::ConstantPool constants = constantsOf(parameter(1));
    const uint64_t tagged = parameter(2).address();
    auto index = static_cast<uint32_t>(lowBits(tagged, 16));
    if ((tagged & CallConstants::J9_STATIC_SPLIT_TABLE_INDEX_FLAG(vm)) != 0)
      index = constants.indexOfStaticSplit(index);
    if ((tagged & CallConstants::J9_SPECIAL_SPLIT_TABLE_INDEX_FLAG(vm)) != 0)
      index = constants.indexOfSpecialSplit(index);
    return {constants.descriptorAt(index), hasReceiver};
  }

  Callee virtualCallee() const {
    const PointerPointer poolAndIndex = parameter(0);
    const auto index = static_cast<uint32_t>(poolAndIndex.at(1).address());
    return {constantsOf(poolAndIndex.at(0)).descriptorAt(index), true};
  }

  Callee lookedUpCallee() const {
    const Context& vm = jvm_.context();
    const auto interface = J9ClassPointer::cast(parameter(1).at(0));
    const VoidPointer offset = parameter(1).at(1);
    const auto among = [&](const std::vector<J9MethodPointer>& methods, uint64_t index) {
      if (index >= methods.size())
        throw CorruptData(interface.address(), "the interface lacks the method being looked up");
      return calleeOf(methods[index]);
    };
    if (algorithmVersion(vm, "ALG_VM_ITABLE_VERSION") == 0)  // Until 0.9 it is a method's number.
      return among(code::methodsOf(interface), offset.address());
    if (offset.anyBitsIn(CallConstants::J9_ITABLE_OFFSET_DIRECT(vm).value_or(0)))
      return calleeOf(J9MethodPointer::cast(offset.untag()));
    if (offset.anyBitsIn(CallConstants::J9_ITABLE_OFFSET_VIRTUAL(vm).value_or(0))) {
      // One of Object's methods, and Object is the first superclass of an interface too.
      const auto object = PointerTo<J9MethodPointer>::cast(interface.superclasses().at(0));
      return calleeOf(object.addOffset(offset.untag().address()).at(0));
    }
    const uint64_t index = (offset.address() - J9ITablePointer::elementSize(vm)) / vm.wordSize();
    return among(iTableOf(interface), index);
  }

  /// On-stack replacement may start at an invoke, with its arguments stored.
  Callee calleeAt(Address pc) const {
    const code::CompiledMethod* body = code_.compiledAt(pc);
    if (body == nullptr) return {};
    const code::InlinedScope scope = body->scopesAt(pc).front();
    if (!scope.bci) return {};
    const code::Method& caller = code_.method(scope.method);
    const bytecode::Code bytecodes = caller.rom().code();
    code::Instruction call = bytecodes.decode(static_cast<uint32_t>(*scope.bci));
    if (call.opcode->operand == code::Operand::padding) call = bytecodes.decode(call.next);
    if (!call.opcode->name.starts_with("invoke")) return {};
    return {code::ConstantPool(caller.owner().romClass()).descriptorOf(call),
            call.opcode->takes.starts_with('A')};
  }

  PendingCall fromStack(const Callee& callee) {
    sp_ = sp_.add(linkage_.staticResolveSlots);
    return locateArguments(callee);
  }

  PendingCall fromVirtualGlue(const Callee& callee) {
    const Address savedReceiver = sp_.address();
    PendingCall call = fromRegisters(callee, linkage_.virtualResolveSlots);
    if (linkage_.calleePops) call.references.push_back(savedReceiver);
    return call;
  }

  PendingCall fromRegisters(const Callee& callee, unsigned glueSlots) {
    // The first argument register is saved highest.
    for (size_t count = linkage_.argumentRegisters.size(); count != 0; --count) {
      spilled_.push_back(sp_.address());
      sp_ = sp_.add(1);
    }
    sp_ = sp_.add(glueSlots);
    return locateArguments(callee);
  }

  /// Every argument has a place on the stack, even one that is passed in a register.
  PendingCall locateArguments(const Callee& callee) {
    const size_t slots = code::mapArguments(callee.descriptor, callee.hasReceiver).size();
    PendingCall call{(linkage_.calleePops ? sp_.add(slots) : sp_).address(), {}};
    UDATAPointer place = sp_.add(slots);
    for (const char type :
         (callee.hasReceiver ? "A" : "") + code::argumentTypes(callee.descriptor)) {
      const bool isWide = type == 'J' || type == 'D';
      place = place.sub(isWide ? 2 : 1);
      if ((type == 'F' || type == 'D') && linkage_.hasFloatArgumentRegisters) continue;
      if (isWide && jvm_.context().wordSize() == 4) takeRegister();
      const Address location = takeRegister().value_or(place.address());
      if (type == 'A') call.references.push_back(location);
    }
    return call;
  }

  std::optional<Address> takeRegister() {
    if (spilled_.empty()) return std::nullopt;
    const Address location = spilled_.back();
    spilled_.pop_back();
    return location;
  }

  const Jvm& jvm_;
  const code::CodeIndex& code_;
  const StackFrame& resolve_;
  const code::Linkage& linkage_;
  UDATAPointer sp_;
  std::vector<Address> spilled_;
};

}  // namespace

ResolveType resolveTypeOf(const Context& vm, uint64_t frameFlags) {
  using Types = ResolveTypes;
  using enum ResolveType;
  const std::pair<std::optional<uint64_t>, ResolveType> known[] = {
      {Types::J9_STACK_FLAGS_JIT_DATA_RESOLVE(vm), data},
      {Types::J9_STACK_FLAGS_JIT_STATIC_METHOD_RESOLVE(vm), staticMethod},
      {Types::J9_STACK_FLAGS_JIT_SPECIAL_METHOD_RESOLVE(vm), specialMethod},
      {Types::J9_STACK_FLAGS_JIT_VIRTUAL_METHOD_RESOLVE(vm), virtualMethod},
      {Types::J9_STACK_FLAGS_JIT_INTERFACE_METHOD_RESOLVE(vm), virtualMethod},
      {Types::J9_STACK_FLAGS_JIT_LOOKUP_RESOLVE(vm), interfaceLookup},
      {Types::J9_STACK_FLAGS_JIT_RECOMPILATION_RESOLVE(vm), recompilation},
      {Types::J9_STACK_FLAGS_JIT_INDUCE_OSR_RESOLVE(vm), induceOsr},
      {Types::J9_STACK_FLAGS_JIT_STACK_OVERFLOW_RESOLVE_FRAME(vm), stackOverflow},
      {Types::J9_STACK_FLAGS_JIT_FAILED_METHOD_MONITOR_ENTER_RESOLVE(vm), failedMethodLock},
      {Types::J9_STACK_FLAGS_JIT_EXCEPTION_CATCH_RESOLVE(vm), exceptionCatch},
  };
  const uint64_t subtype = frameFlags & Types::J9_STACK_FLAGS_JIT_FRAME_SUB_TYPE_MASK(vm);
  for (const auto& [value, type] : known)
    if (value == subtype) return type;
  return other;
}

PendingCall readPendingCall(const Jvm& jvm, const code::CodeIndex& code, const StackFrame& resolve,
                            Address pc, Address sp) {
  return PendingCallReader(jvm, code, resolve, sp).read(pc);
}

}  // namespace jddr::openj9::stacks
