#include <bit>

#include "commands/inspect/expression.h"
#include "types/structure_pointer.h"

namespace jddr {
namespace {

using TypeKind = FieldType::Kind;

FieldType typeOfField(const Context& context, const StructureField& field) {
  FieldType type = context.structures().classify(field.type);
  // HotSpot describes an object pointer as an opaque word.
  if (field.type == "oop" || (field.type.ends_with("Oop") && field.type != "narrowOop"))
    type = {TypeKind::pointer, context.wordSize(), "oopDesc"};
  if (type.kind == TypeKind::objectReference && type.target.empty()) type.target = "oopDesc";
  if (type.kind == TypeKind::classReference && type.target.empty()) type.target = "Klass";
  if (type.kind != TypeKind::embedded && type.kind != TypeKind::array &&
      (type.bytes > 8 || !std::has_single_bit(type.bytes)))
    type.kind = TypeKind::unknown;
  return type;
}

}  // namespace

bool CValue::isAddress() const {
  switch (type.kind) {
    case TypeKind::unsignedInteger:
    case TypeKind::signedInteger:
    case TypeKind::boolean:
    case TypeKind::floatingPoint:
    case TypeKind::enumeration:
    case TypeKind::monitorReference: return false;
    default: return true;
  }
}

CValue readCValue(const Context& context, Address base, const StructureField& field) {
  const unsigned wordBits = context.wordSize() * 8;
  CValue read{typeOfField(context, field),
              field.staticAddress.value_or(lowBits(base + field.offset, wordBits))};
  const TypeKind kind = read.type.kind;
  if (kind == TypeKind::embedded || kind == TypeKind::array || kind == TypeKind::unknown) {
    read.value = read.location;
    return read;
  }
  read.value = read.stored = readField(context, base, field, read.type, read.type.bytes);
  if (kind == TypeKind::objectReference) read.value = context.objectReferences.decode(read.stored);
  if (kind == TypeKind::classReference) read.value = context.classReferences.decode(read.stored);
  if (read.type.target == "J9ConstantPool") read.value &= ~kConstantPoolTagMask;
  if (kind == TypeKind::selfRelativePointer && read.stored != 0) {
    const auto distance = static_cast<uint64_t>(signExtend(read.stored, read.type.bytes * 8));
    read.value = lowBits(read.location + distance, wordBits);
  }
  return read;
}

}  // namespace jddr
