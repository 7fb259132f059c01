#include "analysis/graph/object_graph.h"

#include <fmt/format.h>

#include <array>
#include <unordered_set>

#include "base/text.h"
#include "jdk/object_reader.h"

namespace jddr {
namespace {

constexpr std::string_view kInferredSection = "inferred roots";

auto preferenceOf(const GraphRoot& root) {
  return std::pair(root.conservative, std::ranges::find(kRootKinds, root.kind));
}

}  // namespace

std::string Link::name() const {
  if (field != nullptr) return field->name;
  return label.empty() ? fmt::format("[{}]", element) : std::string(label);
}

bool GraphRoot::isLasting() const {
  return !conservative && kind != RootKind::stack && kind != RootKind::jniLocal &&
         kind != RootKind::monitor && kind != RootKind::code && kind != RootKind::inferred;
}

std::string_view nameOf(RootKind kind) {
  constexpr std::array kNames = {"thread",  "stack",        "jni_local",    "jni_global",
                                 "monitor", "system_class", "class_loader", "finalizer",
                                 "code",    "vm",           "inferred"};
  return kNames.at(static_cast<size_t>(kind));
}

ObjectGraph::ObjectGraph(const Jvm& jvm, Work& work, const StoredSections& stored)
    : jvm_(jvm),
      classes_(jvm.classes().all()),
      model_(jvm.objects()),
      objects_(jvm, work, stored),
      slots_(jvm),
      impliedSources_(objects_.budget(work)) {
  for (const Class& klass : classes_) {
    mirrors_.push_back(find(klass.mirror));
    if (mirrors_.back() != kNoObject && klass.state != ClassState::replaced)
      mirrored_.emplace(mirrors_.back(), &klass);
  }
  if (jvm.store() == nullptr || !jvm.store()->listsReferences())
    work.diagnostics.attempt("weak references may be taken for strong ones",
                             [&] { checkReferenceClasses(jvm.classes()); });
  // Reading a part of the VM that only roots need must not cost the objects that statics hold.
  std::vector<Root> roots;
  bool lacksRoots = false;
  work.diagnostics.attempt("the roots", [&] {
    roots = jvm.roots().strongRoots(work);
    lacksRoots = jvm.roots().lacksSome();
  });
  addClassEdges(roots, work.diagnostics);
  work.diagnostics.attempt("the VM's own references", [&] {
    const std::vector<HiddenEdge> hidden = jvm.roots().hiddenEdges(work);
    implied_.reserve(implied_.size() + hidden.size());
    for (const HiddenEdge& edge : hidden) addImplied(edge.from, edge.to, edge.label);
  });
  indexImplied();
  addRoots(std::move(roots), work.diagnostics);

  Bitmap rooted = Bitmap::sparse(objects_.budget(work), objects_.size());
  for (const GraphRoot& root : roots_)
    if (root.isLasting()) rooted.addAlone(root.id);
  for (const ObjectId mirror : mirrors_)
    unrootedMirrors_.push_back(mirror == kNoObject || rooted.has(mirror) ? kNoObject : mirror);
  for (const Class& klass : classes_) {
    const bool hasOwn = slots_.hasSlots(klass.index) || unrootedMirrors_[klass.index] != kNoObject;
    edgeKinds_.push_back(hasOwn ? kOwnEdges : 0);
  }
  for (const ImpliedEdge& edge : implied_)
    edgeKinds_[objects_.shapeOf(edge.from).classIndex] |= kImpliedEdges;
  fingerprint_ = makeFingerprint();
  if (lacksRoots) addInferredRoots(work, stored);
}

uint64_t ObjectGraph::makeFingerprint() const {
  Fingerprint fingerprint;
  fingerprint.add(objects_.fingerprint(), objects_.size());
  slots_.addTo(fingerprint);
  for (const GraphRoot& root : roots_) fingerprint.add(root.id, root.holder, root.isLasting());
  for (const ImpliedEdge& edge : implied_) fingerprint.add(edge.from, edge.to);
  for (const ObjectId mirror : mirrors_) fingerprint.add(mirror);
  return fingerprint.value();
}

void ObjectGraph::addInferredRoots(Work& work, const StoredSections& stored) {
  if (!stored.load(kInferredSection, fingerprint_, work, inferred_))
    inferred_ = inferRoots(*this, work);
  for (const ObjectId id : inferred_)
    roots_.push_back({{RootKind::inferred, objects_.index().addressOf(id)}, id});
}

void ObjectGraph::save(SectionWriter& index) const {
  objects_.save(index);
  index.section(kInferredSection, fingerprint_, inferred_);
}

void ObjectGraph::addRoots(std::vector<Root> roots, Diagnostics& diagnostics) {
  std::erase_if(roots, [&](const Root& root) {
    const ObjectId id = find(root.object);
    if (id != kNoObject) roots_.push_back({root, id});
    return id != kNoObject || root.conservative;
  });
  if (!roots.empty()) {
    diagnostics.record(
        {roots[0].object,
         fmt::format("{} to no object, the first of kind {}",
                     countOf(roots.size(), "root leads", "roots lead"), nameOf(roots[0].kind)),
         jvm_.store() == nullptr || !jvm_.store()->mayOmitTargets()});
  }
  std::ranges::stable_sort(roots_, {}, preferenceOf);
  std::unordered_set<ObjectId> threads;
  for (GraphRoot& root : roots_) {
    if (root.kind == RootKind::thread && root.isLasting()) threads.insert(root.id);
    if (root.thread != nullptr && !root.isLasting() && threads.contains(find(root.thread->object)))
      root.holder = find(root.thread->object);
  }
  // HotSpot holds the classes of its CDS archive in such an array, and dumps only the loaded ones.
  if (jvm_.store() == nullptr || !jvm_.store()->mayOmitTargets()) return;
  for (const GraphRoot& root : roots_)
    if (root.kind == RootKind::jniGlobal && classOf(root.id).name == "java.lang.Object[]")
      archiveArrays_.push_back(root.id);
  std::ranges::sort(archiveArrays_);
}

void ObjectGraph::addClassEdges(std::vector<Root>& roots, Diagnostics& diagnostics) {
  const Classes& classes = jvm_.classes();
  const ObjectReader reader(jvm_);
  std::unordered_map<Address, Address> loaderObjects;
  for (const Loader& loader : classes.loaders()) loaderObjects[loader.address] = loader.object;
  for (const Class& klass : classes_) {
    if (klass.state != ClassState::loaded) continue;
    diagnostics.attempt("the statics of " + klass.name, [&] {
      for (const Field& field : classes.fields(klass).statics) {
        if (field.type != JavaType::reference || field.untraced) continue;
        const Address value = reader.read(0, field).address();
        if (mirrors_[klass.index] != kNoObject) {
          addImplied(klass.mirror, value, {}, &field);
        } else if (value != 0) {  // The class's object is lost; what it held need not be.
          roots.push_back({RootKind::systemClass, value, field.staticAddress});
        }
      }
    });
    if (klass.super != nullptr) addImplied(klass.mirror, klass.super->mirror, kSuperclassLabel);
    if (const Class* component = classes.byAddress(klass.componentAddress))
      addImplied(klass.mirror, component->mirror, kComponentLabel);
    addImplied(klass.mirror, loaderObjects[klass.loader], kLoaderLabel);
    addImplied(loaderObjects[klass.loader], klass.mirror, kDefinedClassLabel);
  }
}

void ObjectGraph::addImplied(Address from, Address to, std::string_view label, const Field* field) {
  const ImpliedEdge edge{find(from), find(to), field, label};
  if (edge.from != kNoObject && edge.to != kNoObject) implied_.push_back(edge);
}

void ObjectGraph::indexImplied() {
  // The last are those of continuations, which are in order and may be millions.
  const auto isBefore = [](const ImpliedEdge& left, const ImpliedEdge& right) {
    return left.from < right.from;
  };
  const auto inOrder =
      std::is_sorted_until(implied_.rbegin(), implied_.rend(), [&](auto& later, auto& earlier) {
        return isBefore(earlier, later);
      }).base();
  std::stable_sort(implied_.begin(), inOrder, isBefore);
  std::inplace_merge(implied_.begin(), inOrder, implied_.end(), isBefore);
  for (size_t index = 0; index < implied_.size(); ++index) {
    if (impliedSources_.has(implied_[index].from)) continue;
    impliedSources_.append(implied_[index].from);
    impliedStarts_.push_back(index);
  }
  impliedStarts_.push_back(implied_.size());
}

ObjectId ObjectGraph::require(Address address) const {
  ObjectId id = find(address);
  if (id == kNoObject)
    Diagnostics().attempt({}, [&] { id = find(model_.objectAt(address).address); });
  if (id != kNoObject) return id;
  Work work;  // The heap's damage was reported when the graph was built.
  if (const auto around = objectContaining(jvm_, work, address)) {
    throw Unanswerable("no object starts at {}; it is inside the {} at {}", hex(address),
                       classes_[around->classIndex].name, hex(around->address));
  }
  throw Unanswerable("there is no object at {}; 'objects --class NAME' lists objects' addresses",
                     hex(address));
}

Object ObjectGraph::object(ObjectId id) const {
  const HeapObject found = objects_[id];
  return {found.address, &classes_[found.classIndex], found.bytes, found.length};
}

const Class* ObjectGraph::mirroredBy(ObjectId id) const {
  const auto found = mirrored_.find(id);
  return found == mirrored_.end() ? nullptr : found->second;
}

Link ObjectGraph::linkAt(const HeapObject& object, uint32_t place) const {
  const Class& klass = classes_[object.classIndex];
  if (const HeapStore* store = jvm_.store(); store != nullptr && store->listsReferences()) {
    if (klass.isArray()) return {.label = kSomeElementLabel};
    std::vector<Address> targets;
    return {.label = kSomeFieldLabel, .strong = place >= store->listReferences(object, targets)};
  }
  if (klass.isArray()) return {.element = place};
  const auto field = std::ranges::find_if(jvm_.classes().fields(klass).instance, [&](auto& each) {
    return each.offset == place && each.type == JavaType::reference;
  });
  Link link{.field = &*field, .strong = !isWeakField(*field)};
  if (!link.strong) {
    SlotReader(slots_).forEach(object, SlotFilter::strong, [&](Address, uint64_t, uint32_t offset) {
      link.strong |= offset == place;
    });
  }
  return link;
}

void ObjectGraph::forEachReference(ObjectId id,
                                   const std::function<void(Address, const Link&)>& visit) const {
  const HeapObject object = objects_[id];
  for (const ImpliedEdge& edge : impliedEdgesOf(id))
    visit(objects_.index().addressOf(edge.to), {edge.field, edge.label});
  SlotReader(slots_).forEach(object, SlotFilter::all, [&](Address, uint64_t slot, uint32_t place) {
    model_.decodeSlots({&slot, 1});
    if (slot != 0) visit(slot, linkAt(object, place));
  });
  if (mirrors_[object.classIndex] != kNoObject)
    visit(classes_[object.classIndex].mirror, {.label = kClassLabel});
}

std::vector<Link> ObjectGraph::links(ObjectId from, ObjectId to) const {
  const Address wanted = objects_.index().addressOf(to);
  std::vector<Link> found;
  forEachReference(from, [&](Address target, const Link& link) {
    if (target == wanted) found.push_back(link);
  });
  return found;
}

}  // namespace jddr
