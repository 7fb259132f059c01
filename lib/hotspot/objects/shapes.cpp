#include "hotspot/objects/shapes.h"

#include "structures/hotspot/classes.h"

namespace jddr::hotspot {
namespace {

/// The VM has the places of a mirror's own fields in variables, and in the class's table of fields.
void checkMirrorOffsets(const Context& context, const Classes& classes, Diagnostics& damage) {
  const Class* mirrors = classes.find("java.lang.Class");
  if (mirrors == nullptr) return;
  Diagnostics reportedWithItsFields;
  reportedWithItsFields.attempt({}, [&] {
    for (const auto& [name, offset] :
         {std::pair("klass", JavaLangClassPointer::_klass_offset(context)),
          std::pair("oop_size", JavaLangClassPointer::_oop_size_offset(context))}) {
      const Field* field = classes.instanceField(*mirrors, name);
      if (field != nullptr && offset != field->offset)
        damage.add(mirrors->address,
                   std::string("the VM has two places for java.lang.Class's field ") + name);
    }
  });
}

}  // namespace

Shapes::Shapes(const Context& context, const Classes& classes, Diagnostics& damage)
    : context_(context),
      format_(context),
      mirrorSizeOffset_(JavaLangClassPointer::_oop_size_offset(context).as<uint32_t>()) {
  std::vector<ShapeIndex<Shape>::Entry> entries;
  entries.reserve(classes.all().size());
  for (const Class& klass : classes.all()) {
    damage.attempt(klass.name, [&] {
      const KlassLayout layout(context, klass.address);
      const uint64_t classWord = format_.encodeClass(klass.address);
      // Interfaces and abstract classes may lie outside the reach of a class word.
      if (layout.bytes == 0 || format_.classPointers.decode(classWord) != klass.address) return;
      const uint32_t bytes = klass.isArray() ? layout.bytes : klass.instanceBytes;
      if (bytes > kMaxShapeValue || klass.index > kMaxShapeValue)
        throw CorruptData(klass.address, "its instances cannot be that large");
      Shape shape;
      shape.bytes = bytes & kMaxShapeValue;
      shape.classIndex = klass.index & kMaxShapeValue;
      shape.kind = kindOf(classes, klass);
      shape.elementShift = layout.elementShift & 3;
      entries.push_back({classWord, shape});
    });
  }
  index_ = ShapeIndex<Shape>(std::move(entries));
  checkMirrorOffsets(context, classes, damage);
}

Shape::Kind Shapes::kindOf(const Classes& classes, const Class& klass) {
  // FillerObject and FillerElement[].
  if (klass.name.starts_with("jdk.internal.vm.Filler")) {
    hasFillerClasses_ = true;
    if (klass.kind == ClassKind::primitiveArray) return Shape::Kind::fillerArray;
    if (klass.kind == ClassKind::instance) return Shape::Kind::filler;
  }
  if (klass.isArray()) return Shape::Kind::array;
  if (klass.name == "java.lang.Class") return Shape::Kind::mirror;
  if (klass.name != "jdk.internal.vm.StackChunk") return Shape::Kind::instance;
  const Field* size = classes.instanceField(klass, "size");
  if (size == nullptr) throw CorruptData(klass.address, "it has no field 'size'");
  chunkSizeOffset_ = size->offset;
  return Shape::Kind::stackChunk;
}

AddressRange Shapes::stackOfChunk(const Shape& shape, const uint8_t* chunk) const {
  const uint64_t words = load<uint32_t>(chunk + chunkSizeOffset_, format_.byteOrder);
  return {shape.bytes, uint64_t{shape.bytes} + words * format_.wordSize};
}

Step Shapes::measureRare(const Shape& shape, const uint8_t* object, uint64_t available) const {
  if (shape.kind == Shape::Kind::filler)
    return {Step::Kind::free, shape.classIndex, 0, shape.bytes};
  if (shape.kind == Shape::Kind::fillerArray) {
    Step step = measureArray(shape, object, available, format_.byteOrder);
    if (step.kind == Step::Kind::object) step.kind = Step::Kind::free;
    return step;
  }
  const bool isMirror = shape.kind == Shape::Kind::mirror;
  const uint64_t sizeOffset = isMirror ? mirrorSizeOffset_ : chunkSizeOffset_;
  if (available < sizeOffset + sizeof(uint32_t)) return {};
  const uint64_t sizeBytes =
      uint64_t{load<uint32_t>(object + sizeOffset, format_.byteOrder)} * format_.wordSize;
  if (isMirror) {
    if (sizeBytes < shape.bytes || sizeBytes % format_.alignment != 0) return {};
    return {Step::Kind::object, shape.classIndex, 0, sizeBytes};
  }
  // A bitmap follows the stack, with a bit for each place where a reference could be.
  const uint64_t bits = alignUp(sizeBytes / context_.objectReferences.bytes, format_.wordSize * 8);
  return {Step::Kind::object, shape.classIndex, 0,
          alignUp(shape.bytes + sizeBytes + bits / 8, format_.alignment)};
}

}  // namespace jddr::hotspot
