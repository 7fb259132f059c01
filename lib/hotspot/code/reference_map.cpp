
#include "hotspot/code/bytecodes.h"
#include "hotspot/code/method.h"

namespace jddr::hotspot::execution {

ReferenceMap analyzeReferences(const MethodCode& code, unsigned bci) {
  bytecode::SlotMap locals = bytecode::mapArguments(code.descriptor, !code.isStatic);
  if (code.bytecodes.empty()) return {locals};  // A native method has only its parameters.
  locals.resize(code.maxLocals);
  const auto descriptorOf = [&](const bytecode::Instruction& each) {
    return code.operandDescriptor(each.opcode->value, &code.bytecodes[each.bci + 1]);
  };
  const auto map = bytecode::followReferences(
      {{opcodeTable(), code.bytecodes}, code.handlers, locals, descriptorOf}, bci);
  if (!map) throw CorruptData(0, "no path reaches bytecode {}", bci);
  return *map;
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
    return opcode >= op::invokeVirtual ? pool.methodDescriptor(index) : pool.fieldDescriptor(index);
  };
  try {
    return analyzeReferences({method.bytecodes(), method.handlers(), method.descriptor,
                              method.isStatic(), method.maxLocals, operandDescriptor},
                             bci);
  } catch (const CorruptData& damage) {
    throw CorruptData(method.address, "in {}, {}", method.name, damage.what());
  }
}

}  // namespace jddr::hotspot::execution
