#include "jdk/object_reader.h"
#include "openj9/classes/ram_class.h"
#include "openj9/containers/containers.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

std::string textOfString(const Jvm& jvm, VoidPointer string) {
  const ObjectReader reader(jvm);
  return string.isNull() ? std::string() : reader.text(reader.at(string.address())).unredacted();
}

}  // namespace

std::string moduleNameOf(const Jvm& jvm, J9ModulePointer module) {
  if (module.isNull()) return {};
  // Older releases keep the name in a java.lang.String.
  if (VmConstants::J9_MODULE_NAME_IS_J9UTF8(jvm.context()).value_or(0) == 0)
    return textOfString(jvm, module.moduleName());
  return utf8FromModified(textOf(J9UTF8Pointer::cast(module.moduleName())));
}

std::vector<JavaModule> readJavaModules(const Jvm& jvm, Diagnostics& damage) {
  std::vector<JavaModule> modules;
  for (const Loader& loader : jvm.classes().loaders()) {
    const auto add = [&](VoidPointer entry) {
      const J9ModulePointer module = PointerTo<J9ModulePointer>::cast(entry).at(0);
      modules.push_back({module.address(), moduleNameOf(jvm, module),
                         textOfString(jvm, module.version()), loader.address,
                         jvm.objects().decodeHandle(module.moduleObject().address())});
    };
    damage.attempt("a loader's list of modules ends early", [&] {
      if (const auto table = J9ClassLoaderPointer(jvm.context(), loader.address).moduleHashTable())
        forEachInHashTable(*table, add);
    });
  }
  std::ranges::stable_sort(modules, {}, &JavaModule::name);
  return modules;
}

}  // namespace jddr::openj9
