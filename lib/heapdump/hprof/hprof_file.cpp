#include <numeric>

#include "base/text.h"
#include "heapdump/hprof/sizes.h"
#include "heapdump/hprof/stacks.h"
#include "jdk/library.h"
#include "jvm/shape_index.h"

namespace jddr::hprof {
namespace {

using heapdump::Listed;

constexpr std::string_view kSurveySection = "survey";
// Marks a place in the file where an address is expected: a static's value, an array's elements.
constexpr uint64_t kInFile = uint64_t{1} << 63;
// A record has its own class's fields first, so only their distance from its end is the same in
// every subclass. Field::offset counts back from this.
constexpr uint32_t kEndOfFields = 1U << 31;
constexpr uint32_t kNoInstances = UINT32_MAX;

/// What a pass needs to know of a class.
struct Shape {
  uint32_t index = 0;
  uint32_t fieldBytes = kNoInstances;
  uint32_t instanceBytes = 0;
  uint32_t mirrorBytes = 0;
  uint32_t stackSizeAt = 0;  ///< Of a StackChunk: where in the record its size is.
  bool isObjectArray = false;
};

class HprofFile : public heapdump::ObjectFile {
 public:
  HprofFile(Dump& dump, const heapdump::Options& options, Work& work)
      : ObjectFile(dump.file, options, work), outline_(readOutline(dump, options.number)) {
    if (!stored_.load(kSurveySection, fingerprint_, work, survey_))
      survey_ = surveyHeap(outline_, dump.truncated, work);
    dump.damage.merge(survey_.damage);
    entries_ = readClassEntries(outline_, survey_.classes, dump.damage);
    sizes_ = workOutSizes(outline_, survey_, entries_, options.layout, dump.damage);
    layout_ = sizes_.layout;
    spread_.merge(survey_.spread);
    addClasses();
    spread_.tidy();
    if (options.layout.empty()) takeNotedSizes();
    reportClassless(dump.damage);
    if (const NoteRows vm = outline_.notes("vm", 5); !vm.empty() && vm[0][4] != 0)
      dump.damage.warn(
          "the file was written with --redact, so all its text and arrays of numbers read as "
          "zeros");
    isWhole_ = dump.damage.complete();
    dump.target.pointerSize = sizes_.wordBytes;
    dump.writer = "version " + outline_.version + (outline_.noteTexts.empty() ? "" : ", by jddr");
  }

  StoredForm form() const override { return {outline_.idBytes, std::endian::big, textOrder_}; }
  bool mayOmitTargets() const override { return isWhole_ && outline_.noteTexts.empty(); }
  unsigned arrayBase(JavaType type) const override { return sizes_.arrayBases[typeCodeOf(type)]; }

  Loader bootLoader() const override {
    const NoteRows vm = outline_.notes("vm", 6);
    return {0, vm.empty() ? 0 : vm[0][5], true};
  }

  VmKind vmKind() const override {
    if (findEntry(entries_, "java.lang.J9VMInternals") != nullptr) return VmKind::openj9;
    const ClassEntry* object = findEntry(entries_, "java.lang.Object");
    const bool isAndroid =
        outline_.version == "1.0.3" || (object && object->hasField("shadow$_klass_"));
    return isAndroid ? VmKind::art : VmKind::hotspot;
  }

  VmInfo info(const Jvm& jvm) const override {
    VmInfo info;
    if (const NoteRows rows = outline_.notes("vm", 4); !rows.empty()) {
      info = {std::string(outline_.text(rows[0][0])), std::string(outline_.text(rows[0][1])),
              std::string(outline_.text(rows[0][2]))};
      if (rows[0][3] != 0) info.maxHeapBytes = rows[0][3];
    }
    describeVmByProperties(jvm, info);
    info.compressedReferences = layout_.references.bytes < sizes_.wordBytes;
    return info;
  }

  std::vector<Field> declaredFields(const Class& klass) const override {
    std::vector<Field> fields;
    if (klass.index >= entries_.size()) return fields;
    const ClassEntry& entry = entries_[klass.index];
    const auto add = [&](const Member& member) -> Field& {
      return fields.emplace_back(Field{.name = utf8FromModified(member.name),
                                       .type = member.type,
                                       .bytes = bytesOf(member.type, outline_.idBytes),
                                       .hasVmOffset = false});
    };
    for (const Member& member : entry.statics)
      if (member.isField()) add(member).staticAddress = kInFile | member.position;
    // The record of a class has none of the values that its java.lang.Class object had.
    if (klass.index == mirrorClass_) return fields;
    if (!entry.fieldBytes)
      throw CorruptData(entry.id, "the file has lost a superclass of " + entry.name);
    uint32_t offset = kEndOfFields - *entry.fieldBytes;
    for (const Member& member : entry.fields) {
      Field& field = add(member);
      field.offset = std::exchange(offset, offset + field.bytes);
      // The file has no types of references, and this one tells how text is stored.
      if (member.name == "value" && entry.hasField("coder")) field.descriptor = "[B";
    }
    return fields;
  }

  uint32_t placeInRecord(const Class& klass, uint32_t fieldOffset) const override {
    return fieldsStart() + entries_[klass.index].fieldBytes.value_or(0) -
           (kEndOfFields - fieldOffset);
  }

  Bytes bytes(Address base, uint64_t offset, uint64_t size) const override {
    if ((base & kInFile) != 0) {
      const uint64_t start = base - kInFile + offset;
      if (start <= file_.size() && size <= file_.size() - start) return file_.subspan(start, size);
    } else if (const uint64_t position = recordAt(base).position;
               Entry{file_[position]} == Entry::instance) {
      const uint64_t fieldBytes = big<uint32_t>(&file_[position + fieldsStart() - 4]);
      const uint64_t fromEnd = kEndOfFields - offset;
      if (fromEnd <= fieldBytes && size <= fromEnd)
        return file_.subspan(position + fieldsStart() + fieldBytes - fromEnd, size);
    }
    throw CorruptData(base & ~kInFile, "the file has no such field of this object");
  }

  AddressRange elementsOf(const Object& array) const override {
    const uint64_t position = recordAt(array.address).position;
    const Entry tag{file_[position]};
    if (tag != Entry::objectArray && tag != Entry::primitiveArray)
      throw CorruptData(array.address, "the file was written without this array's elements");
    const uint64_t start = kInFile + position + fieldsStart() -
                           (tag == Entry::primitiveArray ? outline_.idBytes - 1 : 0);
    return {start,
            start + uint64_t{array.length} * bytesOf(array.klass->elementType, outline_.idBytes)};
  }

  std::unique_ptr<Threads> threads(const Jvm& jvm, Diagnostics& damage) const override {
    return readThreads(jvm, outline_, survey_, damage);
  }

  std::unique_ptr<Roots> roots(const Jvm& jvm) const override {
    return readRoots(jvm, outline_, survey_, entries_, isWhole_);
  }

  /// From the survey, unless some objects must be sized one by one.
  std::vector<Tally> census(Work& work) const override {
    if (hasUnusualSizes_ || sizes_.leastArrayBytes != 0 ||
        layout_.alignment > ArrayTally::kResidues)
      return ObjectFile::census(work);
    std::vector<Tally> tallies(classes_.size());
    for (const InstanceTally& each : survey_.instances)
      if (const Shape* shape = shapeOfInstance(each.classId, each.fieldBytes))
        tallies[shape->index] += {each.count, each.count * shape->instanceBytes};
    for (const ArrayTally& each : survey_.arrays) {
      const auto code = static_cast<uint8_t>(each.elementCode);
      const std::optional<uint32_t> index = classOfArray(each.classId, code);
      if (!index) continue;
      const unsigned width = bytesOfCode(code, layout_.references.bytes);
      tallies[*index].bytes += each.elements * width;
      for (uint64_t residue = 0; residue < each.counts.size(); ++residue)
        tallies[*index] +=
            {each.counts[residue],
             each.counts[residue] * (sizes_.ofArray(code, residue) - residue * width)};
    }
    for (const uint32_t bytes : sizes_.mirrorBytes)
      if (bytes != 0) tallies[mirrorClass_] += {1, bytes};
    return tallies;
  }

  void save(SectionWriter& index, Work& work) const override {
    index.section(kSurveySection, fingerprint_, survey_);
    ObjectFile::save(index, work);
  }

 private:
  unsigned fieldsStart() const { return 2 * outline_.idBytes + 9; }

  void addClasses() {
    shapes_ = ShapeTable<Shape>(entries_.size());
    std::unordered_map<Address, ClassState> states;
    for (const auto& row : outline_.notes("classes", 4))
      states[row[0]] = static_cast<ClassState>(row[3] & 3);
    for (const ClassEntry& entry : entries_) {
      Class klass = classNamed(entry.name);
      std::tie(klass.address, klass.superAddress, klass.loader) =
          std::tie(entry.id, entry.superId, entry.loader);
      const size_t index = classes_.size();
      klass.state = states[entry.id];
      if (!klass.isArray()) klass.instanceBytes = sizes_.instanceBytes[index];
      if (sizes_.mirrorBytes[index] != 0) spread_.add(klass.mirror = entry.id);
      shapes_.insert(entry.id,
                     {static_cast<uint32_t>(index),
                      klass.isArray() ? kNoInstances : entry.fieldBytes.value_or(kNoInstances),
                      klass.instanceBytes, sizes_.mirrorBytes[index], stackSizeIn(entry),
                      klass.kind == ClassKind::objectArray});
      addClass(std::move(klass));
    }
    mirrorClass_ = indexOrAdded({.name = "java.lang.Class"});
    for (const char letter : kPrimitiveLetters) {
      const JavaType type{letter};
      primitiveArrays_[typeCodeOf(type)] =
          indexOrAdded(classNamed(std::string(nameOf(type)) + "[]"));
    }
    const ClassEntry* utf16 = findEntry(entries_, "java.lang.StringUTF16");
    const Member* shift = utf16 != nullptr ? utf16->staticNamed("HI_BYTE_SHIFT") : nullptr;
    if (shift != nullptr && shift->value != 0) textOrder_ = std::endian::big;
  }

  uint32_t indexOrAdded(Class klass) {
    const auto found = std::ranges::find(classes_, klass.name, &Class::name);
    return found != classes_.end() ? found->index : addClass(std::move(klass));
  }

  /// An unmounted virtual thread's stack lies inside its StackChunk, whose `size` counts its words.
  uint32_t stackSizeIn(const ClassEntry& entry) {
    if (entry.name != kStackChunkClass || !entry.fieldBytes || !outline_.noteTexts.empty())
      return 0;
    uint32_t place = fieldsStart();
    for (const Member& field : entry.fields) {
      if (field.name == "size" && field.type == JavaType::integer) {
        hasUnusualSizes_ |=
            std::ranges::count(survey_.instances, entry.id, &InstanceTally::classId) != 0;
        return place;
      }
      place += bytesOf(field.type, outline_.idBytes);
    }
    return 0;
  }

  /// After the stack comes a bit for each place in it where a reference could be.
  uint64_t bytesOfStackChunk(const Shape& shape, uint64_t words) const {
    const uint64_t stackBytes = words * outline_.idBytes;
    const uint64_t bitmapBytes = alignUp(stackBytes / layout_.references.bytes, 64) / 8;
    return alignUp(shape.instanceBytes + stackBytes + bitmapBytes, layout_.alignment);
  }

  void takeNotedSizes() {
    const NoteRows rows = outline_.notes("sizes", 2);
    notedSizes_ = ShapeTable<uint64_t>(rows.size());
    for (const auto& row : rows)
      if (row[0] != 0) notedSizes_.insert(row[0], row[1]);
    hasUnusualSizes_ |= !rows.empty();
  }

  const Shape* shapeOfInstance(Address classId, uint64_t fieldBytes) const {
    const Shape* shape = shapes_.find(classId);
    return shape != nullptr && shape->fieldBytes == fieldBytes && fieldBytes != kNoInstances
               ? shape
               : nullptr;
  }

  std::optional<uint32_t> classOfArray(Address classId, uint8_t elementCode) const {
    if (elementCode != kReferenceCode) return primitiveArrays_[elementCode];
    const Shape* shape = shapes_.find(classId);
    return shape != nullptr && shape->isObjectArray ? std::optional(shape->index) : std::nullopt;
  }

  void reportClassless(Diagnostics& damage) {
    for (const InstanceTally& each : survey_.instances)
      if (shapeOfInstance(each.classId, each.fieldBytes) == nullptr) classless_ += each.count;
    for (const ArrayTally& each : survey_.arrays)
      if (!classOfArray(each.classId, static_cast<uint8_t>(each.elementCode)))
        classless_ += std::accumulate(each.counts.begin(), each.counts.end(), uint64_t{0});
    if (classless_ != 0)
      damage.add(fmt::format("{} left out, as the file has no class that fits",
                             countOf(classless_, "object is", "objects are")));
  }

  /// The last piece is the classes.
  size_t pieceCount() const override { return survey_.pieces.size() + 1; }

  void list(size_t piece, Batches& batches) const override {
    if (piece < survey_.pieces.size())
      return withIdType(outline_.idBytes,
                        [&](auto id) { listObjects<decltype(id)>(piece, batches); });
    for (size_t index = 0; index < entries_.size(); ++index)
      if (sizes_.mirrorBytes[index] != 0)
        batches.add({entries_[index].id, entries_[index].position});
  }

  template <class Id>
  void listObjects(size_t piece, Batches& batches) const {
    using Form = EntryForm<Id>;
    const bool allFit = classless_ == 0;
    const auto visit = [&](const uint8_t* entry) __attribute__((always_inline)) {
      const Entry tag{*entry};
      const bool isListed =
          tag == Entry::instance
              ? allFit || shapeOfInstance(Form::classOfInstance(entry), Form::fieldBytes(entry))
          : tag == Entry::objectArray
              ? allFit || classOfArray(Form::classOfArray(entry), kReferenceCode)
              : tag == Entry::primitiveArray || tag == Entry::arrayWithoutData;
      if (isListed)
        batches.add({Form::address(entry), static_cast<uint64_t>(entry - file_.data())});
    };
    for (const AddressRange& whole : survey_.pieces[piece])
      walkEntries<Id>(file_, whole, whole.end, visit);
  }

  void sizeUp(std::span<const Listed> records, HeapObject* objects) const override {
    withIdType(outline_.idBytes, [&](auto id) {
      for (size_t i = 0; i < records.size(); ++i)
        objects[i] = objectOf<decltype(id)>(records[i].address, &file_[records[i].position]);
    });
    if (!hasUnusualSizes_) return;
    for (HeapObject& object : std::span(objects, records.size()))
      if (const uint64_t* noted = notedSizes_.find(object.address)) object.bytes = *noted;
  }

  template <class Id>
  [[gnu::always_inline]] HeapObject objectOf(Address address, const uint8_t* entry) const {
    using Form = EntryForm<Id>;
    const Entry tag{*entry};
    if (tag == Entry::instance) {
      const Shape& shape = *shapes_.find(Form::classOfInstance(entry));
      if (shape.stackSizeAt != 0) [[unlikely]]
        return {address, bytesOfStackChunk(shape, big<uint32_t>(entry + shape.stackSizeAt)),
                shape.index};
      return {address, shape.instanceBytes, shape.index};
    }
    if (tag == Entry::classDump) return {address, shapes_.find(address)->mirrorBytes, mirrorClass_};
    const bool ofObjects = tag == Entry::objectArray;
    const uint8_t code = ofObjects ? kReferenceCode : Form::elementCode(entry);
    return {address, sizes_.ofArray(code, Form::length(entry)),
            ofObjects ? shapes_.find(Form::classOfArray(entry))->index : primitiveArrays_[code],
            Form::length(entry)};
  }

  Outline outline_;
  Survey survey_;
  std::vector<ClassEntry> entries_;  ///< By Class::index. Classes that were added have none.
  Sizes sizes_;
  ShapeTable<Shape> shapes_{0};
  ShapeTable<uint64_t> notedSizes_{0};
  std::array<uint32_t, 12> primitiveArrays_{};  ///< By type code.
  uint32_t mirrorClass_ = 0;
  uint64_t classless_ = 0;
  std::endian textOrder_ = std::endian::little;
  bool hasUnusualSizes_ = false;
  bool isWhole_ = true;
};

}  // namespace
}  // namespace jddr::hprof

std::unique_ptr<jddr::heapdump::ObjectFile> jddr::heapdump::readHprof(Dump& dump,
                                                                      const Options& options,
                                                                      Work& work) {
  return std::make_unique<hprof::HprofFile>(dump, options, work);
}
