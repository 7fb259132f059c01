#include "hotspot/objects/object_model.h"

#include <fmt/format.h>

#include "base/text.h"
#include "structures/hotspot/classes.h"

namespace jddr::hotspot {

HotSpotObjects::HotSpotObjects(const Jvm& jvm, Diagnostics& damage)
    : context_(jvm.context()),
      classes_(jvm.classes()),
      shapes_(context_, classes_, damage),
      references_(context_),
      markWords_(context_) {
  const ObjectFormat& format = shapes_.format();
  layout_ = {.references = context_.objectReferences,
             .classPointers = context_.classReferences,
             .alignment = format.alignment,
             .objectHeaderBytes = format.headerBytes,
             .arrayHeaderBytes = format.headerBytes + unsigned{sizeof(int32_t)},
             .compactHeaders = format.classWord == ObjectFormat::ClassWord::inMark};
  if (references_.forwarding().phase() == Forwarding::Phase::compacting) {
    damage.add(
        "a full collection was compacting the heap, so references may already point to where "
        "objects were about to move");
  }
}

unsigned HotSpotObjects::arrayBase(JavaType elementType) const {
  const auto klass = std::ranges::find_if(classes_.all(), [&](const Class& each) {
    return each.isArray() && each.elementType == elementType;
  });
  if (klass == classes_.all().end())
    throw CorruptData(0, "the class of {} arrays is missing", nameOf(elementType));
  return KlassLayout(context_, klass->address).bytes;
}

Object HotSpotObjects::objectAt(Address address) const {
  address = references_.forwarding().follow(address);
  const Step step = shapes_.measure(context_.memory().bytesFrom(address));
  if (step.kind == Step::Kind::stuck || address % layout_.alignment != 0) {
    throw CorruptData(address, "{} is no object: {}", hex(address),
                      explainNoObject(address).message);
  }
  return {address, &classes_.all()[step.classIndex], step.heapBytes, step.length};
}

Problem HotSpotObjects::explainNoObject(Address address) const {
  const ObjectFormat& format = shapes_.format();
  if (address % format.alignment != 0)
    return {address, "header", fmt::format("it is not a multiple of {}", format.alignment)};
  try {
    const uint8_t* header = context_.memory().bytes(address, format.headerBytes).data();
    const uint64_t classWord = format.classWordOf(header);
    const Shape* shape = shapes_.find(classWord);
    if (shape == nullptr) {
      return {address, "class",
              fmt::format("its class word is {}; expected a loaded class", hex(classWord))};
    }
    const Class& klass = classes_.all()[shape->classIndex];
    if (!klass.isArray())
      return {address, "size", fmt::format("this {} has an impossible size", klass.name)};
    return {address, "size",
            fmt::format("this {} claims {} elements, which do not fit here", klass.name,
                        context_.memory().read<int32_t>(address + format.headerBytes))};
  } catch (const CorruptData& damage) {
    return {address, "header", damage.what()};
  }
}

ObjectHeader HotSpotObjects::header(const Object& object) const {
  return markWords_.decode(context_.memory().readWord(object.address));
}

void HotSpotObjects::arrayData(const Object& array, std::vector<AddressRange>& chunks) const {
  const Shape* shape = shapes_.find(shapes_.format().encodeClass(array.klass->address));
  if (shape == nullptr) throw CorruptData(array.address, "the array's class is damaged");
  const Address start = array.address + shape->bytes;
  if (array.length > 0)
    chunks.push_back({start, start + (uint64_t{array.length} << shape->elementShift)});
}

const Class* HotSpotObjects::classOfMirror(const Object& mirror) const {
  const uint64_t offset = JavaLangClassPointer::_klass_offset(context_).as<uint32_t>();
  return classes_.byAddress(context_.memory().readWord(mirror.address + offset));
}

void HotSpotObjects::decodeSlots(std::span<uint64_t> slots) const {
  if (references_.needLookUp()) {
    for (uint64_t& slot : slots) slot = references_.decodeSlot(slot);
    return;
  }
  const SlotEncoding encoding = layout_.references;
  for (uint64_t& slot : slots) slot = encoding.decode(slot);
}

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<HotSpotObjects>(jvm, damage);
}

}  // namespace jddr::hotspot
