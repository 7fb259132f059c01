#pragma once

#include <functional>
#include <unordered_map>

#include "analysis/graph/object_table.h"
#include "analysis/graph/reference_slots.h"

namespace jddr {

constexpr std::string_view kClassLabel = "<class>";
constexpr std::string_view kSuperclassLabel = "<superclass>";
constexpr std::string_view kComponentLabel = "<component>";
constexpr std::string_view kLoaderLabel = "<loader>";
constexpr std::string_view kDefinedClassLabel = "<defined class>";
// Where a dump does not say which.
constexpr std::string_view kSomeFieldLabel = "<a field>";
constexpr std::string_view kSomeElementLabel = "<an element>";

/// How one object refers to another: by a field, a label or else an element.
struct Link {
  const Field* field = nullptr;
  std::string_view label;  ///< For what only the VM sees: "<class>", "<constant pool>".
  uint32_t element = 0;
  bool strong = true;

  bool isStatic() const { return field != nullptr && field->staticAddress != 0; }
  /// "next", "<class>", "[12]".
  std::string name() const;
};

/// A reference that is in none of its source's slots: a static, a class's loader, a constant.
struct ImpliedEdge {
  ObjectId from = kNoObject;
  ObjectId to = kNoObject;
  const Field* field = nullptr;
  std::string_view label;
};

/// A root that leads to an object.
struct GraphRoot : Root {
  ObjectId id = kNoObject;
  ObjectId holder = kNoObject;  ///< Of a local: its thread's object, which retains it.

  /// Whether it outlasts the methods that are running.
  bool isLasting() const;
};

/// Of several roots of one object, or equally near ones, a path names the first in this order.
inline constexpr std::array kRootKinds = {
    RootKind::systemClass, RootKind::classLoader, RootKind::thread,  RootKind::jniGlobal,
    RootKind::finalizer,   RootKind::vm,          RootKind::stack,   RootKind::jniLocal,
    RootKind::monitor,     RootKind::code,        RootKind::inferred};

/// "stack", "jni_global", "system_class".
std::string_view nameOf(RootKind kind);

/// The objects of a heap, its roots, and the references between them. References in slots are not
/// copied: each pass reads them from the dump again. A class is its java.lang.Class object.
class ObjectGraph {
 public:
  ObjectGraph(const Jvm& jvm, Work& work, const StoredSections& stored = {});

  void save(SectionWriter& index) const;
  /// Of the objects, the roots, and where references are read from.
  uint64_t fingerprint() const { return fingerprint_; }

  const Jvm& jvm() const { return jvm_; }
  const AddressSpace& memory() const { return jvm_.memory(); }
  const ObjectModel& model() const { return model_; }
  const ObjectTable& objects() const { return objects_; }
  const ReferenceSlots& slots() const { return slots_; }
  /// Lasting ones first.
  const std::vector<GraphRoot>& roots() const { return roots_; }

  /// kNoObject if no object starts there.
  ObjectId find(Address address) const { return objects_.index().find(address); }
  /// Also takes the old address of a moved object. Throws Unanswerable if no object starts there.
  ObjectId require(Address address) const;
  Object object(ObjectId id) const;
  const Class& classOf(ObjectId id) const { return classes_[objects_.shapeOf(id).classIndex]; }
  /// The class that a java.lang.Class object stands for; null for any other object.
  const Class* mirroredBy(ObjectId id) const;

  /// The java.lang.Class object of a class, or kNoObject.
  ObjectId mirrorOf(uint32_t classIndex) const { return mirrors_[classIndex]; }
  /// The same, but kNoObject if it is a lasting root, as no reference to one changes any answer.
  ObjectId unrootedMirrorOf(uint32_t classIndex) const { return unrootedMirrors_[classIndex]; }

  /// Whether any instance can have an edge: in a slot, an implied one, or to its class unless that
  /// is a lasting root.
  bool mayHaveEdges(uint32_t classIndex) const { return edgeKinds_[classIndex] != 0; }
  bool mayHaveImpliedEdges(uint32_t classIndex) const {
    return (edgeKinds_[classIndex] & kImpliedEdges) != 0;
  }

  /// Whether its references to no object are known to be harmless.
  bool mayDangle(ObjectId id) const { return std::ranges::binary_search(archiveArrays_, id); }

  /// Sorted by source.
  const std::vector<ImpliedEdge>& impliedEdges() const { return implied_; }
  std::span<const ImpliedEdge> impliedEdgesOf(ObjectId id) const {
    const uint32_t rank = impliedSources_.rankOf(id);
    if (rank == RankedSet::kAbsent) return {};
    return {implied_.data() + impliedStarts_[rank], implied_.data() + impliedStarts_[rank + 1]};
  }

  /// Calls `visit(target, link)` for each reference that is not null, weak ones too. A target need
  /// not be an object. For few objects: EdgeReader is faster. Throws CorruptData.
  void forEachReference(ObjectId id, const std::function<void(Address, const Link&)>& visit) const;
  /// Each way in which `from` refers to `to`. Throws CorruptData.
  std::vector<Link> links(ObjectId from, ObjectId to) const;

 private:
  static constexpr uint8_t kOwnEdges = 1;
  static constexpr uint8_t kImpliedEdges = 2;

  void addRoots(std::vector<Root> roots, Diagnostics& diagnostics);
  void addInferredRoots(Work& work, const StoredSections& stored);
  uint64_t makeFingerprint() const;
  void addClassEdges(std::vector<Root>& roots, Diagnostics& diagnostics);
  void addImplied(Address from, Address to, std::string_view label, const Field* field = nullptr);
  void indexImplied();
  Link linkAt(const HeapObject& object, uint32_t place) const;

  const Jvm& jvm_;
  const std::vector<Class>& classes_;
  const ObjectModel& model_;
  ObjectTable objects_;
  ReferenceSlots slots_;
  std::vector<GraphRoot> roots_;
  std::vector<ImpliedEdge> implied_;
  RankedSet impliedSources_;
  std::vector<size_t> impliedStarts_;  ///< By rank among those, and then the end.
  std::vector<ObjectId> mirrors_;
  std::vector<ObjectId> unrootedMirrors_;
  std::vector<uint8_t> edgeKinds_;  ///< By class.
  std::unordered_map<ObjectId, const Class*> mirrored_;
  uint64_t fingerprint_ = 0;
  std::vector<ObjectId> inferred_;
  std::vector<ObjectId> archiveArrays_;
};

/// The fewest objects from which all those can be reached that no root leads to, even weakly.
std::vector<ObjectId> inferRoots(const ObjectGraph& graph, Work& work);

}  // namespace jddr
