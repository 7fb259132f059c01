#include "openj9/code/rom_method.h"

namespace jddr::openj9::code {
namespace {

constexpr uint64_t kRomAlignment = sizeof(uint32_t);
/// In the first word of debug information that lies inside the method; the rest is its size.
constexpr uint32_t kInlineDebugInfo = 1;

}  // namespace

RomMethod::RomMethod(const J9ROMMethodPointer& pointer)
    : pointer_(pointer), modifiers_(pointer.modifiers().value()) {
  bytecodes_ =
      pointer.add(1).extent((pointer.bytecodeSizeHigh() << 16) + pointer.bytecodeSizeLow());
}

bool RomMethod::hasHiddenLocal() const {
  return isSynchronized() || (has(MethodFlags::J9AccMethodObjectConstructor(context())) &&
                              !has(MethodFlags::J9AccEmptyMethod(context())));
}

U32Pointer RomMethod::afterBytecodes() const {
  return {context(), bytecodes_.start + alignUp(bytecodes_.size(), kRomAlignment)};
}

J9ExceptionInfoPointer RomMethod::exceptionInfo() const {
  U32Pointer cursor = afterBytecodes();
  if (has(MethodFlags::J9AccMethodHasExtendedModifiers(context()))) cursor = cursor.add(1);
  if (has(MethodFlags::J9AccMethodHasGenericSignature(context()))) cursor = cursor.add(1);
  return J9ExceptionInfoPointer::cast(cursor);
}

SelfRelativeTo<J9UTF8Pointer> RomMethod::thrownNames() const {
  const J9ExceptionInfoPointer info = exceptionInfo();
  return SelfRelativeTo<J9UTF8Pointer>::cast(
      J9ExceptionHandlerPointer::cast(info.add(1)).add(info.catchCount()));
}

std::vector<ExceptionHandler> RomMethod::handlers() const {
  std::vector<ExceptionHandler> handlers;
  if (!has(MethodFlags::J9AccMethodHasExceptionInfo(context()))) return handlers;
  const J9ExceptionInfoPointer info = exceptionInfo();
  for (unsigned index = 0; index < info.catchCount(); ++index) {
    const auto entry = J9ExceptionHandlerPointer::cast(info.add(1)).add(index);
    handlers.push_back({entry.startPC().value(), entry.endPC().value(), entry.handlerPC().value(),
                        entry.exceptionClassIndex().value()});
  }
  return handlers;
}

std::vector<std::string_view> RomMethod::thrownClasses() const {
  std::vector<std::string_view> names;
  if (!has(MethodFlags::J9AccMethodHasExceptionInfo(context()))) return names;
  for (unsigned index = 0; index < exceptionInfo().throwCount(); ++index)
    names.push_back(textOf(thrownNames().at(index)));
  return names;
}

U32Pointer RomMethod::afterAnnotations() const {
  const Context& vm = context();
  U32Pointer cursor = U32Pointer::cast(exceptionInfo());
  if (has(MethodFlags::J9AccMethodHasExceptionInfo(vm)))
    cursor = U32Pointer::cast(thrownNames().add(exceptionInfo().throwCount()));
  const U32 extended =
      has(MethodFlags::J9AccMethodHasExtendedModifiers(vm)) ? afterBytecodes().at(0) : U32(0);
  for (const bool present :
       {has(MethodFlags::J9AccMethodHasMethodAnnotations(vm)),
        has(MethodFlags::J9AccMethodHasParameterAnnotations(vm)),
        has(MethodFlags::J9AccMethodHasDefaultAnnotation(vm)),
        extended.anyBitsIn(MethodFlags::CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS(vm)),
        extended.anyBitsIn(MethodFlags::CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS(vm))}) {
    if (present) cursor = cursor.add(1).addOffset(cursor.at(0).roundUp(kRomAlignment));
  }
  return cursor;
}

J9MethodDebugInfoPointer RomMethod::debugInfo() const {
  if (!has(MethodFlags::J9AccMethodHasDebugInfo(context()))) return {context(), 0};
  const U32Pointer place = afterAnnotations();
  if (place.at(0).anyBitsIn(kInlineDebugInfo)) return J9MethodDebugInfoPointer::cast(place);
  return SelfRelativeTo<J9MethodDebugInfoPointer>::cast(place).at(0);
}

RomMethod RomMethod::next() const {
  const Context& vm = context();
  U32Pointer cursor = afterAnnotations();
  if (has(MethodFlags::J9AccMethodHasDebugInfo(vm))) {
    const U32 first = cursor.at(0);
    cursor = first.anyBitsIn(kInlineDebugInfo) ? cursor.addOffset(first & ~kInlineDebugInfo)
                                               : cursor.add(1);
  }
  if (has(MethodFlags::J9AccMethodHasStackMap(vm))) cursor = cursor.addOffset(cursor.at(0));
  if (has(MethodFlags::J9AccMethodHasMethodParameters(vm))) {
    const U8 count = U8Pointer::cast(cursor).at(0);
    cursor = cursor.addOffset(
        (1 + count * J9MethodParameterPointer::elementSize(vm)).roundUp(kRomAlignment));
  }
  return RomMethod(J9ROMMethodPointer::cast(cursor));
}

std::vector<RomMethod> romMethodsOf(const openj9::J9ROMClassPointer& romClass) {
  const uint16_t count = romClass.romMethodCount().as<uint16_t>();
  std::vector<RomMethod> methods;
  if (count != 0) methods.emplace_back(romClass.romMethods());
  while (methods.size() < count) methods.push_back(methods.back().next());
  return methods;
}

}  // namespace jddr::openj9::code
