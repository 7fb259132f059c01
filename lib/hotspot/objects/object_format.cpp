#include "hotspot/objects/object_format.h"

#include "hotspot/flags.h"
#include "structures/hotspot/classes.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

unsigned objectAlignmentOf(const Context& context) {
  constexpr uint64_t kLeast = 8;  // 32-bit VMs have no flag, and always use this.
  constexpr uint64_t kGreatest = 256;
  const uint64_t alignment = flagValue(context, "ObjectAlignmentInBytes").value_or(kLeast);
  if (!std::has_single_bit(alignment) || alignment < kLeast || alignment > kGreatest)
    throw CorruptData(0, "ObjectAlignmentInBytes is {}", alignment);
  return static_cast<unsigned>(alignment);
}

/// An offset or a shift that the kernels use unchecked.
unsigned headerMeasure(uint64_t value, std::string_view name) {
  if (value >= 64) throw CorruptData(0, "vmStructs gives {} as {}", name, value);
  return static_cast<unsigned>(value);
}

}  // namespace

ObjectFormat::ObjectFormat(const Context& context)
    : wordSize(context.wordSize()),
      byteOrder(context.target().byteOrder),
      classPointers(context.classReferences),
      classWord(classPointers.bytes == 4 ? ClassWord::fourBytes : ClassWord::eightBytes),
      classOffset(headerMeasure(OopDescPointer::klassOffset(context), "the class word's offset")),
      headerBytes(std::max(classOffset + classPointers.bytes, wordSize)),
      alignment(objectAlignmentOf(context)),
      lockMask(MarkWordPointer::lock_mask_in_place(context)),
      markedTag(MarkWordPointer::marked_value(context)) {
  if (wordSize == 8 && flagIsOn(context, "UseCompactObjectHeaders")) {
    const auto shift = MarkWordPointer::klass_shift(context);
    if (!shift) throw Unanswerable("this VM does not describe its compact object headers");
    classWord = ClassWord::inMark;
    classShift = headerMeasure(*shift, "markWord::klass_shift");
    headerBytes = wordSize;
  }
}

KlassLayout::KlassLayout(const Context& context, Address klass) {
  const I32 helper = KlassPointer(context, klass)._layout_helper();
  const auto part = [&](uint64_t shift, uint64_t mask) {
    return static_cast<uint32_t>((helper >> shift).bits() & mask);
  };
  if (helper >= 0) {
    bytes = part(0, ~KlassPointer::_lh_instance_slow_path_bit(context));
    return;
  }
  const bool holdsObjects = (helper >> KlassPointer::_lh_array_tag_shift(context)).bits() ==
                            KlassPointer::_lh_array_tag_obj_value(context);
  kind = holdsObjects ? Kind::objectArray : Kind::primitiveArray;
  bytes = part(KlassPointer::_lh_header_size_shift(context),
               KlassPointer::_lh_header_size_mask(context));
  elementShift = part(KlassPointer::_lh_log2_element_size_shift(context),
                      KlassPointer::_lh_log2_element_size_mask(context));
  if (elementShift > 3 || bytes == 0)
    throw CorruptData(klass, "{:#x} is no layout helper", helper.bits());
}

}  // namespace jddr::hotspot
