#include "commands/heap/java_values.h"

#include "analysis/class_selection.h"

namespace jddr {

Value valueOf(const JavaValue& value) {
  switch (value.type) {
    case JavaType::reference: return Value::address(value.address());
    case JavaType::boolean: return value.bits != 0;
    case JavaType::singleFloat:
    case JavaType::doubleFloat: return value.floating();
    default: return value.integer();
  }
}

std::string typeNameOf(const Field& field) {
  return field.descriptor.empty() ? std::string(nameOf(field.type))
                                  : sourceNameOfDescriptor(field.descriptor);
}

std::string describeLoader(const Jvm& jvm, const Loader& loader, Diagnostics& diagnostics) {
  if (loader.isBoot || loader.object == 0) return loader.isBoot ? "bootstrap" : "(no object)";
  std::string description = "(damaged)";
  diagnostics.attempt("a class loader", [&] {
    const ObjectReader reader(jvm);
    const Object object = reader.at(loader.object);
    description = object.klass->name;
    auto name = reader.follow(object, "name");
    if (!name) name = reader.follow(object, "classLoaderName");  // OpenJ9
    if (name && name->klass->name == "java.lang.String")
      description += " '" + reader.text(*name) + "'";
  });
  return description;
}

std::vector<const Class*> requireClasses(const Invocation& invocation, std::string_view parameter) {
  const Classes& classes = invocation.jvm().classes();
  const std::string pattern = invocation.arguments.text(parameter).value_or("*");
  std::vector<const Class*> selected = selectClasses(classes, pattern);
  if (selected.empty()) throw Unanswerable(noSuchClass(classes, pattern));
  return selected;
}

std::vector<const Class*> filterClasses(const Invocation& invocation, std::string_view parameter) {
  const Classes& classes = invocation.jvm().classes();
  const std::string pattern = invocation.arguments.text(parameter).value_or("*");
  std::vector<const Class*> selected = selectClasses(classes, pattern);
  if (selected.empty()) invocation.work.diagnostics.warn(noSuchClass(classes, pattern));
  return selected;
}

}  // namespace jddr
