#include "analysis/health.h"

#include "analysis/answers/inquiry.h"

namespace jddr {
namespace {

constexpr std::string_view kFileCommands = "modules maps hexdump crash";

/// Tries what `commands` need. The damage that it meets is theirs to report, and not `info`'s.
Ability probeAbility(const Jvm& jvm, std::string_view commands, const std::function<void()>& open) {
  const std::string failure = reasonForFailure(open);
  const Diagnostics damage = jvm.takeDamage();
  if (!failure.empty()) return {commands, "unavailable", failure};
  const auto first = std::ranges::find_if(damage, &Diagnostic::partial);
  return first == damage.end() ? Ability{commands, "works"}
                               : Ability{commands, "partial", first->message};
}

void limitAbility(Ability& ability, std::string reason) {
  if (ability.status == "works") ability = {ability.commands, "partial", std::move(reason)};
}

DumpHealth healthOfHeapDump(const Dump& dump) {
  DumpHealth health;
  if (dump.format == DumpFormat::hprof) {
    health.abilities = {{"histo objects object classes loaders diff", "works"},
                        {"roots path dominators leaks waste export", "works"},
                        {"threads frame properties", "works"}};
  } else {
    health.abilities = {
        {"histo objects classes loaders diff", "works"},
        {"roots path dominators leaks", "partial", "a PHD has no roots and no fields"},
        {"threads locks deadlocks", "partial", "only from a javacore, by --with"}};
  }
  if (!dump.damage.complete())
    for (Ability& each : health.abilities) limitAbility(each, "the file is damaged");
  health.abilities.push_back(
      {"all others", "unavailable", "a heap dump has only the heap; ask for a core"});
  return health;
}

}  // namespace

DumpHealth checkDumpHealth(const Dump& dump, const Jvm* jvm, bool unreadable,
                           Diagnostics& diagnostics) {
  if (dump.isHeapDump()) return healthOfHeapDump(dump);
  if (jvm != nullptr && jvm->memory().dump().isLog()) {
    const bool hasLocks = jvm->memory().dump().format == DumpFormat::javacore;
    return {.abilities = {
                {"crash events flags", dump.damage.complete() ? "works" : "partial",
                 dump.damage.complete() ? "" : "the file is damaged"},
                hasLocks ? Ability{"threads locks deadlocks", "partial",
                                   "a log has only the locks that have owners"}
                         : Ability{"threads", "partial", "an hs_err file has one thread's stack"},
                {"all others", "unavailable", "a log has no memory; ask for the core"}}};
  }
  DumpHealth health{.abilities = {{kFileCommands, "works"}}};
  if (!dump.damage.complete()) limitAbility(health.abilities[0], "the file is damaged");
  if (jvm == nullptr) {
    const char* reason = dump.stacksOnly
                             ? "a small minidump has no heap; ask for a full-memory dump"
                         : unreadable ? "the VM cannot be read"
                                      : "no JVM was found";
    health.abilities.push_back({"all others", "unavailable", reason});
    return health;
  }
  const auto openHeap = [&] {
    jvm->classes();
    jvm->objects();
    jvm->heap();
  };
  Ability classes = probeAbility(*jvm, "classes class loaders layout", [&] { jvm->classes(); });
  Ability threads = probeAbility(*jvm, "threads locks deadlocks", [&] { jvm->threads(); });
  Ability heap = probeAbility(*jvm, "histo objects regions verify diff", [&] {
    openHeap();
    const HeapPresence presence = measureHeapPresence(*jvm, diagnostics);
    health.heapBytes = presence.usedBytes;
    health.missingHeapBytes = presence.missingBytes;
  });
  Ability graph = probeAbility(*jvm, "roots path dominators leaks export", [&] {
    openHeap();
    jvm->roots();
  });
  if (health.missingHeapBytes > 0)
    for (Ability* each : {&heap, &graph}) limitAbility(*each, "part of the heap is missing");
  health.abilities.insert(health.abilities.end(), {classes, threads, heap, graph});
  if (!dump.damage.complete())
    for (Ability& each : health.abilities) limitAbility(each, "the file is damaged");
  return health;
}

}  // namespace jddr
