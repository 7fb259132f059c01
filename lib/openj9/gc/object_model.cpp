#include "openj9/gc/object_model.h"

#include "jdk/java_field.h"
#include "openj9/classes/ram_class.h"
#include "openj9/gc/collector.h"

namespace jddr::openj9::gc {
namespace {

std::optional<std::string> nameOfLayout(const Parsed& array) {
  if (array.length == 0) return std::nullopt;
  switch (array.extent.layout) {
    case ArrayLayout::offHeap: return "off-heap";
    case ArrayLayout::discontiguous: return "discontiguous";
    case ArrayLayout::hybrid: return "hybrid";
    default: return std::nullopt;
  }
}

}  // namespace

J9ObjectModel::J9ObjectModel(const Jvm& jvm, Diagnostics& damage)
    : jvm_(jvm),
      classes_(jvm.classes()),
      parser_(jvm, damage),
      layout_{.references = jvm.context().objectReferences,
              .classPointers = jvm.context().classReferences,
              .alignment = parser_.format().alignment,
              .objectHeaderBytes = parser_.format().slotBytes,
              .arrayHeaderBytes = parser_.format().contiguousHeaderBytes,
              .minimumFieldBytes = 4} {
  if (policyOf(jvm) == Policy::metronome) segregatedRegions_ = readVmRegions(jvm, damage);
}

unsigned J9ObjectModel::arrayBase(JavaType /*elementType*/) const {
  return layout_.arrayHeaderBytes;
}

Parsed J9ObjectModel::parseObject(Address address) const {
  if (address % parser_.format().wordBytes != 0)  // One on a stack is aligned no better.
    throw CorruptData(address, "no object starts at an address that is not aligned");
  const Parsed parsed = parser_.parse(address);
  if (parsed.kind == Parsed::Kind::missing)
    jvm_.memory().bytes(address, parser_.format().minimumBytes);  // Throws with the cause.
  if (parsed.kind == Parsed::Kind::hole)
    throw CorruptData(address, "this is a hole, not an object");
  if (parsed.kind != Parsed::Kind::object)
    throw CorruptData(address, parser_.explain(address).message);
  if (parsed.shape->unloaded) throw CorruptData(address, "this object's class has been unloaded");
  return parsed;
}

Object J9ObjectModel::objectAt(Address address) const {
  address = parser_.forwarding().follow(address);
  const Parsed parsed = parseObject(address);
  const VmRegion* region = findByAddress(segregatedRegions_, address);
  const uint64_t heapBytes =
      region != nullptr && region->hasCells() ? cellBytesOf(*region) : parsed.heapBytes;
  return {address, &classes_.all()[parsed.shape->classIndex],
          heapBytes + parsed.extent.externalBytes, parsed.length};
}

ObjectHeader J9ObjectModel::header(const Object& object) const {
  const ObjectFormat& format = parser_.format();
  const Parsed parsed = parseObject(object.address);
  const uint64_t word = parsed.classSlot;
  ObjectHeader header{.word = word, .lock = lockState(object)};
  if ((word & (format.hashedBit | format.movedBit)) != 0) {
    header.identityHash = identityHash(object, parsed);
    header.flags.emplace_back("hashed");
  }
  if ((word & format.movedBit) != 0) header.flags.emplace_back("moved");
  // The bits that hold a young object's age say whether an old one is remembered.
  if (tenureRange(jvm_).contains(object.address)) {
    if ((word & format.ageMask) != 0) header.flags.emplace_back("remembered");
  } else if (hasNursery(jvm_)) {
    header.age = static_cast<unsigned>((word & format.ageMask) >> std::countr_zero(format.ageMask));
  }
  if (parser_.forwarding().isSelfForwarded(word)) header.flags.emplace_back("self-forwarded");
  if (const auto layout = nameOfLayout(parsed)) header.flags.push_back(*layout);
  return header;
}

int32_t J9ObjectModel::identityHash(const Object& object, const Parsed& parsed) const {
  if ((parsed.classSlot & parser_.format().movedBit) == 0)
    return hashOfAddress(jvm_, object.address);
  const uint64_t offset =
      object.klass->isArray()
          ? parsed.extent.hashOffset
          : J9ClassPointer(jvm_.context(), object.klass->address).backfillOffset().bits();
  return jvm_.memory().read<int32_t>(object.address + offset);
}

std::string J9ObjectModel::lockState(const Object& object) const {
  const Context& context = jvm_.context();
  const auto offset = lockOffsetOf({context, object.klass->address});
  if (!offset || object.klass->isArray()) return "no lock word";
  const VoidPointer word = ObjectMonitorReferencePointer(context, object.address + *offset).at(0);
  if (word.anyBitsIn(GcConstants::OBJECT_HEADER_LOCK_INFLATED(context))) return "inflated";
  if (word.untag(GcConstants::OBJECT_HEADER_LOCK_BITS_MASK(context)).isNull()) return "unlocked";
  if (word.anyBitsIn(GcConstants::OBJECT_HEADER_LOCK_RESERVED(context))) return "reserved";
  return word.anyBitsIn(GcConstants::OBJECT_HEADER_LOCK_LEARNING(context).value_or(0)) ? "learning"
                                                                                       : "thin";
}

void J9ObjectModel::arrayData(const Object& array, std::vector<AddressRange>& chunks) const {
  const ObjectFormat& format = parser_.format();
  const uint64_t bytes =
      uint64_t{array.length} * bytesOf(array.klass->elementType, format.slotBytes);
  if (bytes == 0) return;
  const Address headerEnd = array.address + format.contiguousHeaderBytes;
  if (bytes <= format.maxContiguousDataBytes) {
    chunks.push_back({headerEnd, headerEnd + bytes});
  } else if (format.offHeap) {
    // Null while the array is being allocated.
    if (const Address data = jvm_.memory().readWord(headerEnd - format.wordBytes))
      chunks.push_back({data, data + bytes});
  } else {
    const ObjectReferencePointer leaves(jvm_.context(),
                                        array.address + format.discontiguousHeaderBytes);
    for (uint64_t done = 0; done < bytes; done += format.leafBytes) {
      const Address leaf = leaves.at(done / format.leafBytes).address();
      if (leaf == 0) break;  // The same.
      chunks.push_back({leaf, leaf + std::min(format.leafBytes, bytes - done)});
    }
  }
}

const Class* J9ObjectModel::classOfMirror(const Object& mirror) const {
  constexpr JavaField kMirrored{"java.lang.Class", "vmRef"};
  if (mirror.klass->name != kMirrored.owner) return nullptr;
  const Field& field = fieldOf(classes_, *mirror.klass, kMirrored);
  return classes_.byAddress(jvm_.memory().readUnsigned(mirror.address + field.offset, field.bytes));
}

void J9ObjectModel::decodeSlots(std::span<uint64_t> slots) const {
  const unsigned shift = layout_.references.shift;
  for (uint64_t& slot : slots) slot <<= shift;
  if (parser_.forwarding().active())
    for (uint64_t& slot : slots) slot = decodeHandle(slot);
}

Address J9ObjectModel::decodeHandle(uint64_t word) const {
  return word == 0 ? 0 : parser_.forwarding().follow(word);
}

std::unique_ptr<ObjectModel> readObjectModel(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<J9ObjectModel>(jvm, damage);
}

}  // namespace jddr::openj9::gc
