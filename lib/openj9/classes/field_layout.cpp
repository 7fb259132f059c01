#include <array>
#include <utility>

#include "openj9/classes/ram_class.h"
#include "openj9/containers/containers.h"
#include "openj9/vm.h"

// The rules are those of runtime/vm/resolvefield.cpp and ObjectFieldInfo.cpp.

namespace jddr::openj9 {
namespace {

/// In the order in which an instance has them.
enum Width : uint8_t { kDouble, kObject, kSingle };
using PerWidth = std::array<uint64_t, 3>;

constexpr uint64_t kBackfillBytes = 4;

Width widthOf(const Field& field) {
  if (field.type == JavaType::reference) return kObject;
  return bytesOf(field.type, 0) == 8 ? kDouble : kSingle;
}

PerWidth countWidths(const std::vector<Field>& fields) {
  PerWidth counts{};
  for (const Field& field : fields) ++counts[widthOf(field)];
  return counts;
}

class FieldLayout {
 public:
  FieldLayout(J9JavaVMPointer vm, J9ClassPointer ramClass)
      : vm_(vm),
        class_(ramClass),
        super_(superclassOf(ramClass)),
        slotBytes_(vm.context().objectReferences.bytes),
        bytes_{8, slotBytes_, 4} {}

  std::vector<Field> layOut() {
    const uint64_t staticFlag = AccessFlags::J9AccStatic(vm_.context());
    forEachRomField(class_.romClass(), [&](J9ROMFieldShapePointer shape) {
      (shape.modifiers().anyBitsIn(staticFlag) ? statics_ : declared_).push_back(fieldOf(shape));
    });
    placeStatics();
    if (isInterface(class_)) return statics_;
    findHiddenFields();
    placeInstanceFields();
    retypeCollectorLinks();
    // Some subclasses drop java.lang.Object's lock word, so it is listed by those that keep it.
    if (inheritsLockWord() && superclassOf(super_).isNull()) addLockWord();
    std::vector<Field> fields = std::move(declared_);
    fields.insert(fields.end(), hidden_.begin(), hidden_.end());
    checkAgainstClass(fields);
    fields.insert(fields.end(), statics_.begin(), statics_.end());
    return fields;
  }

 private:
  Field fieldOf(std::string_view name, std::string_view descriptor) const {
    Field field{utf8FromModified(name), std::string(descriptor), typeOfDescriptor(descriptor)};
    field.bytes = static_cast<uint32_t>(bytes_[widthOf(field)]);
    return field;
  }

  Field fieldOf(J9ROMFieldShapePointer shape) const {
    return fieldOf(textOf(shape.nameAndSignature().name()),
                   textOf(shape.nameAndSignature().signature()));
  }

  bool inheritsLockWord() const {
    return !super_.isNull() && lockOffsetOf(super_) && lockOffsetOf(super_) == lockOffsetOf(class_);
  }

  Field slotField(std::string_view name) const {
    return fieldOf(name, slotBytes_ == 4 ? "I" : "J");
  }

  void addHidden(Field field, Scalar offset) {
    field.offset = offset.as<uint32_t>();
    field.hidden = true;
    hidden_.push_back(std::move(field));
  }

  void addLockWord() {
    if (const auto offset = lockOffsetOf(class_)) addHidden(slotField("lockword"), *offset);
  }

  /// The VM does keep the offsets of these.
  void findHiddenFields() {
    if (!super_.isNull() && !inheritsLockWord()) addLockWord();
    if (class_.finalizeLinkOffset() != 0 && (super_.isNull() || super_.finalizeLinkOffset() == 0))
      addHidden(slotField("finalizeLink"), class_.finalizeLinkOffset());
    const std::string_view className = textOf(class_.romClass().className());
    forEachLinked(vm_.hiddenInstanceFields(), &J9HiddenInstanceFieldPointer::next,
                  [&](J9HiddenInstanceFieldPointer field) {
                    if (textOf(field.className()) == className)
                      addHidden(fieldOf(field.shape()), field.fieldOffset());
                  });
  }

  /// Until 0.30 the collector declared its list links as references, and so they are laid out, but
  /// nothing traces them. Later releases declare them as numbers.
  void retypeCollectorLinks() {
    if (countWidths(hidden_)[kObject] == 0) return;
    const std::vector<uint32_t> references = referenceOffsets(class_);
    for (Field& field : hidden_) {
      if (widthOf(field) != kObject || std::ranges::binary_search(references, field.offset))
        continue;
      const Field number = slotField(field.name);
      field.type = number.type;
      field.descriptor = number.descriptor;
    }
  }

  /// Where the inherited part ends, and the 4-byte gap in it, if any.
  std::pair<uint64_t, std::optional<uint64_t>> inheritedPart() const {
    if (super_.isNull()) return {slotBytes_, std::nullopt};
    // A class with a lock word of its own, or with none, drops java.lang.Object's.
    if (superclassOf(super_).isNull() && lockOffsetOf(super_) && !inheritsLockWord())
      return {slotBytes_, std::nullopt};
    const uint64_t end = slotBytes_ + instanceFieldBytes(super_);
    const uint64_t gap = super_.backfillOffset().bits();
    return {end, gap < end ? std::optional(gap) : std::nullopt};
  }

  /// `start` is where the fields would begin if the class were not contended.
  uint64_t contendedLineBytes(uint64_t start) const {
    const uint64_t flag = AccessFlags::J9AccClassIsContended(vm_.context()).value_or(0);
    if (!class_.romClass().extraModifiers().anyBitsIn(flag)) return 0;
    if (const auto lineBytes = vm_.dCacheLineSize()) return lineBytes->value();
    // Before 0.20 the VM asked the system each time. Only one answer gives the class its size.
    uint64_t fieldsEnd = start;
    for (const Field& field : declared_) fieldsEnd += field.bytes;
    for (const uint64_t lineBytes : {32U, 64U, 128U, 256U})
      if (alignUp(fieldsEnd + lineBytes, lineBytes) == slotBytes_ + instanceFieldBytes(class_))
        return lineBytes;
    return 0;
  }

  void placeInstanceFields() {
    auto [start, gap] = inheritedPart();
    PerWidth counts = countWidths(declared_);
    const PerWidth hidden = countWidths(hidden_);
    const Width backfilled = counts[kSingle] == 0 && slotBytes_ == 4 ? kObject : kSingle;
    uint64_t uncontendedEnd = start;
    for (const Field& field : hidden_) uncontendedEnd += field.bytes;
    if (const uint64_t lineBytes = contendedLineBytes(alignDown(uncontendedEnd, 8))) {
      start = alignDown(uncontendedEnd, 8) + lineBytes;
      gap.reset();
    } else {
      for (const Width width : {kDouble, kObject}) counts[width] += hidden[width];
      if (start % 8 != 0 && (counts[kDouble] > 0 || (slotBytes_ == 8 && counts[kObject] > 0))) {
        gap = start;
        start += kBackfillBytes;
      }
    }
    const uint64_t objects = start + counts[kDouble] * 8;
    PerWidth next{start, objects, objects + counts[kObject] * slotBytes_};
    for (Field& field : declared_) {
      const Width width = widthOf(field);
      const bool fillsGap = gap && width == backfilled;
      field.offset = static_cast<uint32_t>(fillsGap ? *std::exchange(gap, {}) : next[width]);
      if (!fillsGap) next[width] += field.bytes;
    }
  }

  /// References, then singles, each in a word; then doubles.
  void placeStatics() {
    const unsigned wordBytes = vm_.context().wordSize();
    const PerWidth counts = countWidths(statics_);
    PerWidth next{};
    next[kSingle] = counts[kObject] * wordBytes;
    next[kDouble] = alignUp(next[kSingle] + counts[kSingle] * wordBytes, 8);
    for (Field& field : statics_) {
      if (class_.ramStatics().isNull()) throw CorruptData(class_.address(), "it has no statics");
      const Width width = widthOf(field);
      field.staticAddress = class_.ramStatics().addOffset(next[width]).address();
      if (width == kObject) field.bytes = wordBytes;
      next[width] += width == kDouble ? 8 : wordBytes;
    }
  }

  void checkAgainstClass(const std::vector<Field>& fields) const {
    const uint64_t end = slotBytes_ + instanceFieldBytes(class_);
    const std::vector<uint32_t> references = referenceOffsets(class_);
    for (const Field& field : fields)
      if (field.offset + uint64_t{field.bytes} > end ||
          std::ranges::binary_search(references, field.offset) != (widthOf(field) == kObject))
        throw CorruptData(class_.address(), "the place of " + classNameOf(class_) + "." +
                                                field.name + " does not fit its J9Class");
  }

  J9JavaVMPointer vm_;
  J9ClassPointer class_;
  J9ClassPointer super_;
  uint64_t slotBytes_;  ///< Also the size of the header.
  PerWidth bytes_;
  std::vector<Field> declared_;
  std::vector<Field> hidden_;
  std::vector<Field> statics_;
};

}  // namespace

std::vector<Field> layOutFields(J9JavaVMPointer vm, J9ClassPointer ramClass) {
  return FieldLayout(vm, ramClass).layOut();
}

std::vector<uint32_t> referenceOffsets(J9ClassPointer ramClass) {
  const Context& context = ramClass.context();
  const unsigned slotBytes = context.objectReferences.bytes;
  const unsigned wordBits = context.wordSize() * 8;
  const uint32_t slots = instanceFieldBytes(ramClass) / slotBytes;
  // A short map is in the field itself, above a tag bit.
  const UDATA description = ramClass.instanceDescription();
  const bool isImmediate = description.anyBitsIn(1);
  std::vector<uint32_t> offsets;
  for (uint32_t first = 0; first < (isImmediate ? 1 : slots); first += wordBits) {
    uint64_t bits = (isImmediate ? description >> 1
                                 : UDATAPointer::cast(context, description).at(first / wordBits))
                        .bits();
    for (uint32_t slot = first; bits != 0 && slot < slots; ++slot, bits >>= 1)
      if ((bits & 1) != 0) offsets.push_back((slot + 1) * slotBytes);
  }
  return offsets;
}

std::optional<uint32_t> lockOffsetOf(J9ClassPointer ramClass) {
  const IDATA offset = ramClass.lockOffset();
  return offset.isNegative() ? std::nullopt : std::optional(offset.as<uint32_t>());
}

}  // namespace jddr::openj9
