#include "analysis/answers/sets.h"

#include "analysis/class_selection.h"

namespace jddr::answers {
namespace {

ObjectSet setOf(const Inquiry& inquiry, std::span<const ObjectId> objects) {
  const Marking& marking = markingOf(inquiry.session, inquiry.work);
  const ObjectTable& table = marking.graph().objects();
  ObjectSet set{Bitmap(table.budget(inquiry.work), table.size())};
  for (const ObjectId id : objects) set.members.addAlone(id);
  set.members.forEach([&](ObjectId id) {
    if (marking.isLive(id)) {
      set.live += {1, table.shapeOf(id).bytes};
    } else {
      ++set.dead;
      set.members.removeAlone(id);
    }
  });
  return set;
}

}  // namespace

ObjectSet setOfClasses(const Inquiry& inquiry, std::string_view pattern) {
  const std::vector<bool> wanted =
      maskOf(inquiry.jvm().classes(), classesMatching(inquiry, pattern));
  const auto isWanted = [&](const ObjectShape& shape) { return wanted[shape.classIndex]; };
  return setOf(inquiry, objectGraphOf(inquiry.session, inquiry.work).objects().withShape(isWanted));
}

ObjectSet setOfAddresses(const Inquiry& inquiry, std::span<const Address> addresses) {
  const ObjectGraph& graph = objectGraphOf(inquiry.session, inquiry.work);
  std::vector<ObjectId> objects;
  objects.reserve(addresses.size());
  for (const Address address : addresses) objects.push_back(graph.require(address));
  return setOf(inquiry, objects);
}

OfSet<MergedStep> mergedPaths(const Inquiry& inquiry, const ObjectSet& set) {
  return {set.live, set.dead,
          mergePaths(markingOf(inquiry.session, inquiry.work), set.members, inquiry.work)};
}

OfSet<ReferrerGroup> referrerGroups(const Inquiry& inquiry, const ObjectSet& set) {
  return {set.live, set.dead,
          groupReferrers(markingOf(inquiry.session, inquiry.work), set.members, inquiry.work)};
}

OfSet<DominatorGroup> dominatorGroups(const Inquiry& inquiry, const ObjectSet& set) {
  return {
      set.live, set.dead,
      groupDominators(dominatorTreeOf(inquiry.session, inquiry.work), set.members, inquiry.work)};
}

}  // namespace jddr::answers
