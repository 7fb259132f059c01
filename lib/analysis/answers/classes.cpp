#include "analysis/answers/classes.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"
#include "jdk/summary.h"

namespace jddr {

std::string typeNameOf(const Field& field) {
  return field.descriptor.empty() ? std::string(nameOf(field.type))
                                  : sourceNameOfDescriptor(field.descriptor);
}

std::string describeLoader(const Jvm& jvm, const Loader& loader, Diagnostics& diagnostics) {
  if (loader.isBoot || loader.object == 0) return loader.isBoot ? "bootstrap" : "(no object)";
  // Loaders got names in JDK 9, with modules.
  constexpr OptionalJavaField kName{{"java.lang.ClassLoader", "name", "classLoaderName"}};
  std::string description = "(damaged)";
  diagnostics.attempt("a class loader", [&] {
    const ObjectReader reader(jvm);
    const Object object = reader.at(loader.object);
    description = object.klass->name;
    if (jvm.store() != nullptr && jvm.store()->listsReferences()) return;
    const bool mustHave = jvm.classes().find("java.lang.Module") != nullptr;
    const auto field = mustHave ? reader.get(object, kName.field) : reader.get(object, kName);
    const Address name = field.value_or(JavaValue()).address();
    if (name != 0) description += " '" + reader.text(reader.at(name)).unredacted() + "'";
  });
  return description;
}

namespace answers {
namespace {

ClassDetail detailOfClass(const Inquiry& inquiry, const Class& klass) {
  const Jvm& jvm = inquiry.jvm();
  const Classes& classes = jvm.classes();
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  ClassDetail detail{classes.details(klass), &klass, censusOf(inquiry).byClass[klass.index],
                     classes.fields(klass).instance};
  const auto loader = std::ranges::find(classes.loaders(), klass.loader, &Loader::address);
  if (loader != classes.loaders().end())
    detail.loaderName = describeLoader(jvm, *loader, diagnostics);
  for (const Field& field : classes.fields(klass).statics) {
    diagnostics.attempt("the static field " + field.name, [&] {
      const JavaValue value = ObjectReader(jvm).read(0, field);
      detail.statics.push_back({value, Summarizer(jvm)(value), &field});
    });
  }
  return detail;
}

std::vector<std::pair<std::string_view, size_t>> duplicateClasses(const Classes& classes) {
  std::map<std::string_view, std::set<Address>> loadersByName;
  for (const Class& klass : classes.all())
    if (klass.state == ClassState::loaded && !klass.isArray())
      loadersByName[klass.name].insert(klass.loader);
  std::vector<std::pair<std::string_view, size_t>> repeated;
  for (const auto& [name, loaders] : loadersByName)
    if (loaders.size() > 1) repeated.emplace_back(name, loaders.size());
  std::ranges::stable_sort(repeated, std::greater(), [](const auto& each) { return each.second; });
  return repeated;
}

const Class& oneClassNamed(const Inquiry& inquiry, std::string_view name) {
  const std::vector<const Class*> selected = classesMatching(inquiry, name);
  const Class& first = *selected.front();
  for (const Class* other : selected)
    if (other->name != first.name)
      throw UsageError("name one class: this could be {} or {}", first.name, other->name);
  if (selected.size() > 1) {
    inquiry.work.diagnostics.warn(fmt::format("{} classes have this name; this is the one at {}",
                                              selected.size(), hex(first.address)));
  }
  return first;
}

ClassLayout layoutOfClass(const Inquiry& inquiry, const Class& klass) {
  const ObjectModel& model = inquiry.jvm().objects();
  ClassLayout answer{&klass, inquiry.jvm().classes().fields(klass).instance,
                     censusOf(inquiry).byClass[klass.index].instances};
  uint32_t end = 0;
  const auto skipTo = [&](uint32_t offset, const char* name) {
    if (offset <= end) return 0U;
    answer.parts.push_back({end, offset - end, "", name});
    return offset - std::exchange(end, offset);
  };
  const auto add = [&](const LayoutPart& part) {
    answer.gapBytes += skipTo(part.offset, "(gap)");
    answer.parts.push_back(part);
    end = std::max(end, part.offset + part.bytes);
  };
  const VmLayout& vm = model.layout();
  add({0, klass.isArray() ? vm.arrayHeaderBytes : vm.objectHeaderBytes, "", "(header)"});
  for (const Field& field : answer.fields)
    add({field.offset, field.bytes, typeNameOf(field),
         field.name + (field.hidden ? " (the VM's)" : "")});
  if (klass.isArray())
    add({model.arrayBase(klass.elementType), 0, klass.name.substr(0, klass.name.size() - 2),
         "(elements)"});
  answer.instanceBytes =
      klass.isArray() ? alignUp(answer.parts.back().offset, vm.alignment) : klass.instanceBytes;
  answer.paddingBytes = skipTo(klass.instanceBytes, "(padding)");
  return answer;
}

}  // namespace

std::vector<const Class*> classes(const Inquiry& inquiry, std::string_view filter) {
  std::vector<const Class*> selected = classesPassing(inquiry, filter);
  std::erase_if(selected, [](const Class* klass) { return klass->state == ClassState::archived; });
  std::ranges::stable_sort(selected, {}, &Class::name);
  return selected;
}

std::vector<ClassDetail> classDetails(const Inquiry& inquiry, std::string_view pattern) {
  std::vector<ClassDetail> details;
  for (const Class* klass : classesMatching(inquiry, pattern))
    inquiry.work.diagnostics.attempt(klass->name,
                                     [&] { details.push_back(detailOfClass(inquiry, *klass)); });
  return details;
}

Loaders loaders(const Inquiry& inquiry) {
  const Classes& classes = inquiry.jvm().classes();
  const std::vector<Tally>& byClass = censusOf(inquiry).byClass;
  // HotSpot gives each hidden class a loader structure of its own; users know only the object.
  std::vector<LoaderDetail> rows;
  std::map<std::pair<Address, bool>, size_t> rowOfObject;
  std::unordered_map<Address, size_t> rowOfLoader;
  for (const Loader& loader : classes.loaders()) {
    const auto [found, isNew] =
        rowOfObject.try_emplace({loader.object, loader.unloading}, rows.size());
    if (isNew) rows.push_back({loader});
    if (loader.isBoot) rows[found->second] = {loader};
    rowOfLoader[loader.address] = found->second;
  }
  for (LoaderDetail& row : rows)
    row.name = describeLoader(inquiry.jvm(), row, inquiry.work.diagnostics);
  for (const Class& klass : classes.all()) {
    const auto found = rowOfLoader.find(klass.loader);
    if (found == rowOfLoader.end()) continue;
    if (klass.state != ClassState::replaced) ++rows[found->second].classes;
    rows[found->second].instances += byClass[klass.index];
  }
  std::ranges::stable_sort(rows, std::greater(), [](const LoaderDetail& row) {
    return std::pair(row.instances.bytes, row.classes);
  });
  return {std::move(rows), duplicateClasses(classes)};
}

Layout layout(const Inquiry& inquiry, const std::optional<std::string>& className) {
  const ObjectModel& model = inquiry.jvm().objects();
  Layout answer{model.layout(), inquiry.jvm().context().wordSize()};
  static constexpr std::string_view kTypes = "LZBCSIFJD";
  const auto typeAt = [&model](size_t index) -> TypeLayout {
    const JavaType type{kTypes[index]};
    const unsigned bytes = bytesOf(type, model.layout().references.bytes);
    return {type, std::max(bytes, model.layout().minimumFieldBytes), model.arrayBase(type), bytes};
  };
  answer.types = {kTypes.size(), typeAt};
  if (className) inquiry.session.source().require(std::array{Evidence::vmStructures});
  if (className) answer.ofClass = layoutOfClass(inquiry, oneClassNamed(inquiry, *className));
  return answer;
}

}  // namespace answers
}  // namespace jddr
