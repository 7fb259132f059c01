#include "session/other_dump.h"

#include <llvm/ADT/ScopeExit.h>

#include <utility>

namespace jddr {

void withOtherDump(const std::string& path, const OpenOptions& options, Work& work,
                   const std::function<void(Session&)>& use) {
  const auto labelled = [&](const std::string& message) {
    return message.find(path) == std::string::npos ? path + ": " + message : message;
  };
  Diagnostics earlier = std::exchange(work.diagnostics, {});
  const auto restore = llvm::make_scope_exit([&] {
    for (const Diagnostic& each : std::exchange(work.diagnostics, std::move(earlier))) {
      if (!each.partial) {
        work.diagnostics.warn(labelled(each.message));
      } else if (each.address) {
        work.diagnostics.add(*each.address, labelled(each.message));
      } else {
        work.diagnostics.add(labelled(each.message));
      }
    }
  });
  try {
    OpenOptions own = options;
    own.log.clear();  // It is the first dump's.
    Session session(path, std::move(own), work);
    use(session);
    session.collectDamage(work.diagnostics);
  } catch (const Unanswerable& cause) {
    throw Unanswerable(labelled(cause.what()));
  } catch (const CorruptData& damage) {
    throw Unanswerable(labelled(damage.what()));
  }
}

}  // namespace jddr
