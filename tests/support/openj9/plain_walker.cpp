#include "support/openj9/plain_walker.h"

#include "openj9/classes/ram_class.h"
#include "openj9/gc/collector.h"

namespace jddr::test {

std::vector<HeapObject> walkJ9Plainly(const Jvm& jvm, AddressRange range) {
  const Context& context = jvm.context();
  const auto vm = openj9::gc::vmOf(jvm);
  std::vector<HeapObject> objects;
  for (ObjectClassReferencePointer header(context, range.start); header.address() < range.end;) {
    const VoidPointer classSlot = header.at(0);
    if (classSlot.anyBitsIn(1)) {
      const auto words = UDATAPointer::cast(header);
      header = header.addOffset(classSlot.allBitsIn(3) ? context.wordSize() : words.at(1).value());
      continue;
    }
    const auto ramClass = openj9::J9ClassPointer::cast(classSlot.untag(0xFF));
    uint32_t length = 0;
    uint64_t bytes = context.classReferences.bytes + ramClass.totalInstanceSize().value();
    uint64_t hashOffset = ramClass.backfillOffset().bits();
    if (openj9::isArrayClass(ramClass)) {
      length = U32Pointer::cast(header.add(1)).at(0).value();
      const uint64_t headerBytes =
          (length == 0 ? vm.discontiguousIndexableHeaderSize() : vm.contiguousIndexableHeaderSize())
              .value()
              .value();
      const U64 data =
          uint64_t{length}
          << openj9::J9ROMArrayClassPointer::cast(ramClass.romClass()).arrayShape().value();
      bytes = headerBytes + data.roundUp(context.wordSize()).value();
      hashOffset = headerBytes + data.roundUp(4).value();
    }
    if (classSlot.anyBitsIn(2) && hashOffset == bytes) bytes += context.wordSize();
    bytes = std::max<uint64_t>(alignUp(bytes, vm.omrVM()._objectAlignmentInBytes().value()), 16);
    objects.push_back(
        {header.address(), bytes, jvm.classes().byAddress(ramClass.address())->index, length});
    header = header.addOffset(bytes);
  }
  return objects;
}

}  // namespace jddr::test
