#include "report/hprof/hprof_classes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "jdk/object_reader.h"

namespace jddr::hprof {
namespace {

constexpr size_t kMaxStatics = UINT16_MAX;

bool isExported(const Field& field) {
  return !field.hidden || (field.type == JavaType::reference && !field.untraced);
}

struct StaticValue {
  std::string name;
  JavaValue value;
};

class ClassWriter {
 public:
  ClassWriter(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
              Names& names, Buffer& records, Buffer& entries)
      : graph_(graph),
        only_(only),
        classes_(graph.jvm().classes()),
        reader_(graph.jvm()),
        plans_(plans),
        names_(names),
        records_(records),
        entries_(entries) {
    if (const Class* object = classes_.find("java.lang.Object"))
      objectId_ = plans[object->index].id;
    for (const Loader& loader : classes_.loaders())
      if (!loader.isBoot) loaderObjects_[loader.address] = known(loader.object);
  }

  void write(const Class& klass, Diagnostics& diagnostics) {
    const ClassPlan& plan = plans_[klass.index];
    uint64_t superId = klass.super == nullptr ? 0 : plans_[klass.super->index].id;
    if (klass.isArray()) superId = objectId_;
    begin(serialOf(klass), plan.id, klass.name, superId, loaderObjects_[klass.loader]);
    entries_.u4(plan.valueBytes);
    entries_.u2(0);  // Constant pool entries.

    std::vector<StaticValue> statics;
    diagnostics.attempt("the statics of " + klass.name, [&] { addStatics(klass, statics); });
    if (statics.size() > kMaxStatics) {
      diagnostics.add(klass.address, fmt::format("HPROF holds only {} of the references of {}",
                                                 withCommas(kMaxStatics), klass.name));
      statics.resize(kMaxStatics);
    }
    entries_.u2(statics.size());
    for (const auto& [name, value] : statics) {
      declare(name, value.type);
      entries_.value(value.type,
                     value.type == JavaType::reference ? known(value.bits) : value.bits);
    }

    const auto isOwn = [&](const Field* field) { return field->declarer == &klass; };
    entries_.u2(static_cast<uint64_t>(std::ranges::count_if(plan.fields, isOwn)));
    for (const Field* field : plan.fields)
      if (isOwn(field)) declare(field->name, field->type);
  }

  /// VisualVM needs these, whether or not the VM has made them. Their ids are no addresses.
  void writeMissingArrayClasses() {
    auto serial = static_cast<uint32_t>(classes_.all().size());
    for (const char letter : kPrimitiveLetters) {
      const std::string name = std::string(nameOf(JavaType{letter})) + "[]";
      if (classes_.find(name) != nullptr) continue;
      begin(++serial, uint64_t{typeCodeOf(JavaType{letter})} * 8, name, objectId_, 0);
      entries_.zeros(4 + 2 + 2 + 2);  // No size, constants, statics or fields.
    }
  }

 private:
  Address known(Address object) const { return isWritten(graph_, only_, object) ? object : 0; }

  void begin(uint32_t serial, uint64_t id, std::string_view name, uint64_t superId,
             Address loader) {
    const uint64_t nameId = names_.idOf(internalNameOf(name));
    records_.record(Record::loadClass, [&] {
      records_.u4(serial);
      records_.id(id);
      records_.u4(kEmptyTrace);
      records_.id(nameId);
    });
    entries_.entry(Entry::classDump, id);
    entries_.u4(kEmptyTrace);
    entries_.id(superId);
    entries_.id(loader);
    entries_.zeros(4 * entries_.idBytes());  // Signers, protection domain, and two reserved.
  }

  void declare(const std::string& name, JavaType type) {
    entries_.id(names_.idOf(name));
    entries_.u1(typeCodeOf(type));
  }

  // HPROF has no place for the fields of a java.lang.Class object or for its constants. As
  // HotSpot does, we write them as statics with names in angle brackets.
  void addStatics(const Class& klass, std::vector<StaticValue>& statics) const {
    if (klass.state == ClassState::loaded)
      for (const Field& field : classes_.fields(klass).statics)
        if (isExported(field)) statics.push_back({field.name, reader_.read(0, field)});
    if (plans_[klass.index].id != klass.mirror) return;
    graph_.forEachReference(graph_.mirrorOf(klass.index), [&](Address target, const Link& link) {
      if (link.isStatic() || link.label == kClassLabel || link.label == kSuperclassLabel ||
          link.label == kLoaderLabel)
        return;
      statics.push_back({link.field == nullptr ? link.name() : "<" + link.name() + ">",
                         {JavaType::reference, target}});
    });
  }

  const ObjectGraph& graph_;
  const Bitmap* only_;
  const Classes& classes_;
  ObjectReader reader_;
  const std::vector<ClassPlan>& plans_;
  Names& names_;
  Buffer& records_;
  Buffer& entries_;
  uint64_t objectId_ = 0;
  std::unordered_map<Address, Address> loaderObjects_;
};

void planFields(const Classes& classes, const Class& klass, unsigned idBytes, ClassPlan& plan) {
  const std::vector<Field>& fields = classes.fields(klass).instance;
  for (const Class* declarer = &klass; declarer != nullptr; declarer = declarer->super) {
    for (const Field& field : fields) {
      if (field.declarer != declarer || !isExported(field)) continue;
      plan.fields.push_back(&field);
      plan.valueBytes += plan.fieldBytes.emplace_back(bytesOf(field.type, idBytes));
      plan.start = std::min<uint64_t>(plan.start, field.offset);
      plan.extent = std::max(plan.extent, uint64_t{field.offset} + field.bytes);
      if (klass.name == "java.lang.String" && field.name.starts_with("hash") &&
          field.type == JavaType::integer)
        plan.textHash = &field;
    }
  }
}

}  // namespace

uint64_t Names::idOf(const std::string& text) {
  const auto [entry, isNew] = ids_.try_emplace(text, count_ + 1);
  if (isNew) add(text);
  return entry->second;
}

void Names::add(std::string_view text) {
  records_.record(Record::string, [&] {
    records_.id(++count_);
    records_.append(text);
  });
}

std::string internalNameOf(std::string_view sourceName) {
  std::string dimensions;
  for (; sourceName.ends_with("[]"); sourceName.remove_suffix(2)) dimensions += '[';
  std::string name(sourceName);
  std::ranges::replace(name, '/', '+');  // As HotSpot spells a hidden class.
  std::ranges::replace(name, '.', '/');
  if (dimensions.empty()) return name;
  for (const char letter : kPrimitiveLetters)
    if (nameOf(JavaType{letter}) == name) return dimensions + letter;
  return dimensions + "L" + name + ";";
}

std::vector<ClassPlan> planClasses(const ObjectGraph& graph, unsigned idBytes,
                                   Diagnostics& diagnostics) {
  const Classes& classes = graph.jvm().classes();
  std::vector<ClassPlan> plans;
  for (const Class& klass : classes.all()) {
    const bool hasMirror = graph.mirroredBy(graph.mirrorOf(klass.index)) == &klass;
    ClassPlan& plan = plans.emplace_back(ClassPlan{hasMirror ? klass.mirror : klass.address});
    plan.hasMirror = hasMirror;
    plan.isMirrorClass = klass.name == "java.lang.Class";
    diagnostics.attempt("the fields of " + klass.name,
                        [&] { planFields(classes, klass, idBytes, plan); });
  }
  return plans;
}

void keepLiveClasses(const Marking& marking, std::vector<ClassPlan>& plans) {
  const ObjectGraph& graph = marking.graph();
  const Classes& classes = graph.jvm().classes();
  std::unordered_map<Address, bool> isLoaderDead;
  for (const Loader& each : classes.loaders())
    isLoaderDead[each.address] = !each.isBoot && !isWritten(graph, &marking.live(), each.object);
  for (const Class& klass : classes.all()) {
    const ObjectId mirror = graph.mirrorOf(klass.index);
    plans[klass.index].isWritten =
        mirror != kNoObject ? marking.isLive(mirror) : !isLoaderDead[klass.loader];
  }
  // No object may lack its class, even where damage has hidden what holds that.
  const std::vector<Tally> live = tallyByClass(graph, marking.live());
  for (const Class& klass : classes.all())
    if (live[klass.index].instances != 0 || plans[klass.index].isWritten)
      for (const Class* each = &klass; each != nullptr; each = each->super)
        plans[each->index].isWritten = true;
}

void writeClasses(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
                  Names& names, Buffer& records, Buffer& entries, Diagnostics& diagnostics) {
  ClassWriter writer(graph, only, plans, names, records, entries);
  for (const Class& klass : graph.jvm().classes().all())
    if (plans[klass.index].isWritten) writer.write(klass, diagnostics);
  writer.writeMissingArrayClasses();
}

}  // namespace jddr::hprof
