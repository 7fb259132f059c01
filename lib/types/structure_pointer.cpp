#include "types/structure_pointer.h"

#include <fmt/format.h>

#include <bit>

namespace jddr {
namespace {

Address locateField(Address base, const StructureField& field) {
  if (field.staticAddress) return *field.staticAddress;
  if (base == 0) throw CorruptData(0, "{} is read through a null pointer", field.name);
  return base + field.offset;
}

bool isReadWhole(const FieldType& type) {
  return type.kind != FieldType::Kind::embedded && type.kind != FieldType::Kind::array &&
         type.bytes <= 8 && std::has_single_bit(type.bytes);
}

}  // namespace

Address fieldAddress(const Context& context, Address base, const MemberNames& names) {
  return locateField(base, *context.require(names).field);
}

uint64_t readField(const Context& context, Address base, const StructureField& field,
                   const FieldType& type, unsigned declaredBytes) {
  const unsigned bytes = isReadWhole(type) ? type.bytes : declaredBytes;
  uint64_t bits = context.memory().readUnsigned(locateField(base, field), bytes);
  unsigned width = bytes * 8;
  if (field.bitWidth != 0) {
    width = std::min<unsigned>(field.bitWidth, 64);
    bits = lowBits(bits >> (field.bitShift % 64), width);
  }
  const bool isSigned = type.kind == FieldType::Kind::signedInteger;
  return isSigned ? static_cast<uint64_t>(signExtend(bits, width)) : bits;
}

std::string formatFields(const Context& context, const Structure& structure, Address base) {
  std::string text = " {\n";
  const std::vector<const Structure*> lineage = context.structures().lineage(structure);
  for (auto owner = lineage.rbegin(); owner != lineage.rend(); ++owner) {
    for (const StructureField& field : (*owner)->fields) {
      const FieldType type = context.structures().classify(field.type);
      const uint64_t value = isReadWhole(type) ? readField(context, base, field, type, type.bytes)
                                               : locateField(base, field);
      text += fmt::format("  {:#x}: {} {} = {:#x}\n", field.offset, field.type, field.name, value);
    }
  }
  return text + "}";
}

}  // namespace jddr
