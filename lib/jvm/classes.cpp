#include "jvm/classes.h"

#include <algorithm>
#include <unordered_set>

namespace jddr {
namespace {

size_t depthOf(const Class& klass) {
  size_t depth = 0;
  for (const Class* each = klass.super; each && depth < kMaxSuperclasses; each = each->super)
    ++depth;
  return depth;
}

}  // namespace

bool Class::extends(std::string_view className) const {
  for (const Class* each = this; each != nullptr; each = each->super)
    if (each->name == className) return true;
  return false;
}

bool isPermanentLoader(const Class& klass) {
  return klass.name.starts_with("jdk.internal.loader.ClassLoaders$") ||
         klass.name.starts_with("sun.misc.Launcher$");
}

void Classes::adopt(std::vector<Class> classes, std::vector<Loader> loaders) {
  byName_.clear();
  classes_ = std::move(classes);
  loaders_ = std::move(loaders);
  fields_.resize(classes_.size());
  indexByAddress_.reserve(classes_.size());
  for (uint32_t index = 0; index < classes_.size(); ++index) {
    classes_[index].index = index;
    indexByAddress_.emplace(classes_[index].address, index);
  }
  for (Class& klass : classes_) klass.super = byAddress(klass.superAddress);
  for (Class& klass : classes_)
    if (depthOf(klass) == kMaxSuperclasses) klass.super = nullptr;
}

void Classes::checkLinks(Diagnostics& damage) const {
  std::unordered_set<Address> loaders;
  for (const Loader& loader : loaders_) loaders.insert(loader.address);
  for (const Class& klass : classes_) {
    if (klass.state != ClassState::loaded) continue;
    const char* lost = nullptr;
    if (!loaders.contains(klass.loader)) lost = "loader";
    if (klass.kind == ClassKind::objectArray && byAddress(klass.componentAddress) == nullptr)
      lost = "element class";
    if (klass.super == nullptr && klass.name != "java.lang.Object") lost = "superclass";
    if (lost != nullptr) damage.add(klass.address, klass.name + " has lost its " + lost);
  }
}

const Class* Classes::byAddress(Address address) const {
  const auto found = indexByAddress_.find(address);
  return found == indexByAddress_.end() ? nullptr : &classes_[found->second];
}

std::vector<const Class*> Classes::named(std::string_view name) const {
  std::vector<const Class*> matches;
  for (const Class& klass : classes_)
    if (klass.name == name) matches.push_back(&klass);
  return matches;
}

const Class* Classes::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  if (byName_.empty()) {
    byName_.reserve(classes_.size());
    for (const Class& klass : classes_)
      if (klass.state == ClassState::loaded) byName_.try_emplace(klass.name, &klass);
  }
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

const ClassFields& Classes::fields(const Class& klass) const {
  const std::scoped_lock lock(mutex_);
  if (fields_[klass.index]) return *fields_[klass.index];
  if (klass.superAddress != 0 && klass.super == nullptr && !klass.isArray())
    throw CorruptData(klass.superAddress, "the superclass of " + klass.name + " is damaged");

  auto fields = std::make_unique<ClassFields>();
  if (!klass.isArray()) {
    if (klass.super != nullptr) fields->instance = this->fields(*klass.super).instance;
    for (Field& field : readDeclaredFields(klass)) {
      field.declarer = &klass;
      (field.staticAddress != 0 ? fields->statics : fields->instance).push_back(std::move(field));
    }
    std::ranges::stable_sort(fields->instance, {}, &Field::offset);
  }
  return *(fields_[klass.index] = std::move(fields));
}

const Field* Classes::instanceField(const Class& klass, std::string_view name) const {
  const Field* innermost = nullptr;
  for (const Field& field : fields(klass).instance)
    if (field.name == name &&
        (!innermost || depthOf(*field.declarer) > depthOf(*innermost->declarer)))
      innermost = &field;
  return innermost;
}

const Field* Classes::staticField(const Class& klass, std::string_view name) const {
  for (const Field& field : fields(klass).statics)
    if (field.name == name) return &field;
  return nullptr;
}

}  // namespace jddr
