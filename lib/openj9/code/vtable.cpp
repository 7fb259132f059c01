#include "openj9/code/method.h"
#include "openj9/vm.h"
#include "structures/openj9/code.h"

namespace jddr::openj9::code {

std::vector<VirtualMethod> readVirtualTable(const Jvm& jvm, const Class& klass) {
  // The interpreter's table follows the J9Class. The JIT's is its mirror image, before the class.
  const J9ClassPointer ramClass(jvm.context(), klass.address);
  const auto header = J9VTableHeaderPointer::cast(ramClass.add(1));
  const PointerPointer interpreted = PointerPointer::cast(header.add(1));
  const PointerPointer compiled = PointerPointer::cast(ramClass).subOffset(header.structureSize());
  const bool hasJit = !javaVm(jvm).jitConfig().isNull();
  std::vector<VirtualMethod> methods;
  if (ramClass.romClass().modifiers().anyBitsIn(RomClassFlags::J9AccInterface(jvm.context())))
    return methods;
  for (int index = 0; index < header.size().as<uint16_t>(); ++index)
    methods.push_back(
        {interpreted.at(index).address(), hasJit ? compiled.at(-index).address() : 0});
  return methods;
}

}  // namespace jddr::openj9::code
