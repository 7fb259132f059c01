#include "heapdump/heapdump.h"

#include <map>
#include <set>

#include "heapdump/object_file.h"

namespace jddr::heapdump {
namespace {

const ObjectFile& fileOf(const Jvm& jvm) { return *static_cast<const ObjectFile*>(jvm.store()); }

[[noreturn]] void refuseQuestion() {
  throw Unanswerable("a heap dump does not have that; ask for a core");
}

ReferenceStrength strengthOfName(std::string_view name) {
  if (name == "java.lang.ref.SoftReference") return ReferenceStrength::soft;
  if (name == "java.lang.ref.WeakReference") return ReferenceStrength::weak;
  if (name == "java.lang.ref.FinalReference") return ReferenceStrength::finalizer;
  return name == "java.lang.ref.PhantomReference" ? ReferenceStrength::phantom
                                                  : ReferenceStrength::none;
}

class FileClasses : public Classes {
 public:
  explicit FileClasses(const ObjectFile& file) : file_(file) {
    std::vector<Class> classes = file.classes();
    std::map<std::pair<std::string_view, Address>, Address> byNameAndLoader;
    std::unordered_map<Address, const Class*> byAddress;
    std::set<Address> loaderObjects;
    for (const Class& klass : file.classes()) {
      byAddress.emplace(klass.address, &klass);
      loaderObjects.insert(klass.loader);
      if (klass.kind == ClassKind::objectArray && klass.name.ends_with("[]"))
        byNameAndLoader[{std::string_view(klass.name).substr(0, klass.name.size() - 2),
                         klass.loader}];
    }
    for (const Class& klass : file.classes())
      if (const auto found = byNameAndLoader.find({klass.name, klass.loader});
          found != byNameAndLoader.end())
        found->second = klass.address;
    for (Class& klass : classes) {
      if (klass.kind == ClassKind::objectArray && klass.name.ends_with("[]"))
        klass.componentAddress = byNameAndLoader[{
            std::string_view(file.classes()[klass.index].name).substr(0, klass.name.size() - 2),
            klass.loader}];
      klass.strength = strengthOf(&klass, byAddress);
    }
    std::vector<Loader> loaders{file.bootLoader()};
    for (const Address object : loaderObjects)
      if (object != loaders[0].address) loaders.push_back({object, object});
    adopt(std::move(classes), std::move(loaders));
  }

  ClassDetails details(const Class& /*klass*/) const override { return {.isRecorded = false}; }

 private:
  static ReferenceStrength strengthOf(const Class* klass,
                                      const std::unordered_map<Address, const Class*>& byAddress) {
    for (size_t depth = 0; depth < kMaxSuperclasses; ++depth) {
      const ReferenceStrength own = strengthOfName(klass->name);
      const auto super = byAddress.find(klass->superAddress);
      if (own != ReferenceStrength::none || super == byAddress.end()) return own;
      klass = super->second;
    }
    return ReferenceStrength::none;
  }

  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    return file_.declaredFields(klass);
  }

  const ObjectFile& file_;
};

class FileObjects : public ObjectModel {
 public:
  explicit FileObjects(const Jvm& jvm) : file_(fileOf(jvm)), classes_(jvm.classes()) {}

  const VmLayout& layout() const override { return file_.layout(); }
  unsigned arrayBase(JavaType elementType) const override { return file_.arrayBase(elementType); }
  Object objectAt(Address address) const override {
    const HeapObject found = file_.objectAt(address);
    return {address, &classes_.all()[found.classIndex], found.bytes, found.length};
  }
  ObjectHeader header(const Object& /*object*/) const override { refuseQuestion(); }
  void arrayData(const Object& array, std::vector<AddressRange>& chunks) const override {
    chunks.push_back(file_.elementsOf(array));
  }
  const Class* classOfMirror(const Object& mirror) const override {
    return classes_.byAddress(mirror.address);
  }
  void decodeSlots(std::span<uint64_t> /*slots*/) const override {}
  Address decodeHandle(uint64_t word) const override { return word; }

 private:
  const ObjectFile& file_;
  const Classes& classes_;
};

/// No file tells how the collector had divided the heap.
class FileHeap : public Heap {
 public:
  explicit FileHeap(const ObjectFile& file) : regions_{{file.addresses(), "heap"}} {}

  const std::vector<Region>& regions() const override { return regions_; }
  void scan(Scan& scan) const override { scan.stuck = true; }
  Problem explainStuck(const Span& /*span*/, Address /*address*/) const override {
    refuseQuestion();
  }
  std::vector<AddressRange> openBuffers() const override { return {}; }
  std::vector<FreePool> freePools(Diagnostics& /*diagnostics*/) const override { refuseQuestion(); }
  const HeapChecker& checker() const override { refuseQuestion(); }

 private:
  std::vector<Region> regions_;
};

}  // namespace

void addPermanentRoots(const Jvm& jvm, Address bootLoader, std::vector<Root>& roots) {
  std::set<Address> rooted;
  for (const Root& root : roots)
    if (root.kind == RootKind::systemClass) rooted.insert(root.object);
  for (const Class& klass : jvm.classes().all())
    if (klass.loader == bootLoader && klass.mirror != 0 && !rooted.contains(klass.mirror))
      roots.push_back({RootKind::systemClass, klass.mirror});
  for (const Loader& loader : jvm.classes().loaders()) {
    if (loader.object == 0) continue;
    Diagnostics().attempt({}, [&] {  // A loader that is lost is no root.
      if (loader.isBoot || isPermanentLoader(*jvm.objects().objectAt(loader.object).klass))
        roots.push_back({RootKind::classLoader, loader.object});
    });
  }
}

std::unique_ptr<Jvm> openJvm(Dump& dump, const AddressSpace& memory, const Options& options,
                             Work& work) {
  std::unique_ptr<ObjectFile> file =
      (dump.format == DumpFormat::hprof ? readHprof : readPhd)(dump, options, work);
  const VmDriver driver{
      .kind = file->vmKind(),
      .info = [](const Jvm& jvm, Diagnostics&) { return fileOf(jvm).info(jvm); },
      .flags = [](const Jvm&, Diagnostics&) -> std::vector<VmFlag> { refuseQuestion(); },
      .classes = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<Classes> {
        return std::make_unique<FileClasses>(fileOf(jvm));
      },
      .objects = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<ObjectModel> {
        return std::make_unique<FileObjects>(jvm);
      },
      .heap = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<Heap> {
        return std::make_unique<FileHeap>(fileOf(jvm));
      },
      .threads = [](const Jvm& jvm,
                    Diagnostics& damage) { return fileOf(jvm).threads(jvm, damage); },
      .roots = [](const Jvm& jvm, Diagnostics&) { return fileOf(jvm).roots(jvm); },
      .nativeMemory = [](const Jvm&, Diagnostics&) -> NativeMemory { refuseQuestion(); }};
  const StructureTable none({},
                            [](const StructureTable&, std::string_view) { return FieldType(); });
  return std::make_unique<Jvm>(driver, std::make_unique<Context>(memory, none), 0, std::move(file));
}

}  // namespace jddr::heapdump
