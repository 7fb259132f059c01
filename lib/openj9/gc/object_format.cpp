#include "openj9/gc/object_format.h"

#include "openj9/gc/collector.h"
#include "openj9/vm.h"

// The rules for arrays are those of runtime/gc_glue_java/ArrayletObjectModel.cpp.

namespace jddr::openj9::gc {
namespace {

/// `kept` is the VM's own figure. Before headers could hold a data address, the build fixed it.
template <class Plain, class Compressed, class Full>
unsigned arrayHeaderBytes(const Context& context, std::optional<UDATA> kept) {
  if (kept) return kept->as<unsigned>();
  // Mixed-reference builds brought the two named forms.
  const bool compressed = context.objectReferences.bytes < context.wordSize();
  return static_cast<unsigned>(!Full::exists(context) ? Plain::elementSize(context)
                               : compressed           ? Compressed::elementSize(context)
                                                      : Full::elementSize(context));
}

void readArrayletRules(const Jvm& jvm, ObjectFormat& format) {
  const MM_GCExtensionsPointer extensions = extensionsOf(jvm);
  const GC_ArrayletObjectModelPointer model = extensions.indexableObjectModel();
  const UDATA largestSpine = model._largestDesirableArraySpineSize();
  if (largestSpine + 1 == 0) return;
  format.leafBytes = vmOf(jvm).arrayletLeafSize().value();
  if (!std::has_single_bit(format.leafBytes))
    throw CorruptData(jvm.anchor(), "the size of an arraylet leaf is no power of two");
  format.offHeap = extensions.isVirtualLargeObjectHeapEnabled().value_or(false);
  format.allowsHybrids = !model._enableDoubleMapping().value_or(false);
  format.hasSpareLeafSlot =
      algorithmVersion(jvm.context(), "ALG_GC_ARRAYLET_OBJECT_MODEL_VERSION") < 2;
  // Balanced moves arrays, so it leaves room for a hash slot.
  format.maxSpineBytes =
      (largestSpine - (policyOf(jvm) == Policy::balanced ? format.alignment : 0)).value();
  format.maxContiguousDataBytes = format.maxSpineBytes - format.contiguousHeaderBytes;
}

bool isPlausible(const ObjectFormat& format) {
  const auto fits = [&](unsigned headerBytes) {
    return headerBytes >= 8 && headerBytes <= ObjectFormat::kMaxHeaderBytes &&
           headerBytes % format.wordBytes == 0;
  };
  return std::has_single_bit(format.alignment) && format.alignment >= 8 &&
         format.minimumBytes >= 16 && format.ageMask != 0 && fits(format.contiguousHeaderBytes) &&
         fits(format.discontiguousHeaderBytes);
}

}  // namespace

Address ObjectFormat::link(const uint8_t* header) const {
  uint64_t word = loadUnsigned(header, wordBytes, byteOrder);
  // The half with the tag bits must lie over the class slot.
  if (slotBytes < wordBytes && byteOrder == std::endian::big) word = std::rotl(word, 32);
  return word & ~(singleSlotHoleBits | forwardedBit);
}

std::optional<Extent> ObjectFormat::arrayExtent(uint64_t length, unsigned elementBytes,
                                                bool contiguousHeader) const {
  if (length > INT32_MAX) return std::nullopt;
  if (length == 0)
    return Extent{ArrayLayout::discontiguous, discontiguousHeaderBytes, discontiguousHeaderBytes};
  const uint64_t exactData = length * elementBytes;
  const uint64_t data = alignUp(exactData, wordBytes);
  const bool isLarge = data > maxContiguousDataBytes;
  if (contiguousHeader != (!isLarge || offHeap)) return std::nullopt;
  if (!isLarge)
    return Extent{ArrayLayout::contiguous, contiguousHeaderBytes + data,
                  contiguousHeaderBytes + alignUp(exactData, 4)};
  if (offHeap)
    return Extent{ArrayLayout::offHeap, contiguousHeaderBytes, contiguousHeaderBytes, data};

  const bool alignsData = slotBytes < wordBytes || (wordBytes == 4 && elementBytes == 8);
  const auto spineBytes = [&](uint64_t dataBytes, bool withLastLeaf) {
    const uint64_t leaves = alignUp(dataBytes + (hasSpareLeafSlot ? 1 : 0), leafBytes) / leafBytes;
    return discontiguousHeaderBytes + leaves * slotBytes +
           (alignsData ? alignment - slotBytes : 0) + (withLastLeaf ? dataBytes % leafBytes : 0);
  };
  const bool isHybrid =
      allowsHybrids && data % leafBytes != 0 && adjust(spineBytes(data, true)) <= maxSpineBytes;
  return Extent{isHybrid ? ArrayLayout::hybrid : ArrayLayout::discontiguous,
                spineBytes(data, isHybrid), alignUp(spineBytes(exactData, isHybrid), 4),
                isHybrid ? alignDown(data, leafBytes) : alignUp(data, leafBytes)};
}

ObjectFormat readObjectFormat(const Jvm& jvm) {
  const Context& context = jvm.context();
  const J9JavaVMPointer vm = vmOf(jvm);
  ObjectFormat format{
      .byteOrder = context.target().byteOrder,
      .wordBytes = context.wordSize(),
      .slotBytes = context.objectReferences.bytes,
      .alignment = vm.omrVM()._objectAlignmentInBytes().as<uint16_t>(),
      .minimumBytes = Scalar(GcConstants::J9_GC_MINIMUM_OBJECT_SIZE(context)).as<uint16_t>(),
      .flagMask = GcConstants::J9_REQUIRED_CLASS_ALIGNMENT(context) - 1,
      .holeBit = GcConstants::J9_GC_OBJ_HEAP_HOLE(context),
      .singleSlotHoleBits = GcConstants::J9_GC_SINGLE_SLOT_HOLE(context),
      .forwardedBit = GcConstants::OMR_FORWARDED_TAG(context).value_or(4),
      .movedBit = GcConstants::OBJECT_HEADER_HAS_BEEN_MOVED_IN_CLASS(context),
      .hashedBit = GcConstants::OBJECT_HEADER_HAS_BEEN_HASHED_IN_CLASS(context),
      .ageMask = GcConstants::OBJECT_HEADER_AGE_MASK(context)};
  format.contiguousHeaderBytes = arrayHeaderBytes<J9IndexableObjectContiguousPointer,
                                                  J9IndexableObjectContiguousCompressedPointer,
                                                  J9IndexableObjectContiguousFullPointer>(
      context, vm.contiguousIndexableHeaderSize());
  format.discontiguousHeaderBytes =
      arrayHeaderBytes<J9IndexableObjectDiscontiguousPointer,
                       J9IndexableObjectDiscontiguousCompressedPointer,
                       J9IndexableObjectDiscontiguousFullPointer>(
          context, vm.discontiguousIndexableHeaderSize());
  if (!isPlausible(format))
    throw CorruptData(vm.address(), "the VM's object alignment or array header size is impossible");
  readArrayletRules(jvm, format);
  return format;
}

}  // namespace jddr::openj9::gc
