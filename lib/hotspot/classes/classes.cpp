#include <fmt/format.h>

#include "hotspot/classes/class_list.h"
#include "hotspot/classes/metadata.h"
#include "hotspot/gc/collector.h"
#include "hotspot/gc/references.h"
#include "hotspot/objects/mark_words.h"
#include "hotspot/parts.h"
#include "hotspot/recovery/recovery.h"
#include "jdk/object_reader.h"
#include "types/linked_list.h"

namespace jddr::hotspot {
namespace {

// The numbers of ReferenceType are not exported, and they changed in 21, so the names decide.
ReferenceStrength strengthOf(const InstanceKlassPointer& klass, const std::string& name) {
  constexpr int kMaxDepth = 1024;
  const auto super = InstanceKlassPointer::cast(klass._super());
  const bool isReference = !super.isNull() && klass._reference_type() != 0;
  if (!isReference && !name.starts_with("java.lang.ref.") &&
      (super.isNull() || super._reference_type() == 0))
    return ReferenceStrength::none;
  KlassPointer each = klass;
  for (int depth = 0; depth < kMaxDepth && !each._super().isNull(); ++depth, each = each._super()) {
    if (textOf(each._super()._name()) != "java/lang/ref/Reference") continue;
    const std::string_view text = textOf(each._name());
    if (text == "java/lang/ref/SoftReference") return ReferenceStrength::soft;
    if (text == "java/lang/ref/WeakReference") return ReferenceStrength::weak;
    if (text == "java/lang/ref/FinalReference") return ReferenceStrength::finalizer;
    if (text == "java/lang/ref/PhantomReference") return ReferenceStrength::phantom;
  }
  if (isReference && name != "java.lang.ref.Reference")
    throw CorruptData(klass.address(), name + " is a reference of no known strength");
  return ReferenceStrength::none;
}

ClassState stateOf(const InstanceKlassPointer& klass) {
  const Context& context = klass.context();
  const uint64_t scratch = InstanceKlassPointer::_misc_is_scratch_class(context).value_or(0);
  const bool isScratch = klass._misc_flags().value_or(0).anyBitsIn(scratch);
  if (!isScratch && klass._init_state() >= InstanceKlassPointer::loaded(context))
    return ClassState::loaded;
  // Only a loaded class is in the hierarchy, whatever its own fields say.
  bool isLinked = klass._super().isNull() && !klass._subklass().isNull();
  if (!klass._super().isNull()) {
    forEachLinked(klass._super()._subklass(), &KlassPointer::_next_sibling,
                  [&](const KlassPointer& each) { isLinked = isLinked || each == klass; });
  }
  // Otherwise it is being defined, or that failed and it waits to be freed.
  return isLinked ? ClassState::loaded : isScratch ? ClassState::replaced : ClassState::unloading;
}

/// All but what a loader gives it.
Class describeKlass(const KlassPointer& pointer, const ObjectFormat& format, bool archived) {
  Class klass{.address = pointer.address(),
              .name = nameOf(pointer),
              .state = archived ? ClassState::archived : ClassState::loaded,
              .superAddress = pointer._super().address()};
  const KlassLayout layout(pointer.context(), pointer.address());
  const unsigned slotBytes = pointer.context().objectReferences.bytes;
  bool isSound = true;
  if (layout.kind == KlassLayout::Kind::instance) {
    const auto instance = InstanceKlassPointer::cast(pointer);
    klass.instanceBytes = static_cast<uint32_t>(alignUp(layout.bytes, format.alignment));
    klass.strength = strengthOf(instance, klass.name);
    if (!archived) klass.state = stateOf(instance);
    if (const auto slots = instance._nonstatic_field_size();
        slots && klass.state == ClassState::loaded)
      isSound = (*slots * slotBytes + format.headerBytes).roundUp(format.alignment) ==
                klass.instanceBytes;
  } else if (layout.kind == KlassLayout::Kind::objectArray) {
    klass.kind = ClassKind::objectArray;
    klass.componentAddress = ObjArrayKlassPointer::cast(pointer)._element_klass().address();
  } else {
    klass.kind = ClassKind::primitiveArray;
    // The filler array is named like an array of objects, but is one of ints.
    const std::string_view name = textOf(pointer._name());
    klass.elementType = name.size() == 2 ? typeOfDescriptor(name.substr(1)) : JavaType::integer;
    // Until 22 and early updates of 21 its name is not even an array's.
    if (name == "Ljdk/internal/vm/FillerArray;") klass.name = "jdk.internal.vm.FillerElement[]";
  }
  if (klass.isArray()) {
    isSound = 1U << layout.elementShift == bytesOf(klass.elementType, slotBytes) &&
              layout.bytes - (format.headerBytes + sizeof(int32_t)) < sizeof(int64_t);
  }
  if (!isSound || klass.name.empty() || klass.name.ends_with("[]") != klass.isArray())
    throw CorruptData(klass.address, "the name, size and fields of '" + klass.name + "' disagree");
  return klass;
}

/// What Java adds to the name of a VM-anonymous class, such as a lambda's, in 8 and 11.
std::string anonymousSuffix(const Context& context, const MarkWords& markWords,
                            const Class& klass) {
  if (ClassLoaderDataPointer::_klassesOffset(context))
    return fmt::format("/0x{:0{}x}", klass.address, context.wordSize() * 2);
  const auto mark = context.memory().tryReadWord(klass.mirror);
  if (!mark) return {};
  const auto hash = markWords.fault(*mark) ? std::nullopt : markWords.decode(*mark).identityHash;
  return hash ? "/" + std::to_string(*hash) : std::string();  // Java has not asked for the name.
}

/// The loaders as Java sees them. The VM gives a hidden or anonymous class a ClassLoaderData of
/// its own; here it counts as a class of the loader that it names.
class LoaderIndex {
 public:
  LoaderIndex(const std::vector<ClassLoaderDataPointer>& all, const References& references,
              Diagnostics& damage) {
    std::unordered_map<Address, Address> byObject;
    for (auto data = all.rbegin(); data != all.rend(); ++data) {
      damage.attempt("a class loader", [&] {
        const Address object =
            references.decodeHandle(oopField(*data, ClassLoaderDataPointer::_class_loaderNames()));
        const auto [oldest, isNew] = byObject.emplace(object, data->address());
        if (isNew) loaders_.push_back({data->address(), object, object == 0});
        loaderByData_.emplace(data->address(), oldest->second);
        if (!isNew && data->_has_class_mirror_holder() == false)
          throw CorruptData(data->address(), "its java.lang.ClassLoader is lost, or is another's");
      });
    }
  }

  Address loaderOf(const KlassPointer& klass) const {
    const Address data = klass._class_loader_data().address();
    const auto found = loaderByData_.find(data);
    return found == loaderByData_.end() ? data : found->second;
  }

  const std::vector<Loader>& loaders() const { return loaders_; }

 private:
  std::vector<Loader> loaders_;
  std::unordered_map<Address, Address> loaderByData_;
};

class HotSpotClasses final : public Classes {
 public:
  HotSpotClasses(const Jvm& jvm, Diagnostics& damage) : jvm_(jvm), context_(jvm.context()) {
    const References references(context_);
    const MarkWords markWords(context_);
    const ObjectFormat format(context_);
    const auto loaderData = listLoaderData(context_, damage);
    const LoaderIndex loaders(loaderData, references, damage);
    const std::vector<KlassPointer> loaded = listKlasses(context_, loaderData, damage);
    constexpr std::string_view kArchive = "the classes of the CDS archive";
    std::vector<KlassPointer> archived;
    Diagnostics archiveDamage;
    archiveDamage.attempt(kArchive, [&] { archived = listArchivedKlasses(context_, loaded); });
    std::vector<Class> classes;
    classes.reserve(loaded.size() + archived.size());
    for (const KlassPointer& pointer : loaded) {
      damage.attempt("a class cannot be read", [&] {
        Class klass = describeKlass(pointer, format, false);
        klass.loader = loaders.loaderOf(pointer);
        klass.mirror =
            references.decodeHandle(oopField(pointer, KlassPointer::_java_mirrorNames()));
        if (klass.mirror == 0 && klass.state == ClassState::loaded)
          damage.add(klass.address, klass.name + " has lost its java.lang.Class object");
        if (!klass.isArray() && klass.loader != pointer._class_loader_data().address() &&
            klass.name.find('/') == std::string::npos)
          klass.name += anonymousSuffix(context_, markWords, klass);
        classes.push_back(std::move(klass));
      });
    }
    if (classes.empty()) {
      throw Unanswerable(
          "none of the VM's classes can be read" +
          (damage.empty() ? "; it had not loaded any yet" : ": " + damage[0].message));
    }
    damage.merge(archiveDamage);
    damage.attempt(kArchive, [&] {
      for (const KlassPointer& pointer : archived)
        classes.push_back(describeKlass(pointer, format, true));
    });
    adopt(std::move(classes), loaders.loaders());
    if (!isInCollectionPause(context_)) checkLinks(damage);
  }

  ClassDetails details(const Class& klass) const override {
    constexpr uint32_t kWrittenAccessFlags = 0x7FFF;
    const InstanceKlassPointer pointer(context_, klass.address);
    // An array class has none that were written, and since 26 no field for them.
    ClassDetails details{
        .modifiers = klass.isArray() ? 0 : pointer._access_flags().value() & kWrittenAccessFlags};
    try {
      details.module = moduleOf(klass);
    } catch (const CorruptData& damage) {  // The rest of a class is known without the heap.
      details.module = "?";
      details.moduleLoss = damage.what();
    }
    if (klass.isArray()) return details;
    if (klass.state == ClassState::loaded &&
        (pointer._methods().isNull() || pointer._local_interfaces().isNull()))
      throw CorruptData(klass.address, klass.name + " has lost its methods or interfaces");
    details.sourceFile = sourceFileOf(pointer);
    for (const Address each : elementsOf(pointer._local_interfaces()))
      details.interfaces.push_back(nameOf(KlassPointer(context_, each)));
    for (const Address each : elementsOf(pointer._methods())) {
      const MethodPointer method(context_, each);
      details.methods.push_back(nameOf(method) + descriptorOf(method));
    }
    // The VM sorts them by the addresses of their names.
    std::ranges::sort(details.methods);
    return details;
  }

 private:
  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    std::vector<Field> fields;
    for (const DeclaredField& declared : readFieldTable({context_, klass.address})) {
      if (declared.isStatic && klass.mirror == 0) continue;
      const JavaType type = typeOfDescriptor(declared.descriptor);
      Field field{.name = utf8FromModified(declared.name),
                  .descriptor = utf8FromModified(declared.descriptor),
                  .type = type,
                  .offset = declared.offset,
                  .bytes = bytesOf(type, context_.objectReferences.bytes),
                  .staticAddress = declared.isStatic ? klass.mirror + declared.offset : 0,
                  .hidden = declared.injected};
      field.untraced = field.name == "discovered" && klass.name == "java.lang.ref.Reference";
      if (!declared.isStatic && uint64_t{field.offset} + field.bytes > klass.instanceBytes) {
        throw CorruptData(klass.address, "{}.{} lies outside the object", klass.name, field.name);
      }
      fields.push_back(std::move(field));
    }
    return fields;
  }

  /// vmStructs has no modules, but the mirror does.
  std::string moduleOf(const Class& klass) const {
    if (klass.mirror == 0) return {};
    constexpr JavaField kModule{"java.lang.Class", "module"}, kName{"java.lang.Module", "name"};
    if (find(kName.owner) == nullptr) return {};  // JDK 8.
    const ObjectReader reader(jvm_);
    const auto module = reader.follow(reader.at(klass.mirror), kModule);
    const auto name = module ? reader.follow(*module, kName) : std::nullopt;
    return name ? reader.text(*name).unredacted() : std::string();
  }

  const Jvm& jvm_;
  const Context& context_;
};

}  // namespace

std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage) {
  requireArchives(jvm.memory());
  return std::make_unique<HotSpotClasses>(jvm, damage);
}

}  // namespace jddr::hotspot
