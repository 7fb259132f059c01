#include <map>

#include "analysis/graph/leaks.h"
#include "jdk/summary.h"

namespace jddr {
namespace {

struct LiveLoader {
  LoaderCopy copy;
  std::vector<std::string_view> classNames;
};

/// Tomcat's loaders say whether their application is running.
bool saysItIsInUse(const ObjectGraph& graph, ObjectId loader) {
  bool isStarted = false;
  Diagnostics().attempt({}, [&] {  // It then counts with the rest.
    const Object object = graph.object(loader);
    if (!object.klass->extends("org.apache.catalina.loader.WebappClassLoaderBase")) return;
    const auto state = ObjectReader(graph.jvm()).follow(object, "state");
    isStarted =
        state && Summarizer(graph.jvm()).textOf(*state).value_or("").unredacted() == "STARTED";
  });
  return isStarted;
}

std::map<ObjectId, LiveLoader> liveLoaders(const Marking& marking) {
  const ObjectGraph& graph = marking.graph();
  std::unordered_map<Address, Address> objectOfLoader;
  for (const Loader& loader : graph.jvm().classes().loaders())
    if (!loader.isBoot) objectOfLoader[loader.address] = loader.object;

  std::map<ObjectId, LiveLoader> loaders;
  std::vector<ObjectId> owners, objects;
  for (const Class& klass : graph.jvm().classes().all()) {
    const ObjectId object = graph.find(objectOfLoader[klass.loader]);
    const ObjectId mirror = graph.mirrorOf(klass.index);
    if (object == kNoObject || mirror == kNoObject || !marking.isLive(object) || klass.isArray() ||
        isPermanentLoader(graph.classOf(object)))
      continue;
    loaders[object].classNames.push_back(klass.name);
    owners.push_back(object);
    objects.push_back(mirror);
  }
  const size_t classCount = objects.size();
  for (const auto& [object, loader] : loaders) objects.push_back(object);
  const std::vector<Node> nodes = marking.nodesOf(objects);
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (index >= classCount) {
      loaders[objects[index]].copy.loader = nodes[index];
    } else if (nodes[index] != kRootNode) {
      loaders[owners[index]].copy.classes.push_back(nodes[index]);
    }
  }
  return loaders;
}

}  // namespace

std::vector<RepeatedLoaders> findRepeatedLoaders(const Marking& marking) {
  const ObjectGraph& graph = marking.graph();
  // A loader's class, and one that it defines.
  using Key = std::pair<std::string_view, std::string_view>;
  std::map<ObjectId, LiveLoader> loaders = liveLoaders(marking);
  std::map<Key, uint64_t> definers;
  for (const auto& [object, loader] : loaders)
    for (const std::string_view name : loader.classNames)
      ++definers[{graph.classOf(object).name, name}];

  std::map<Key, RepeatedLoaders> groups;
  for (auto& [object, loader] : loaders) {
    const std::string_view kind = graph.classOf(object).name;
    // Of several, the first in the alphabet, as the order of loading varies.
    const auto isRarer = [&](std::string_view left, std::string_view right) {
      return std::pair(definers[{kind, left}], right) < std::pair(definers[{kind, right}], left);
    };
    const std::string_view commonest = *std::ranges::max_element(loader.classNames, isRarer);
    const std::string_view shared = definers[{kind, commonest}] > 1 ? commonest : "";
    RepeatedLoaders& group = groups[{kind, shared}];
    group.definedClass = shared;
    if (!saysItIsInUse(graph, object)) group.copies.push_back(std::move(loader.copy));
  }
  std::vector<RepeatedLoaders> repeated;
  for (auto& [key, group] : groups)
    if (group.copies.size() > (group.definedClass.empty() ? 1 : 0))
      repeated.push_back(std::move(group));
  return repeated;
}

}  // namespace jddr
