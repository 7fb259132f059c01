#include "jdk/java_field.h"

#include <algorithm>

namespace jddr {
namespace {

const Class& ownerOf(const Class& klass, const JavaField& field) {
  for (const Class* each = &klass; each != nullptr; each = each->super)
    if (field.owner.empty() || each->name == field.owner) return *each;
  throw CorruptData(klass.address, "a {} was expected, not a {}", field.owner, klass.name);
}

}  // namespace

const Field* fieldOf(const Classes& classes, const Class& klass, const OptionalJavaField& field) {
  const Class& owner = ownerOf(klass, field.field);
  for (const std::string_view name : {field.field.name, field.field.alias}) {
    if (name.empty()) break;
    const Field* found = classes.instanceField(owner, name);
    if (found != nullptr && (found->declarer == &owner || field.field.owner.empty())) return found;
    // The owner's static field hides one that it inherits, as Finalizer.queue does.
    if (const Field* own = classes.staticField(owner, name)) return own;
    if (found != nullptr) return found;
  }
  return nullptr;
}

const Field& fieldOf(const Classes& classes, const Class& klass, const JavaField& field) {
  if (const Field* found = fieldOf(classes, klass, OptionalJavaField{field})) return *found;
  const Class& owner = ownerOf(klass, field);
  throw CorruptData(owner.address,
                    "{} has no field {}{}{}; the dump is damaged, or its JDK is unknown",
                    owner.name, field.name, field.alias.empty() ? "" : " or ", field.alias);
}

// Overwriting a name leaves its length, and the name of the class's source file. So a boot class
// that has both of the missing class's, and is not nested beside it, is that class.
const Class* findJdkClass(const Classes& classes, std::string_view name) {
  if (const Class* found = classes.find(name)) return found;
  const auto boot = std::ranges::find_if(classes.loaders(), &Loader::isBoot);
  if (boot == classes.loaders().end()) return nullptr;
  const std::string_view outer = name.substr(0, name.find('$'));
  const std::string expected = std::string(outer.substr(outer.rfind('.') + 1)) + ".java";
  for (const Class& each : classes.all()) {
    if (each.name.size() != name.size() || each.loader != boot->address || each.isArray() ||
        each.state != ClassState::loaded || each.name.starts_with(outer))
      continue;
    std::string file;  // Another class's damage is reported by whatever uses that class.
    Diagnostics().attempt({}, [&] { file = classes.details(each).sourceFile; });
    if (file == expected) throw CorruptData(each.address, "the name of {} is damaged", name);
  }
  return nullptr;
}

}  // namespace jddr
