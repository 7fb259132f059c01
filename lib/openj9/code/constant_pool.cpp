#include "openj9/code/constant_pool.h"

#include <fmt/format.h>

namespace jddr::openj9::code {
namespace {

std::vector<ConstantKind> constantKindsByType(const Context& vm) {
  using Types = ConstantTypes;
  using enum ConstantKind;
  const std::pair<std::optional<uint64_t>, ConstantKind> known[] = {
      {Types::J9CPTYPE_CLASS(vm), classReference},
      {Types::J9CPTYPE_STRING(vm), string},
      {Types::J9CPTYPE_ANNOTATION_UTF8(vm), string},
      {Types::J9CPTYPE_INT(vm), integer},
      {Types::J9CPTYPE_FLOAT(vm), singleFloat},
      {Types::J9CPTYPE_LONG(vm), longInteger},
      {Types::J9CPTYPE_DOUBLE(vm), doubleFloat},
      {Types::J9CPTYPE_FIELD(vm), field},
      {Types::J9CPTYPE_INSTANCE_METHOD(vm), method},
      {Types::J9CPTYPE_STATIC_METHOD(vm), method},
      {Types::J9CPTYPE_HANDLE_METHOD(vm), method},
      {Types::J9CPTYPE_INTERFACE_METHOD(vm), method},
      {Types::J9CPTYPE_INTERFACE_STATIC_METHOD(vm), method},
      {Types::J9CPTYPE_INTERFACE_INSTANCE_METHOD(vm), method},
      {Types::J9CPTYPE_METHOD_TYPE(vm), methodType},
      {Types::J9CPTYPE_METHODHANDLE(vm), methodHandle},
      {Types::J9CPTYPE_CONSTANT_DYNAMIC(vm), dynamic},
  };
  std::vector<ConstantKind> kinds(UINT8_MAX + 1, unused);
  for (const auto& [type, kind] : known)
    if (type) kinds[static_cast<uint8_t>(*type)] = kind;
  return kinds;
}

std::string describeNameAndType(const J9ROMNameAndSignaturePointer& member) {
  const std::string_view descriptor = textOf(member.signature());
  return utf8FromModified(fmt::format("{}{}{}", textOf(member.name()),
                                      descriptor.starts_with('(') ? "" : " ", descriptor));
}

}  // namespace

ConstantPool::ConstantPool(const openj9::J9ROMClassPointer& romClass)
    : romClass_(J9ROMClassPointer::cast(romClass)),
      size_(romClass_.romConstantPoolCount().as<uint16_t>()),
      kindsByType_(constantKindsByType(romClass.context())) {}

J9ROMConstantPoolItemPointer ConstantPool::item(uint32_t index) const {
  if (index >= size_) {
    throw CorruptData(romClass_.address(), "constant {} is not among the class's {}", index, size_);
  }
  return J9ROMConstantPoolItemPointer::cast(romClass_.add(1)).add(index);
}

ConstantKind ConstantPool::kindAt(uint32_t index) const {
  const Context& vm = item(index).context();
  const Scalar perWord = ConstantTypes::J9_CP_DESCRIPTIONS_PER_U32(vm);
  const U32 word = romClass_.cpShapeDescription().at(index / perWord);
  const Scalar type = word >> (index % perWord * ConstantTypes::J9_CP_BITS_PER_DESCRIPTION(vm));
  return kindsByType_[static_cast<uint8_t>(type.bits())];
}

std::string_view ConstantPool::textAt(uint32_t index) const {
  return textOf(J9ROMStringRefPointer::cast(item(index)).utf8Data());
}

std::string_view ConstantPool::descriptorAt(uint32_t index) const {
  switch (kindAt(index)) {
    case ConstantKind::field:
    case ConstantKind::method:
      return textOf(J9ROMFieldRefPointer::cast(item(index)).nameAndSignature().signature());
    case ConstantKind::dynamic:
      return textOf(
          J9ROMConstantDynamicRefPointer::cast(item(index)).nameAndSignature().signature());
    case ConstantKind::integer: return "I";
    case ConstantKind::singleFloat: return "F";
    case ConstantKind::longInteger: return "J";
    case ConstantKind::doubleFloat: return "D";
    case ConstantKind::unused: throw CorruptData(item(index).address(), "the constant is unused");
    default: return "Ljava/lang/Object;";
  }
}

std::string ConstantPool::describeMember(uint32_t index) const {
  const auto member = J9ROMFieldRefPointer::cast(item(index));
  return utf8FromModified(textAt(member.classRefCPIndex().value())) + "." +
         describeNameAndType(member.nameAndSignature());
}

std::string ConstantPool::describe(uint32_t index) const {
  const J9ROMConstantPoolItemPointer at = item(index);
  switch (kindAt(index)) {
    case ConstantKind::classReference: return utf8FromModified(textAt(index));
    case ConstantKind::string: return fmt::format("\"{}\"", utf8FromModified(textAt(index)));
    case ConstantKind::integer: return fmt::format("(int) {}", I32Pointer::cast(at).at(0).value());
    case ConstantKind::singleFloat: return fmt::format("(float) {}", FloatPointer::cast(at).at(0));
    case ConstantKind::longInteger:
      return fmt::format("(long) {}", I64Pointer::cast(at).at(0).value());
    case ConstantKind::doubleFloat:
      return fmt::format("(double) {}", DoublePointer::cast(at).at(0));
    case ConstantKind::field:
    case ConstantKind::method: return describeMember(index);
    case ConstantKind::methodType: return "(MethodType) " + utf8FromModified(textAt(index));
    case ConstantKind::methodHandle:
      return "(MethodHandle) " +
             describeMember(J9ROMMethodHandleRefPointer::cast(at).methodOrFieldRefIndex().value());
    case ConstantKind::dynamic:
      return "(dynamic) " +
             describeNameAndType(J9ROMConstantDynamicRefPointer::cast(at).nameAndSignature());
    default: return "(unused)";
  }
}

uint32_t ConstantPool::indexOfStaticSplit(uint32_t split) const {
  return romClass_.staticSplitMethodRefIndexes().at(split).value();
}

uint32_t ConstantPool::indexOfSpecialSplit(uint32_t split) const {
  return romClass_.specialSplitMethodRefIndexes().at(split).value();
}

uint32_t ConstantPool::indexOf(const Instruction& instruction) const {
  switch (instruction.opcode->operand) {
    case Operand::staticSplit: return indexOfStaticSplit(instruction.index);
    case Operand::specialSplit: return indexOfSpecialSplit(instruction.index);
    default: return instruction.index;
  }
}

J9ROMNameAndSignaturePointer ConstantPool::callSite(uint32_t index) const {
  if (index >= romClass_.callSiteCount())
    throw CorruptData(romClass_.address(), "the class has no call site {}", index);
  return romClass_.callSiteData().at(index);
}

bool ConstantPool::isNamedBy(const Instruction& instruction) {
  const Operand operand = instruction.opcode->operand;
  return operand >= Operand::narrowConstant && operand <= Operand::callSite;
}

std::string_view ConstantPool::descriptorOf(const Instruction& instruction) const {
  if (instruction.opcode->operand != Operand::callSite) return descriptorAt(indexOf(instruction));
  return textOf(callSite(instruction.index).signature());
}

std::string ConstantPool::describe(const Instruction& instruction) const {
  if (instruction.opcode->operand != Operand::callSite) return describe(indexOf(instruction));
  return describeNameAndType(callSite(instruction.index));
}

}  // namespace jddr::openj9::code
