#include <bit>

#include "openj9/classes/ram_class.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

J9ROMFieldShapePointer nextRomField(J9ROMFieldShapePointer field) {
  const Context& context = field.context();
  const U32 modifiers = field.modifiers();
  U32Pointer next = U32Pointer::cast(field.add(1));
  if (modifiers.anyBitsIn(FieldFlags::J9FieldFlagConstant(context)))
    next = next.add(modifiers.anyBitsIn(FieldFlags::J9FieldSizeDouble(context)) ? 2 : 1);
  if (modifiers.anyBitsIn(FieldFlags::J9FieldFlagHasGenericSignature(context))) next = next.add(1);
  for (const uint64_t annotations : {FieldFlags::J9FieldFlagHasFieldAnnotations(context),
                                     FieldFlags::J9FieldFlagHasTypeAnnotations(context)})
    if (modifiers.anyBitsIn(annotations)) next = next.add(1).addOffset(next.at(0).roundUp(4));
  return J9ROMFieldShapePointer::cast(next);
}

}  // namespace

void forEachRomField(J9ROMClassPointer romClass,
                     const std::function<void(J9ROMFieldShapePointer)>& visit) {
  const auto count = romClass.romFieldCount().as<uint16_t>();
  J9ROMFieldShapePointer field = romClass.romFields();
  for (unsigned index = 0; index < count; ++index, field = nextRomField(field)) visit(field);
}

VoidPointer optionalInfo(J9ROMClassPointer romClass, uint64_t bit) {
  const uint64_t present = romClass.optionalFlags().value();
  if ((present & bit) == 0) return {romClass.context(), 0};
  return romClass.optionalInfo().at(std::popcount(present & (bit - 1)));
}

std::string_view sourceFileOf(J9ROMClassPointer romClass) {
  const uint64_t bit = VmConstants::J9_ROMCLASS_OPTINFO_SOURCE_FILE_NAME(romClass.context());
  return textOf(J9UTF8Pointer::cast(optionalInfo(romClass, bit)));
}

J9ROMMethodPointer romMethodOf(J9MethodPointer method) {
  return J9ROMMethodPointer::cast(method.bytecodes()).sub(1);
}

}  // namespace jddr::openj9
