#include "hotspot/classes/metadata.h"
#include "hotspot/gc/tracing/reached_objects.h"

namespace jddr::hotspot {

TraceRoots readTraceRoots(const Jvm& jvm, Diagnostics& damage) {
  TraceRoots roots;
  for (const Loader& loader : jvm.classes().loaders()) roots.exact.push_back(loader.object);
  for (const Class& klass : jvm.classes().all()) {
    if (klass.state == ClassState::archived) continue;
    roots.exact.push_back(klass.mirror);
    if (klass.isArray() || klass.state == ClassState::unloading) continue;
    damage.attempt("the constant pool of " + klass.name, [&] {
      if (const Address slot = resolvedReferencesSlot({jvm.context(), klass.address}))
        roots.exact.push_back(jvm.objects().decodeHandle(jvm.memory().readWord(slot)));
    });
  }
  for (const Root& root : readStrongRoots(jvm, damage)) {
    const bool isOnStack = root.conservative || root.kind == RootKind::stack;
    (isOnStack ? roots.guessed : roots.exact).push_back(root.object);
  }
  return roots;
}

std::vector<Root> readStrongRoots(const Jvm& jvm, Diagnostics& damage) {
  const std::string loss = "objects that only threads or the VM refer to may be missing";
  std::vector<Root> roots;
  Work work;
  try {
    damage.attempt(loss, [&] { roots = jvm.roots().strongRoots(work); });
  } catch (const Unanswerable& cause) {
    damage.add(loss + ": " + cause.what());
  }
  damage.merge(work.diagnostics);
  return roots;
}

}  // namespace jddr::hotspot
