#include "hotspot/gc/tracing/trace_roots.h"

#include "hotspot/classes/metadata.h"

namespace jddr::hotspot {
namespace {

/// The array of a class's resolved strings, method types and call sites.
Address resolvedReferencesOf(const Jvm& jvm, const Class& klass) {
  const ConstantPoolPointer pool = InstanceKlassPointer(jvm.context(), klass.address)._constants();
  if (pool.isNull()) return 0;
  if (const auto handle = pool._resolved_references())
    return handle->isNull() ? 0 : jvm.objects().decodeHandle(handle->at(0).value());
  if (pool._cache().isNull()) return 0;
  return jvm.objects().decodeHandle(
      oopField(pool._cache(), ConstantPoolCachePointer::_resolved_referencesNames()));
}

}  // namespace

TraceRoots readTraceRoots(const Jvm& jvm, Diagnostics& damage) {
  TraceRoots roots;
  for (const Loader& loader : jvm.classes().loaders()) roots.exact.push_back(loader.object);
  for (const Class& klass : jvm.classes().all()) {
    if (klass.state == ClassState::archived) continue;
    roots.exact.push_back(klass.mirror);
    if (klass.isArray()) continue;
    damage.attempt("the constant pool of " + klass.name,
                   [&] { roots.exact.push_back(resolvedReferencesOf(jvm, klass)); });
  }
  constexpr std::string_view kLoss = "objects that only threads or the VM refer to may be missing";
  try {
    Work work;
    for (const Root& root : jvm.roots().strongRoots(work)) {
      const bool isOnStack = root.conservative || root.kind == RootKind::stack;
      (isOnStack ? roots.guessed : roots.exact).push_back(root.object);
    }
    damage.merge(work.diagnostics);
  } catch (const CorruptData& cause) {
    damage.add(cause.address(), std::string(kLoss) + ": " + cause.what());
  } catch (const Unanswerable& cause) {
    damage.add(std::string(kLoss) + ": " + cause.what());
  }
  return roots;
}

}  // namespace jddr::hotspot
