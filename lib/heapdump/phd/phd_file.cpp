#include <map>

#include "base/text.h"
#include "heapdump/hprof/class_entries.h"
#include "heapdump/phd/phd_survey.h"
#include "jvm/shape_index.h"

namespace jddr::phd {
namespace {

using heapdump::Listed;

constexpr std::string_view kSurveySection = "survey";
constexpr uint32_t kAlignment = 8;
constexpr uint32_t kLeastObjectBytes = 16;

/// The classes of an instance and of an array, by what their records name.
struct ClassIndexes {
  uint32_t ofInstance = 0;
  uint32_t ofArray = 0;
};

class NoThreads : public Threads {
 public:
  const std::vector<Thread>& all() const override { return none_; }
  std::vector<Thread> virtualThreads(Work& /*work*/) const override { return {}; }
  std::vector<Frame> frames(const Thread& /*thread*/, Diagnostics& /*diagnostics*/) const override {
    return {};
  }
  std::vector<std::vector<FrameSlot>> slots(const Thread& /*thread*/,
                                            Diagnostics& /*diagnostics*/) const override {
    return {};
  }
  std::vector<Monitor> monitors(Diagnostics& /*diagnostics*/) const override { return {}; }
  DumpCause dumpCause(Diagnostics& /*diagnostics*/) const override { return {.isRecorded = false}; }
  std::optional<CodeLocation> locateCode(Address /*address*/) const override { return {}; }

 private:
  std::vector<Thread> none_;
};

class KnownRoots : public Roots {
 public:
  KnownRoots(const Jvm& jvm, Address bootLoader, const Jvm* log) : log_(log) {
    heapdump::addPermanentRoots(jvm, bootLoader, roots_);
    if (log == nullptr) return;
    for (const Thread& thread : log->threads().all())
      if (thread.object != 0) roots_.push_back({RootKind::thread, thread.object, 0, &thread});
  }

  std::vector<Root> strongRoots(Work& work) const override {
    work.diagnostics.warn(
        fmt::format("a PHD has no roots and no names of fields: the JDK's classes{} are taken for "
                    "roots, and so is whatever nothing else holds{}",
                    log_ != nullptr ? " and the javacore's threads" : "",
                    log_ != nullptr ? "" : "; --with JAVACORE adds the threads"));
    return roots_;
  }
  std::vector<HiddenEdge> hiddenEdges(Work& /*work*/) const override { return {}; }
  bool lacksSome() const override { return true; }

 private:
  const Jvm* log_;
  std::vector<Root> roots_;
};

class PhdFile : public heapdump::ObjectFile {
 public:
  PhdFile(Dump& dump, const heapdump::Options& options, Work& work)
      : ObjectFile(dump.file, options, work), header_(readHeader(dump)), log_(options.log) {
    if (options.number > 1) throw UsageError("{} has only 1 heap dump", dump.path);
    if (!stored_.load(kSurveySection, fingerprint_, work, survey_))
      survey_ = surveyHeap(file_, header_, work);
    needsShapes_ = true;
    spread_ = survey_.spread;
    layout_ = {.references = {survey_.referenceBytes},
               .classPointers = {survey_.referenceBytes},
               .objectHeaderBytes = survey_.referenceBytes * (header_.hashesAll ? 3 : 1),
               .arrayHeaderBytes = survey_.arrayHeaderBytes,
               .minimumFieldBytes = 4,
               .origin = "the sizes that it records"};
    addRecordedClasses();
    addUsedClasses(dump.damage);
    dump.target.pointerSize = header_.wordBytes;
    dump.writer = fmt::format("version {}", header_.version);
    dump.truncated = survey_.last == Record::Kind::cut;
    if (survey_.last != Record::Kind::end)
      dump.damage.add(fmt::format("{} is {} after {}, and nothing later can be read", dump.path,
                                  dump.truncated ? "cut short" : "damaged",
                                  humanBytes(survey_.pieces.back().position)));
    isWhole_ = dump.damage.complete();
    if (log_ != nullptr) requireSameMoment(dump);
  }

  VmKind vmKind() const override { return VmKind::openj9; }
  Loader bootLoader() const override { return {bootLoader_, bootLoader_, true}; }
  StoredForm form() const override { return {header_.wordBytes, std::endian::big}; }
  bool listsReferences() const override { return true; }
  bool mayOmitTargets() const override { return isWhole_; }
  unsigned arrayBase(JavaType /*elementType*/) const override { return layout_.arrayHeaderBytes; }
  std::vector<Field> declaredFields(const Class& /*klass*/) const override { return {}; }
  uint32_t placeInRecord(const Class& /*klass*/, uint32_t /*fieldOffset*/) const override {
    return 0;
  }

  Bytes bytes(Address base, uint64_t /*offset*/, uint64_t /*size*/) const override {
    throw CorruptData(base, "a PHD has no field values");
  }
  AddressRange elementsOf(const Object& array) const override {
    throw CorruptData(array.address, "a PHD has no elements of arrays");
  }

  VmInfo info(const Jvm& /*jvm*/) const override {
    if (log_ != nullptr) return log_->info();
    return {.javaVersion = javaVersionOfOpenJ9(header_.build),
            .build = header_.build,
            .compressedReferences = layout_.references.bytes < header_.wordBytes};
  }

  std::unique_ptr<Threads> threads(const Jvm& /*jvm*/, Diagnostics& /*damage*/) const override {
    return std::make_unique<NoThreads>();
  }

  std::unique_ptr<Roots> roots(const Jvm& jvm) const override {
    return std::make_unique<KnownRoots>(jvm, bootLoader_, log_);
  }

  size_t listReferences(const HeapObject& object, std::vector<Address>& targets) const override {
    const Record record = readAt(recordAt(object.address));
    const Class& klass = classes_[object.classIndex];
    const size_t first = targets.size();
    for (uint32_t index = 0; index < record.referenceCount; ++index)
      targets.push_back(referenceAt(header_, record, index));
    // Old releases list an instance's class first.
    if (record.kind == Record::Kind::instance && targets.size() > first &&
        targets[first] == klass.address)
      targets.erase(targets.begin() + static_cast<ptrdiff_t>(first));
    // A Reference's first field is its referent, but a null one is not listed. So where a subclass
    // has fields of its own, a single reference may be one of those, and is taken to be strong.
    const uint32_t plainBytes = referenceSizes_[object.classIndex];
    return plainBytes != 0 && targets.size() - first > (klass.instanceBytes > plainBytes ? 1 : 0)
               ? 1
               : 0;
  }

  void save(SectionWriter& index, Work& work) const override {
    index.section(kSurveySection, fingerprint_, survey_);
    ObjectFile::save(index, work);
  }

 private:
  static uint32_t occupied(uint64_t bytes) {
    return static_cast<uint32_t>(
        std::clamp<uint64_t>(alignUp(bytes, kAlignment), kLeastObjectBytes, 1U << 31));
  }

  Record readAt(const Listed& listed) const {
    Place place{listed.position};
    Record record = readRecord(file_, header_, place);
    record.address = listed.address;
    return record;
  }

  void addRecordedClasses() {
    for (Place place : survey_.classes) {
      const Record record = readRecord(file_, header_, place);
      Class klass = hprof::classNamed(hprof::nameOfLoaded(record.name));
      klass.address = klass.mirror = record.address;
      klass.superAddress = record.classAddress;
      if (record.referenceCount != 0) klass.loader = referenceAt(header_, record, 0);
      if (!klass.isArray()) klass.instanceBytes = occupied(record.bytes);
      byAddress_.emplace(record.address, addClass(std::move(klass)));
    }
    // Since IBM Java 6, a class's first reference is to its loader.
    const auto loaderOf = [&](std::string_view name) {
      const auto found = std::ranges::find(classes_, name, &Class::name);
      return found == classes_.end() ? 0 : found->loader;
    };
    bootLoader_ = loaderOf("java.lang.Object");
    if (bootLoader_ != loaderOf("java.lang.String") || byAddress_.contains(bootLoader_))
      bootLoader_ = 0;
    if (bootLoader_ == 0)
      for (Class& klass : classes_) klass.loader = 0;
  }

  uint32_t indexOrAdded(Class klass) {
    const auto [found, isNew] = byName_.try_emplace({klass.name, klass.loader});
    return isNew ? found->second = addClass(std::move(klass)) : found->second;
  }

  void addUsedClasses(Diagnostics& damage) {
    for (const Class& klass : classes_)
      byName_.try_emplace({klass.name, klass.loader}, klass.index);
    mirrorClass_ = indexOrAdded(
        {.name = "java.lang.Class", .loader = bootLoader_, .instanceBytes = kLeastObjectBytes});
    for (const char letter : hprof::kPrimitiveLetters) {
      Class array = hprof::classNamed(std::string(nameOf(JavaType{letter})) + "[]");
      array.loader = bootLoader_;
      primitiveArrays_[hprof::typeCodeOf(JavaType{letter})] = indexOrAdded(std::move(array));
    }
    indexes_ = ShapeTable<ClassIndexes>(survey_.used.size());
    uint64_t lost = 0;
    for (const UsedClass& used : survey_.used) {
      const auto known = byAddress_.find(used.address);
      const bool isLost =
          known == byAddress_.end() || (used.hasInstances && classes_[known->second].isArray());
      lost += isLost ? 1 : 0;
      ClassIndexes indexes{
          isLost
              ? addClass({.name = fmt::format("<class {:#x}>", used.address),
                          .loader = bootLoader_,
                          .instanceBytes = occupied(used.leastGap >> 20 != 0 ? 0 : used.leastGap)})
              : known->second};
      if (used.hasArrays)
        indexes.ofArray = indexOrAdded({.name = classes_[indexes.ofInstance].name + "[]",
                                        .kind = ClassKind::objectArray,
                                        .loader = classes_[indexes.ofInstance].loader});
      if (used.address != 0) indexes_.insert(used.address, indexes);
    }
    if (lost != 0)
      damage.add(
          fmt::format("a PHD has its classes last, and {} lost: they have no names, and "
                      "their sizes are from their addresses",
                      countOf(lost, "is", "are")));
    for (const Class& klass : classes_) referenceSizes_.push_back(referenceSizeOf(&klass));
  }

  /// The size of the plain soft, weak or phantom Reference that it extends, or 0.
  uint32_t referenceSizeOf(const Class* klass) const {
    for (size_t depth = 0; depth < kMaxSuperclasses; ++depth) {
      const auto super = byAddress_.find(klass->superAddress);
      if (super == byAddress_.end()) break;
      if (classes_[super->second].name == "java.lang.ref.Reference") return klass->instanceBytes;
      klass = &classes_[super->second];
    }
    return 0;
  }

  /// Objects move, so a javacore fits only if its threads' objects are where it says.
  void requireSameMoment(const Dump& dump) const {
    size_t fitting = 0;
    for (const Thread& thread : log_->threads().all())
      Diagnostics().attempt(
          {}, [&] { fitting += isThread(classes_[objectAt(thread.object).classIndex]) ? 1U : 0U; });
    if (log_->kind() != VmKind::openj9 || (isWhole_ && fitting * 2 <= log_->threads().all().size()))
      throw Unanswerable("{} was not written together with {}: its threads are not in that heap",
                         log_->memory().dump().path, dump.path);
  }

  bool isThread(const Class& klass) const {
    const Class* each = &klass;
    for (size_t depth = 0; depth < kMaxSuperclasses && each->name != "java.lang.Thread"; ++depth)
      if (const auto super = byAddress_.find(each->superAddress); super != byAddress_.end())
        each = &classes_[super->second];
    return each->name == "java.lang.Thread";
  }

  size_t pieceCount() const override { return survey_.pieces.size() - 1; }

  /// A shape is twice the class's index, plus 1 if the object has grown to keep its hash.
  void list(size_t piece, Batches& batches) const override {
    for (Place place = survey_.pieces[piece];
         place.position < survey_.pieces[piece + 1].position;) {
      const uint64_t position = place.position;
      const Record record = readRecord(file_, header_, place);
      uint32_t index = mirrorClass_;
      bool hasGrown = false;
      if (record.kind == Record::Kind::primitiveArray) {
        index = primitiveArrays_[hprof::typeCodeOf(record.elementType)];
      } else if (record.kind != Record::Kind::klass) {
        const ClassIndexes* indexes = indexes_.find(record.classAddress);
        if (indexes == nullptr) continue;
        index = record.kind == Record::Kind::instance ? indexes->ofInstance : indexes->ofArray;
      }
      // It grows when it moves, and no other object is small enough to lie in such a gap.
      if (Place next = place; record.isHashed && record.kind == Record::Kind::instance)
        hasGrown = readRecord(file_, header_, next).address - record.address ==
                   classes_[index].instanceBytes + kAlignment;
      batches.add({record.address, position, 2 * index + (hasGrown ? 1 : 0)});
    }
  }

  void sizeUp(std::span<const Listed> records, HeapObject* objects) const override {
    for (const Listed& each : records) {
      const Class& klass = classes_[each.shape / 2];
      HeapObject& object = *objects++;
      object = {each.address, klass.instanceBytes + each.shape % 2 * kAlignment, klass.index};
      if (!klass.isArray()) continue;
      const Record record = readAt(each);
      const uint64_t data =
          uint64_t{record.length} * bytesOf(klass.elementType, layout_.references.bytes);
      object.length = record.length;
      object.bytes =
          record.bytes != 0 ? record.bytes : alignUp(layout_.arrayHeaderBytes + data, kAlignment);
    }
  }

  Header header_;
  const Jvm* log_;
  Survey survey_;
  std::unordered_map<Address, uint32_t> byAddress_;
  std::map<std::pair<std::string, Address>, uint32_t> byName_;  ///< And by loader.
  ShapeTable<ClassIndexes> indexes_{0};
  std::array<uint32_t, 12> primitiveArrays_{};  ///< By HPROF's type code.
  std::vector<uint32_t> referenceSizes_;        ///< By Class::index.
  uint32_t mirrorClass_ = 0;
  Address bootLoader_ = 0;
  bool isWhole_ = true;
};

}  // namespace
}  // namespace jddr::phd

std::unique_ptr<jddr::heapdump::ObjectFile> jddr::heapdump::readPhd(Dump& dump,
                                                                    const Options& options,
                                                                    Work& work) {
  return std::make_unique<phd::PhdFile>(dump, options, work);
}
