#include "hotspot/classes/classes.h"

#include <fmt/format.h>

#include "hotspot/classes/class_list.h"
#include "hotspot/classes/field_table.h"
#include "hotspot/classes/metadata.h"
#include "hotspot/gc/references.h"
#include "hotspot/objects/mark_words.h"
#include "jdk/object_reader.h"

namespace jddr::hotspot {
namespace {

ReferenceStrength strengthOf(const InstanceKlassPointer& klass) {
  constexpr int kMaxDepth = 1024;
  if (klass._reference_type() == 0) return ReferenceStrength::none;
  // The numbers of ReferenceType are not exported, and they changed in 21.
  KlassPointer each = klass;
  for (int depth = 0; depth < kMaxDepth && !each.isNull(); ++depth, each = each._super()) {
    const std::string_view name = textOf(each._name());
    if (name == "java/lang/ref/SoftReference") return ReferenceStrength::soft;
    if (name == "java/lang/ref/WeakReference") return ReferenceStrength::weak;
    if (name == "java/lang/ref/FinalReference") return ReferenceStrength::finalizer;
    if (name == "java/lang/ref/PhantomReference") return ReferenceStrength::phantom;
  }
  return ReferenceStrength::none;
}

ClassState stateOf(const InstanceKlassPointer& klass) {
  const Context& context = klass.context();
  const uint64_t scratch = InstanceKlassPointer::_misc_is_scratch_class(context).value_or(0);
  if (klass._misc_flags().value_or(0).anyBitsIn(scratch)) return ClassState::replaced;
  // It is being defined, or that failed and it waits to be freed.
  if (klass._init_state() < InstanceKlassPointer::loaded(context)) return ClassState::unloading;
  return ClassState::loaded;
}

/// All but what a loader gives it.
Class describeKlass(const KlassPointer& pointer, unsigned alignment) {
  Class klass{.address = pointer.address(),
              .name = nameOf(pointer),
              .superAddress = pointer._super().address()};
  const KlassLayout layout(pointer.context(), pointer.address());
  if (layout.kind == KlassLayout::Kind::instance) {
    klass.instanceBytes = static_cast<uint32_t>(alignUp(layout.bytes, alignment));
    klass.strength = strengthOf(InstanceKlassPointer::cast(pointer));
  } else if (layout.kind == KlassLayout::Kind::objectArray) {
    klass.kind = ClassKind::objectArray;
    klass.componentAddress = ObjArrayKlassPointer::cast(pointer)._element_klass().address();
  } else {
    klass.kind = ClassKind::primitiveArray;
    // The filler array is named like an array of objects, but is one of ints.
    const std::string_view name = textOf(pointer._name());
    klass.elementType = name.size() == 2 ? typeOfDescriptor(name.substr(1)) : JavaType::integer;
  }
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
    const unsigned alignment = ObjectFormat(context_).alignment;
    const auto loaderData = listLoaderData(context_, damage);
    const LoaderIndex loaders(loaderData, references, damage);
    const std::vector<KlassPointer> loaded = listKlasses(context_, loaderData, damage);
    std::vector<Class> classes;
    for (const KlassPointer& pointer : loaded) {
      damage.attempt("a class cannot be read", [&] {
        Class klass = describeKlass(pointer, alignment);
        if (!klass.isArray()) klass.state = stateOf(InstanceKlassPointer::cast(pointer));
        klass.loader = loaders.loaderOf(pointer);
        klass.mirror =
            references.decodeHandle(oopField(pointer, KlassPointer::_java_mirrorNames()));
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
    damage.attempt("the classes of the CDS archive", [&] {
      for (const KlassPointer& pointer : listArchivedKlasses(context_, loaded)) {
        classes.push_back(describeKlass(pointer, alignment));
        classes.back().state = ClassState::archived;
      }
    });
    adopt(std::move(classes), loaders.loaders());
  }

  ClassDetails details(const Class& klass) const override {
    constexpr uint32_t kWrittenAccessFlags = 0x7FFF;
    const InstanceKlassPointer pointer(context_, klass.address);
    ClassDetails details{.modifiers = pointer._access_flags().value() & kWrittenAccessFlags,
                         .module = moduleOf(klass)};
    if (klass.isArray()) return details;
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
        throw CorruptData(klass.address,
                          fmt::format("{}.{} lies outside the object", klass.name, field.name));
      }
      fields.push_back(std::move(field));
    }
    return fields;
  }

  /// vmStructs has no modules, but the mirror does.
  std::string moduleOf(const Class& klass) const {
    if (klass.mirror == 0) return {};
    try {
      const ObjectReader reader(jvm_);
      const auto module = reader.follow(reader.at(klass.mirror), "module");
      const auto name = module ? reader.follow(*module, "name") : std::nullopt;
      return name ? reader.text(*name) : std::string();
    } catch (const CorruptData&) {
      return "?";  // The rest of a class is known without the heap.
    }
  }

  const Jvm& jvm_;
  const Context& context_;
};

}  // namespace

std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<HotSpotClasses>(jvm, damage);
}

}  // namespace jddr::hotspot
