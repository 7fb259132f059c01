#include "structures/openj9/built_in_classes.h"

#include <utility>

#include "memory/probing.h"
#include "openj9/bootstrap/bootstrap.h"
#include "openj9/classes/ram_class.h"

namespace jddr::openj9 {
namespace {

constexpr uint64_t kPublicFinalAbstract = 0x411;
constexpr uint64_t kNameBytes = 16, kNamesBytes = 32 * kNameBytes;

/// Writes what jddr reads of the ROM classes that runtime/vm/romclasses.c makes as the VM starts.
class RomClassWriter {
 public:
  /// The names go where the process had nothing, within reach of a self-relative pointer.
  RomClassWriter(const Context& context, Address near) : context_(context) {
    constexpr uint64_t kReachBytes = 1 << 30;
    for (const Gap& gap : context.memory().gapsIn({near, near + kReachBytes}))
      if (gap.absence == Absence::unmapped && gap.range.size() > kNamesBytes && nextName_ == 0)
        nextName_ = gap.range.start;
  }

  bool hasRoom() const { return nextName_ != 0; }

  void write(const J9ClassPointer& ramClass, const std::string& name, uint64_t modifiers,
             std::optional<unsigned> elementShift = {}) {
    if (ramClass.isNull()) return;
    const auto rom = J9ROMArrayClassPointer::cast(ramClass.romClass());
    std::vector<uint8_t> text(kNameBytes);
    put(text, 0, name.size(), 2);
    std::ranges::copy(name, text.begin() + 2);
    std::vector<uint8_t> bytes(J9ROMClassPointer::elementSize(context_));
    put(bytes, J9ROMClassPointer::classNameOffset(context_),
        nextName_ - rom.classNameEA().address(), 4);
    put(bytes, J9ROMClassPointer::modifiersOffset(context_), kPublicFinalAbstract | modifiers, 4);
    if (elementShift)
      put(bytes, J9ROMArrayClassPointer::arrayShapeOffset(context_), *elementShift, 4);
    supply(std::exchange(nextName_, nextName_ + kNameBytes), std::move(text));
    supply(rom.address(), std::move(bytes));
  }

 private:
  void put(std::vector<uint8_t>& bytes, uint64_t offset, uint64_t value, unsigned size) const {
    const bool isBig = context_.target().byteOrder == std::endian::big;
    for (unsigned index = 0; index < size && offset + size <= bytes.size(); ++index)
      bytes[offset + (isBig ? size - 1 - index : index)] = static_cast<uint8_t>(value >> 8 * index);
  }

  void supply(Address address, std::vector<uint8_t> bytes) const {
    const auto kept = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
    context_.memory().supply(address, *kept, kept);
  }

  const Context& context_;
  Address nextName_ = 0;
};

}  // namespace

void rebuildBuiltInClasses(const Context& context, Address javaVm) {
  struct Primitive {
    VoidPointer ramClass;
    std::string name;
    char letter;
    unsigned shift;
  };
  if (!context.bind(builtin::J9JavaVMPointer::intReflectClassNames()).found()) return;
  const builtin::J9JavaVMPointer vm(context, javaVm);
  const auto intClass = J9ClassPointer::cast(vm.intReflectClass());
  if (!isRamClass(intClass) || probeInt(context.memory(), intClass.romClass().address()) != 0)
    return;
  RomClassWriter writer(context, intClass.romClass().address());
  if (!writer.hasRoom()) return;
  for (const Primitive& each : {Primitive{vm.voidReflectClass(), "void", 'V', 0},
                                {vm.booleanReflectClass(), "boolean", 'Z', 0},
                                {vm.byteReflectClass(), "byte", 'B', 0},
                                {vm.charReflectClass(), "char", 'C', 1},
                                {vm.shortReflectClass(), "short", 'S', 1},
                                {vm.intReflectClass(), "int", 'I', 2},
                                {vm.floatReflectClass(), "float", 'F', 2},
                                {vm.longReflectClass(), "long", 'J', 3},
                                {vm.doubleReflectClass(), "double", 'D', 3}}) {
    const auto ramClass = J9ClassPointer::cast(each.ramClass);
    writer.write(ramClass, each.name, AccessFlags::J9AccClassInternalPrimitiveType(context));
    writer.write(ramClass.arrayClass(), {'[', each.letter}, 0, each.shift);
  }
  // All arrays of objects share one.
  writer.write(superclassOf(intClass.arrayClass()).arrayClass(), "[L", 0,
               static_cast<unsigned>(std::countr_zero(context.objectReferences.bytes)));
  Diagnostics notes;
  notes.add(
      "the dump lacks the variables of OpenJ9's library; the classes of arrays and primitive "
      "types, which lay there, were rebuilt");
  context.memory().note(notes);
}

}  // namespace jddr::openj9
