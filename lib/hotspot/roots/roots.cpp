#include "hotspot/parts.h"
#include "hotspot/roots/frozen_references.h"
#include "hotspot/stacks/hotspot_threads.h"

namespace jddr::hotspot {
namespace execution {
namespace {

class HotSpotRoots : public Roots {
 public:
  explicit HotSpotRoots(const HotSpotThreads& threads)
      : threads_(threads.all()), runtime_(threads.runtime()) {}

  // It must not walk the heap: ZGC's walk starts from here.
  std::vector<Root> strongRoots(Work& work) const override {
    RootList roots(runtime_, work.diagnostics);
    for (const Thread& thread : threads_) addThreadRoots(runtime_, thread, roots, work.diagnostics);
    addVmRoots(runtime_, threads_, roots, work.diagnostics);
    return roots.take();
  }

  std::vector<HiddenEdge> hiddenEdges(Work& work) const override {
    std::vector<HiddenEdge> edges;
    addMetadataEdges(runtime_, edges, work.diagnostics);
    if (!usesContinuations(runtime_)) return edges;
    FrozenReferences frozen(runtime_);
    forEachInstance(runtime_, "jdk.internal.vm.StackChunk", work,
                    [&](const Object& chunk) { frozen.add(chunk, edges, work.diagnostics); });
    return edges;
  }

 private:
  const std::vector<Thread>& threads_;
  const Runtime& runtime_;
};

}  // namespace
}  // namespace execution

std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& /*damage*/) {
  jvm.context().noteRecognised("the references that the VM itself and its class loaders hold");
  return std::make_unique<execution::HotSpotRoots>(
      static_cast<const execution::HotSpotThreads&>(jvm.threads()));
}

}  // namespace jddr::hotspot
