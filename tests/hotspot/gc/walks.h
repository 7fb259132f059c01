#pragma once

#include "hotspot/flags.h"
#include "jvm/heap_walk.h"
#include "structures/hotspot/classes.h"
#include "structures/hotspot/vm.h"
#include "support/catch.h"
#include "support/hotspot/collectors.h"

namespace jddr::test::hotspot {

using Allocations = std::vector<HotSpotVm::Allocation>;

struct Walked {
  Allocations objects;
  Diagnostics diagnostics;
  uint64_t unknownBytes = 0;
};

/// With the kernel.
inline Walked walk(const OpenedVm& opened) {
  const Jvm& jvm = *opened.jvm;
  const std::vector<Class>& classes = jvm.classes().all();
  Walked walked;
  Work work;
  const WalkSummary summary = forEachObject(
      jvm, work, std::vector<bool>(classes.size(), true), [&](const HeapObject& object) {
        walked.objects.push_back(
            {object.address, object.bytes, classes[object.classIndex].address, object.length});
        return true;
      });
  for (const RegionUsage& usage : summary.usage) walked.unknownBytes += usage.unknownBytes;
  walked.diagnostics = jvm.takeDamage();
  walked.diagnostics.merge(work.diagnostics);
  return walked;
}

/// The oracle: one object after another through typed pointers, with none of the kernel's tables.
inline Allocations walkPlainly(const Context& context, AddressRange range) {
  using namespace jddr::hotspot;
  const bool compact = flagIsOn(context, "UseCompactObjectHeaders");
  const uint64_t alignment = flagValue(context, "ObjectAlignmentInBytes").value_or(8);
  Allocations objects;
  for (OopDescPointer object(context, range.start); object.address() < range.end;
       object = object.addOffset(objects.back().bytes)) {
    const auto classSlot = ObjectClassReferencePointer::cast(object.klassEA());
    const KlassPointer klass(context,
                             compact ? context.classReferences.decode(object._mark().value() >> 42)
                                     : classSlot.at(0).address());
    const I32 helper = klass._layout_helper();
    uint64_t bytes = helper.bits() & ~uint64_t{1};
    uint32_t length = 0;
    if (helper < 0) {
      length = U32Pointer::cast(classSlot.add(compact ? 0 : 1)).at(0).value();
      bytes = (helper.bits() >> 16 & 0xFF) + (uint64_t{length} << (helper.bits() & 0xFF));
    } else if (klass._name()._length() == 15 &&
               context.memory().readCString(klass._name()._body().address()) == "java/lang/Class") {
      const auto size = object.addOffset(JavaLangClassPointer::_oop_size_offset(context));
      bytes = uint64_t{U32Pointer::cast(size).at(0).value()} * context.wordSize();
    }
    objects.push_back({object.address(), alignUp(bytes, alignment), klass.address(), length});
  }
  return objects;
}

/// All that `vm` has allocated, in address order, but for `gone`.
inline Allocations allBut(const HotSpotVm& vm, const std::vector<Address>& gone = {}) {
  Allocations objects = vm.allocations;
  std::erase_if(objects,
                [&](const auto& each) { return std::ranges::count(gone, each.address) != 0; });
  std::ranges::sort(objects);
  return objects;
}

}  // namespace jddr::test::hotspot
