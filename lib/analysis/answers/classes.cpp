#include "analysis/answers/classes.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "analysis/threads/thread_set.h"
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
  if (!detail.moduleLoss.empty())
    diagnostics.add(klass.address, "the module of " + klass.name + ": " + detail.moduleLoss);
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

std::vector<std::pair<std::string_view, size_t>> duplicateClasses(
    const Classes& classes, const std::function<bool(Address)>& isCounted) {
  std::map<std::string_view, std::set<Address>> loadersByName;
  for (const Class& klass : classes.all())
    if (klass.state == ClassState::loaded && !klass.isArray() && isCounted(klass.loader))
      loadersByName[klass.name].insert(klass.loader);
  std::vector<std::pair<std::string_view, size_t>> repeated;
  for (const auto& [name, loaders] : loadersByName)
    if (loaders.size() > 1) repeated.emplace_back(name, loaders.size());
  std::ranges::stable_sort(repeated, std::greater(), [](const auto& each) { return each.second; });
  return repeated;
}

/// An instance reaches its class before the loader, so a loader need not dominate its classes.
void addRetention(const DominatorTree& tree, const std::unordered_map<Address, size_t>& rowOfLoader,
                  std::vector<LoaderDetail>& rows) {
  const ObjectGraph& graph = tree.graph();
  std::vector<ObjectId> objects;
  std::vector<size_t> rowOfObject;
  const auto add = [&](ObjectId id, size_t row) {
    if (id == kNoObject || !tree.marking().isLive(id)) return;
    objects.push_back(id);
    rowOfObject.push_back(row);
  };
  for (size_t row = 0; row < rows.size(); ++row) add(graph.find(rows[row].object), row);
  for (const Class& klass : graph.jvm().classes().all())
    if (rowOfLoader.contains(klass.loader))
      add(graph.mirrorOf(klass.index), rowOfLoader.at(klass.loader));
  const std::vector<Node> nodes = tree.marking().nodesOf(objects);
  std::unordered_map<Node, size_t> members;
  for (size_t index = 0; index < nodes.size(); ++index) members[nodes[index]] = rowOfObject[index];

  for (LoaderDetail& row : rows) std::tie(row.live, row.retainedBytes) = std::pair(row.isBoot, 0);
  for (const auto& [node, row] : members) {
    constexpr unsigned kMaxClimb = 64;  // Further up is a list of other things.
    bool isInside = false;
    Node above = tree.dominatorOf(node);
    for (unsigned step = 0; step < kMaxClimb && above != kRootNode && !isInside;
         ++step, above = tree.dominatorOf(above))
      isInside = members.contains(above) && members.at(above) == row;
    rows[row].live = true;
    rows[row].retainedBytes =
        rows[row].retainedBytes.value_or(0) + (isInside ? 0 : tree.retainedBytes(node));
  }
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

Loaders loaders(const Inquiry& inquiry, bool liveOnly) {
  const Classes& classes = inquiry.jvm().classes();
  const std::vector<Tally> byClass = talliesOf(inquiry, liveOnly);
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
  if (markingIfReadable(inquiry) != nullptr)
    addRetention(dominatorTreeOf(inquiry.session, inquiry.work), rowOfLoader, rows);
  // In a damaged dump, what seems dead may be held by what was lost.
  for (LoaderDetail& row : rows)
    if (row.live == false && !inquiry.work.diagnostics.complete()) row.live.reset();
  if (inquiry.session.source().has(Evidence::vmStructures)) {
    attemptPart(inquiry.work.diagnostics, "the classes' metadata", [&] {
      for (const auto& [loader, bytes] : inquiry.jvm().metadataBytesByLoader())
        if (const auto row = rowOfLoader.find(loader); row != rowOfLoader.end())
          rows[row->second].metadataBytes = rows[row->second].metadataBytes.value_or(0) + bytes;
    });
  }
  auto duplicates = duplicateClasses(classes, [&](Address loader) {
    return !liveOnly || (rowOfLoader.contains(loader) && rows[rowOfLoader.at(loader)].live == true);
  });
  if (liveOnly) std::erase_if(rows, [](const LoaderDetail& row) { return row.live != true; });
  std::ranges::stable_sort(rows, std::greater(), [](const LoaderDetail& row) {
    return std::pair(row.instances.bytes, row.classes);
  });
  return {std::move(rows), std::move(duplicates)};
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
