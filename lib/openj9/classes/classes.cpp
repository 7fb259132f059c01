#include "openj9/classes/ram_class.h"
#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/forwarding.h"
#include "openj9/parts.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

// J9_GC_CLASS_LOADER_DEAD, which the blob does not list.
constexpr uint64_t kLoaderIsDead = 2;

ReferenceStrength strengthOf(J9ClassPointer ramClass) {
  const Context& context = ramClass.context();
  const Scalar kind = ramClass.classDepthAndFlags() & AccessFlags::J9AccClassReferenceMask(context);
  if (kind == 0) return ReferenceStrength::none;
  if (kind == AccessFlags::J9AccClassReferenceWeak(context)) return ReferenceStrength::weak;
  return kind == AccessFlags::J9AccClassReferenceSoft(context) ? ReferenceStrength::soft
                                                               : ReferenceStrength::phantom;
}

ClassState stateOf(J9ClassPointer ramClass) {
  const UDATA flags = ramClass.classDepthAndFlags();
  if (flags.anyBitsIn(AccessFlags::J9AccClassDying(ramClass.context())))
    return ClassState::unloading;
  return flags.anyBitsIn(AccessFlags::J9AccClassHotSwappedOut(ramClass.context()))
             ? ClassState::replaced
             : ClassState::loaded;
}

void describeArray(J9ArrayClassPointer array, Class& klass) {
  if (isPrimitiveClass(array.componentType())) {
    // All arrays of one primitive type share a ROM class, named "[I".
    const std::string_view romName = textOf(array.romClass().className());
    klass.kind = ClassKind::primitiveArray;
    klass.elementType = typeOfDescriptor(romName.substr(romName.empty() ? 0 : 1));
  } else {
    klass.kind = ClassKind::objectArray;
    klass.componentAddress = array.componentType().address();
  }
}

class J9Classes : public Classes {
 public:
  J9Classes(const Jvm& jvm, Diagnostics& damage) : jvm_(jvm), vm_(javaVm(jvm)) {
    const gc::ObjectFormat format = gc::readObjectFormat(jvm);
    const gc::Forwarding forwarding(jvm, format, damage);
    std::vector<Class> classes;
    forEachRamClass(vm_, damage, [&](J9ClassPointer ramClass) {
      if (isPrimitiveClass(ramClass)) return;
      Class klass{.address = ramClass.address(),
                  .name = classNameOf(ramClass),
                  .strength = strengthOf(ramClass),
                  .state = stateOf(ramClass),
                  .superAddress = superclassOf(ramClass).address(),
                  .loader = ramClass.classLoader().address(),
                  .mirror = forwarding.follow(ramClass.classObject().address())};
      if (isArrayClass(ramClass)) {
        describeArray(J9ArrayClassPointer::cast(ramClass), klass);
      } else if (!isInterface(ramClass)) {
        const uint64_t bytes = format.slotBytes + instanceFieldBytes(ramClass);
        klass.instanceBytes = Scalar(format.adjust(bytes)).as<uint32_t>();
      }
      classes.push_back(std::move(klass));
    });
    adopt(std::move(classes), readLoaders(forwarding, damage));
    if (gc::isCollecting(jvm)) return;  // It may be unloading some.
    checkLinks(damage);
    // A ring joins all the loaded classes, so one that a segment's list has lost is another's next.
    for (const Class& klass : all()) {
      const auto next = J9ClassPointer(vm_.context(), klass.address).subclassTraversalLink();
      if (klass.state == ClassState::loaded && next && byAddress(next->address()) == nullptr &&
          isRamClass(*next) && !isPrimitiveClass(*next))
        damage.add("the VM's list of classes is cut short, so some are missing");
    }
  }

  ClassDetails details(const Class& klass) const override {
    const J9ClassPointer ramClass(vm_.context(), klass.address);
    const J9ROMClassPointer romClass = ramClass.romClass();
    ClassDetails details{.modifiers = static_cast<uint16_t>(romClass.modifiers().value()),
                         .sourceFile = utf8FromModified(sourceFileOf(romClass))};
    if (const auto module = ramClass.module()) details.module = moduleNameOf(jvm_, *module);
    for (unsigned i = 0; i < romClass.interfaceCount().as<uint16_t>(); ++i)
      details.interfaces.push_back(sourceNameOfClass(textOf(romClass.interfaces().at(i))));
    for (unsigned i = 0; i < romClass.romMethodCount().as<uint16_t>(); ++i) {
      const auto method = romMethodOf(ramClass.ramMethods().at(i)).nameAndSignature();
      details.methods.push_back(utf8FromModified(textOf(method.name())) +
                                utf8FromModified(textOf(method.signature())));
    }
    return details;
  }

 private:
  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    return layOutFields(vm_, {vm_.context(), klass.address});
  }

  std::vector<Loader> readLoaders(const gc::Forwarding& forwarding, Diagnostics& damage) const {
    std::vector<Loader> loaders;
    damage.attempt("the list of class loaders ends early", [&] {
      forEachInPool(vm_.classLoaderBlocks(), [&](VoidPointer element) {
        const auto loader = J9ClassLoaderPointer::cast(element);
        loaders.push_back({.address = loader.address(),
                           .object = forwarding.follow(loader.classLoaderObject().address()),
                           .isBoot = loader == vm_.systemClassLoader(),
                           .unloading = loader.gcFlags().anyBitsIn(kLoaderIsDead)});
      });
    });
    if (!loaders.empty() && std::ranges::none_of(loaders, &Loader::isBoot))
      damage.add(vm_.address(), "the VM has lost its boot class loader");
    return loaders;
  }

  const Jvm& jvm_;
  J9JavaVMPointer vm_;
};

}  // namespace

std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage) {
  return std::make_unique<J9Classes>(jvm, damage);
}

}  // namespace jddr::openj9
