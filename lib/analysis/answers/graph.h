#pragma once

#include <map>

#include "analysis/answers/inquiry.h"
#include "analysis/graph/leaks.h"
#include "analysis/graph/waste.h"
#include "analysis/grouping.h"

namespace jddr {

/// "java.util.HashMap", or "class com.example.Main" for a java.lang.Class object.
std::string displayNameOf(const Object& object, const Class* mirrored);

namespace answers {

struct RootedObject : Root {
  const Class* klass = nullptr;
  const Class* mirrored = nullptr;  ///< What a java.lang.Class object stands for.
};

struct RootList {
  std::vector<RootedObject> roots;
  std::map<RootKind, uint64_t> counts;
};

/// With no `kinds`, all of them.
RootList roots(const Inquiry& inquiry, const std::vector<RootKind>& kinds = {});

struct Referrer : PathStep {
  bool live = false;
};

struct Referrers {
  std::vector<Root> roots;
  std::function<std::string(const Root&)> describeRoot;  ///< It walks the root's stack.
  Rows<Referrer> referrers;                              ///< Strong and live ones first.
};

Referrers referrers(const Inquiry& inquiry, Address address);

struct PathQuery {
  Address address = 0;
  bool all = false;
  bool weak = false;
  std::optional<uint64_t> limit;  ///< Of `all`: 20 by default, and 0 for none.
};

/// It has no paths if the object is dead.
struct Paths : RootPaths {
  PathQuery query;
  const Class* klass = nullptr;
  std::vector<std::string> rootDescriptions;  ///< One for each path.
};

Paths path(const Inquiry& inquiry, const PathQuery& query);

struct Retainer : Object {
  const Class* mirrored = nullptr;
  uint64_t retainedBytes = 0;
  double share = 0;  ///< Of the live bytes.
  DumpText detail;   ///< What tells it from others of its class.
};

struct Dominators {
  Tally liveHeap;
  std::optional<Retainer> parent;  ///< The object that was asked for. A dead one retains nothing.
  std::optional<Retainer> dominator;  ///< The parent's, unless it is at the top level.
  Rows<Retainer> children;            ///< Largest first.
};

Dominators dominators(const Inquiry& inquiry, std::optional<Address> address = {});

/// The top level of the tree by group. A row's bytes are those that its objects retain, and a class
/// counts where the class that it stands for does.
struct DominatorGroups : Histogram {
  Tally liveHeap;
};

DominatorGroups dominators(const Inquiry& inquiry, GroupBy by, std::optional<Address> address = {});

struct Leaks {
  Tally liveHeap;
  double minShare = 0;
  std::vector<LeakSuspect> suspects;
  std::vector<std::string> rootDescriptions;  ///< One for each suspect.
};

Leaks leaks(const Inquiry& inquiry, double minShare = kDefaultSuspectShare);

struct DuplicateText : DuplicateStrings {
  Address address = 0;
  uint64_t length = 0;
  DumpText text;       ///< Its start.
  std::string holder;  ///< Of one of the copies.
};

struct Waste {
  std::optional<Rows<DuplicateText>> strings;
  uint64_t stringBytes = 0;
  std::optional<std::vector<WastefulCollections>> collections;
  uint64_t collectionBytes = 0;
  std::vector<std::string> collectionHolders;  ///< Of the worst of each.
};

Waste waste(const Inquiry& inquiry, bool ofStrings = true, bool ofCollections = true);

}  // namespace answers
}  // namespace jddr
