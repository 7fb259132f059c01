#include "openj9/code/method.h"

#include <fmt/format.h>

#include "openj9/classes/ram_class.h"
#include "openj9/vm.h"
#include "structures/openj9/code.h"

namespace jddr::openj9::code {
namespace {

/// A breakpoint makes the VM run a copy, which lacks the debug information.
RomMethod originalRomMethod(const J9MethodPointer& method, const J9ClassPointer& owner) {
  const RomMethod running(romMethodOf(method));
  if (extentOf(owner.romClass()).contains(running.pointer().address())) return running;
  const std::vector<RomMethod> originals = romMethodsOf(owner.romClass());
  const uint64_t index = (method - owner.ramMethods()).bits();
  return index < originals.size() ? originals[index] : running;
}

bool isHiddenClass(const openj9::J9ROMClassPointer& romClass) {
  const Context& vm = romClass.context();
  return romClass.extraModifiers().anyBitsIn(AccessFlags::J9AccClassAnonClass(vm).value_or(0) |
                                             AccessFlags::J9AccClassHidden(vm).value_or(0));
}

}  // namespace

Method::Method(const J9MethodPointer& pointer, LocalsKept localsKept)
    : pointer_(pointer),
      owner_(ownerOf(pointer)),
      rom_(originalRomMethod(pointer, owner_)),
      bytecodes_(RomMethod(romMethodOf(pointer)).bytecodes()),
      className_(classNameOf(owner_)),
      name_(utf8FromModified(rom_.name())),
      descriptor_(utf8FromModified(rom_.descriptor())),
      sourceFile_(utf8FromModified(sourceFileOf(owner_.romClass()))),
      localsKept_(localsKept) {
  if (!descriptor_.starts_with('(')) throw CorruptData(pointer.address(), "this is no J9Method");
  hidden_ = isHiddenClass(owner_.romClass()) ||
            (rom_.modifiers() & MethodFlags::J9AccMethodFrameIteratorSkip(pointer.context())) != 0;
}

std::string Method::fullName() const { return fullNameOf(owner_.romClass(), rom_); }

std::optional<int> Method::lineAt(int bci) const {
  return lines_.get(bci, [&] { return code::lineAt(readLineTable(rom_), bci); });
}

const SlotMap& Method::localsAt(uint32_t bci) const {
  return locals_.get(bci, [&] { return mapLocals(rom_, bci, localsKept_); });
}

const SlotMap& Method::operandsAt(uint32_t bci) const {
  return operands_.get(bci,
                       [&] { return mapOperands(rom_, ConstantPool(owner_.romClass()), bci); });
}

const std::vector<std::string>& Method::localNamesAt(uint32_t bci) const {
  return localNames_.get(bci, [&] {
    std::vector<std::string> names(rom_.localSlots());
    for (const LocalVariable& each : readLocalVariables(rom_)) {
      if (each.slot < names.size() && bci - each.start < each.length)
        names[each.slot] = utf8FromModified(each.name);
    }
    return names;
  });
}

J9ClassPointer ownerOf(const J9MethodPointer& method) {
  return method.constantPool().untag(MethodFlags::J9_STARTPC_STATUS(method.context())).ramClass();
}

std::vector<J9MethodPointer> methodsOf(const J9ClassPointer& owner) {
  const uint16_t count = owner.romClass().romMethodCount().as<uint16_t>();
  std::vector<J9MethodPointer> methods;
  while (methods.size() < count) methods.push_back(owner.ramMethods().add(methods.size()));
  return methods;
}

std::vector<VirtualMethod> readVirtualTable(const Jvm& jvm, const Class& klass) {
  // The interpreter's table follows the J9Class. The JIT's is its mirror image, before the class.
  const J9ClassPointer ramClass(jvm.context(), klass.address);
  const Context& vm = jvm.context();
  // Until 0.8 there is no header: a count, then a method for resolving that the count includes.
  const bool hasHeader = J9VTableHeaderPointer::exists(vm);
  const uint64_t headerBytes =
      hasHeader ? J9VTableHeaderPointer::elementSize(vm) : 2 * uint64_t{vm.wordSize()};
  const PointerPointer interpreted = PointerPointer::cast(ramClass.add(1)).addOffset(headerBytes);
  const PointerPointer compiled = PointerPointer::cast(ramClass).subOffset(headerBytes);
  const bool hasJit = !javaVm(jvm).jitConfig().isNull();
  std::vector<VirtualMethod> methods;
  if (ramClass.romClass().modifiers().anyBitsIn(RomClassFlags::J9AccInterface(jvm.context())))
    return methods;
  const int count = hasHeader ? J9VTableHeaderPointer::cast(ramClass.add(1)).size().as<uint16_t>()
                              : UDATAPointer::cast(ramClass.add(1)).at(0).as<uint16_t>() - 1;
  for (int index = 0; index < count; ++index)
    methods.push_back(
        {interpreted.at(index).address(), hasJit ? compiled.at(-index).address() : 0});
  return methods;
}

AddressRange extentOf(const openj9::J9ROMClassPointer& romClass) {
  return romClass.extent(romClass.romSize());
}

std::string fullNameOf(const openj9::J9ROMClassPointer& owner, const RomMethod& method) {
  return utf8FromModified(
      fmt::format("{}.{}{}", textOf(owner.className()), method.name(), method.descriptor()));
}

}  // namespace jddr::openj9::code
