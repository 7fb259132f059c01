#include "openj9/classes/ram_class.h"

#include "jvm/java_type.h"
#include "openj9/containers/containers.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

// J9CLASS_EYECATCHER, which the blob does not list.
constexpr uint64_t kClassEyecatcher = 0x99669966;

std::string nameOfRomClass(J9ROMClassPointer romClass) {
  const std::string_view internalName = textOf(romClass.className());
  if (internalName.empty()) throw CorruptData(romClass.address(), "the class has no name");
  std::string name = sourceNameOfClass(internalName);
  // A hidden class's name ends in a slash and an address, which Class.getName() keeps.
  const Context& context = romClass.context();
  const uint64_t hidden = AccessFlags::J9AccClassAnonClass(context).value_or(0) |
                          AccessFlags::J9AccClassHidden(context).value_or(0);
  if (const size_t dot = name.rfind(".0");
      dot != std::string::npos && romClass.extraModifiers().anyBitsIn(hidden))
    name[dot] = '/';
  return name;
}

void forEachClassInSegments(J9JavaVMPointer vm, uint64_t segmentType, Diagnostics& damage,
                            const std::function<void(J9ClassPointer)>& visit) {
  CycleGuard guard;
  const auto visitSegment = [&](J9MemorySegmentPointer segment) {
    if (!segment.type().anyBitsIn(segmentType)) return;
    for (J9ClassPointer each = PointerTo<J9ClassPointer>::cast(segment.heapBase()).at(0);
         !each.isNull(); each = each.nextClassInSegment()) {
      guard.enter(each.address());
      if (each.eyecatcher() != kClassEyecatcher) {
        damage.add(each.address(), "a class is left out: its J9Class has no eyecatcher");
        continue;
      }
      damage.attempt("a class is left out", [&] { visit(each); });
    }
  };
  damage.attempt("the list of class segments ends early", [&] {
    forEachSegment(vm.classMemorySegments(), [&](J9MemorySegmentPointer segment) {
      damage.attempt("a segment's list of classes ends early", [&] { visitSegment(segment); });
    });
  });
}

}  // namespace

void forEachRamClass(J9JavaVMPointer vm, Diagnostics& damage,
                     const std::function<void(J9ClassPointer)>& visit) {
  forEachClassInSegments(vm, SegmentTypes::MEMORY_TYPE_RAM_CLASS(vm.context()), damage, visit);
}

void forEachUndeadClass(J9JavaVMPointer vm, Diagnostics& damage,
                        const std::function<void(J9ClassPointer)>& visit) {
  forEachClassInSegments(vm, SegmentTypes::MEMORY_TYPE_UNDEAD_CLASS(vm.context()), damage, visit);
}

bool isRamClass(J9ClassPointer ramClass) {
  return !ramClass.isNull() &&
         ramClass.memory().has(ramClass.address(), ramClass.structureSize()) &&
         ramClass.eyecatcher() == kClassEyecatcher;
}

bool isArrayClass(J9ClassPointer ramClass) {
  return ramClass.classDepthAndFlags().anyBitsIn(
      AccessFlags::J9AccClassRAMArray(ramClass.context()));
}

bool isInterface(J9ClassPointer ramClass) {
  return ramClass.romClass().modifiers().anyBitsIn(AccessFlags::J9AccInterface(ramClass.context()));
}

bool isPrimitiveClass(J9ClassPointer ramClass) {
  return !isArrayClass(ramClass) &&
         ramClass.romClass().modifiers().anyBitsIn(
             AccessFlags::J9AccClassInternalPrimitiveType(ramClass.context()));
}

// Extended redefinition (hshelp.c) gives the old class a size that cannot be allocated, and leads
// from its arrayClass to its replacement, which has the same fields.
uint32_t instanceFieldBytes(J9ClassPointer ramClass) {
  const Context& context = ramClass.context();
  const Scalar unallocatable = UDATA(context.target(), 0) - 256;
  CycleGuard guard;
  while (ramClass.totalInstanceSize() == unallocatable &&
         ramClass.classDepthAndFlags().anyBitsIn(AccessFlags::J9AccClassHotSwappedOut(context))) {
    guard.enter(ramClass.address());
    ramClass = ramClass.arrayClass();
  }
  return ramClass.totalInstanceSize().as<uint32_t>();
}

J9ClassPointer superclassOf(J9ClassPointer ramClass) {
  const Scalar depth =
      ramClass.classDepthAndFlags() & AccessFlags::J9AccClassDepthMask(ramClass.context());
  return depth == 0 ? J9ClassPointer(ramClass.context(), 0) : ramClass.superclasses().at(depth - 1);
}

std::string classNameOf(J9ClassPointer ramClass) {
  if (!isArrayClass(ramClass)) return nameOfRomClass(ramClass.romClass());
  const auto array = J9ArrayClassPointer::cast(ramClass);
  std::string name = nameOfRomClass(array.leafComponentType().romClass());
  for (unsigned dimensions = array.arity().as<uint8_t>(); dimensions > 0; --dimensions)
    name += "[]";
  return name;
}

}  // namespace jddr::openj9
