#include "jdk/java_field.h"
#include "jdk/object_reader.h"
#include "jvm/heap_walk.h"

namespace jddr {

void forEachJdkInstance(const Jvm& jvm, std::string_view className, Work& work,
                        const std::function<void(const Object&)>& visit) {
  if (findJdkClass(jvm.classes(), className) == nullptr) return;
  const std::vector<Class>& classes = jvm.classes().all();
  std::vector<bool> wanted(classes.size());
  for (const Class& each : classes) wanted[each.index] = each.extends(className);
  std::vector<Object> found;
  forEachObject(jvm, work, wanted, [&](const HeapObject& object) {
    found.push_back({object.address, &classes[object.classIndex], object.bytes});
    return true;
  });
  for (const Object& object : found) work.diagnostics.attempt(className, [&] { visit(object); });
}

}  // namespace jddr
