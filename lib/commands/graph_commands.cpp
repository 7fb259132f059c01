#include <sys/stat.h>

#include "base/text.h"
#include "commands/groups.h"
#include "commands/workspace.h"
#include "report/hprof/hprof.h"
#include "report/views/views.h"

namespace jddr {
namespace {

double minShareOf(const Invocation& call) {
  if (!call.has("--min-share")) return kDefaultSuspectShare;
  std::string text = call.text("--min-share");
  if (text.ends_with('%')) text.pop_back();
  const std::optional<uint64_t> percent = parseCount(text);
  if (!percent || *percent < 1 || *percent > 100)
    throw UsageError("--min-share must be a whole percentage from 1 to 100, not '{}'", text);
  return static_cast<double>(*percent) / 100;
}

/// The set, or else there must be an ADDRESS.
std::optional<answers::ObjectSet> setInPlaceOfAddress(const Invocation& call) {
  std::optional<answers::ObjectSet> set = objectSetOf(call);
  if (!set && !call.has("ADDRESS"))
    throw UsageError("ADDRESS is missing; or give --of-class CLASS or --of-sql QUERY");
  return set;
}

void runReferrers(Invocation& call) {
  if (const auto set = setInPlaceOfAddress(call))
    return call.show(answers::referrerGroups(call, *set));
  call.show(answers::referrers(call, call.address("ADDRESS")));
}

void runDominators(Invocation& call) {
  const std::optional<GroupBy> by = groupingOf(call);
  const std::optional<answers::ObjectSet> set = objectSetOf(call);
  if (set && by) throw UsageError("a set's dominators are always by class; leave out --group-by");
  if (set) return call.show(answers::dominatorGroups(call, *set));
  if (by) return call.show(answers::dominators(call, *by, call.addressIfAny("ADDRESS")));
  call.show(answers::dominators(call, call.addressIfAny("ADDRESS")));
}

void runCollections(Invocation& call) {
  constexpr uint64_t kUsualCount = 20;
  const uint64_t limit = call.limit().value_or(kUsualCount);
  call.show(answers::collections(call, limit == 0 ? UINT64_MAX : limit));
}

void runPath(Invocation& call) {
  if (const auto set = setInPlaceOfAddress(call)) {
    if (call.has("--all") || call.has("--weak"))
      throw UsageError("--all and --weak are for one object");
    return call.show(answers::mergedPaths(call, *set));
  }
  call.show(answers::path(
      call, {call.address("ADDRESS"), call.has("--all"), call.has("--weak"), call.limit()}));
}

void runWaste(Invocation& call) {
  const bool strings = call.has("--strings");
  const bool collections = call.has("--collections");
  call.show(answers::waste(call, strings || !collections, collections || !strings));
}

void runIndex(WorkspaceInvocation& call) {
  const std::string& dump = call.workspace.path();
  const OpenOptions& options = call.workspace.options();
  const bool lists = call.arguments.has("--list"), removes = call.arguments.has("--remove");
  if (lists && removes) throw UsageError("give --list or --remove, not both");
  if (lists) return call.show(answers::listIndexes(dump, options));
  if (dump.empty()) throw Unanswerable("no dump is open; 'open FILE' opens one");
  call.show(removes ? answers::removeIndex(dump, options)
                    : answers::writeIndex(dump, options, call.work));
}

uint64_t modificationMilliseconds(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? static_cast<uint64_t>(status.st_mtime) * 1000 : 0;
}

}  // namespace

std::optional<answers::ObjectSet> objectSetOf(const Invocation& call) {
  const bool ofClass = call.has(kOfClassOption.name), ofSql = call.has(kOfSqlOption.name);
  if (!ofClass && !ofSql) return std::nullopt;
  if (ofClass == ofSql || call.has("ADDRESS"))
    throw UsageError("give only one of an address, --of-class and --of-sql");
  if (ofClass) return answers::setOfClasses(call, call.text(kOfClassOption.name));
  return answers::setOfAddresses(
      call, answers::addressesFrom(call, {call.text(kOfSqlOption.name), 0, call.redact}));
}

std::optional<GroupBy> groupingOf(const Invocation& call) {
  const std::vector<GroupBy> chosen = call.choices(
      kGroupByOption.name, std::array{GroupBy::klass, GroupBy::package, GroupBy::loader});
  return chosen.empty() ? std::nullopt : std::optional(chosen.back());
}

void exportHeap(const Invocation& call, const std::string& path, bool liveOnly) {
  const std::string& dumpPath = call.session.dump().path;
  OutputFile file(path, dumpPath);
  const HprofOptions options{liveOnly, call.redact, modificationMilliseconds(dumpPath)};
  const uint64_t objects = writeHprof(markingOf(call.session, call.work), options, file, call.work);
  file.commit();
  call.show(WrittenFile{path, file.size(), objects});
}

Commands graphCommands() {
  using enum Parameter::Count;
  using enum Evidence;
  constexpr Parameter kObject{"ADDRESS", "", "The object"};
  return {
      newCommand("roots", "List the references from outside the heap that keep objects alive",
                 {{"--kind", "KIND",
                   "Only these: thread, stack, jni_local, jni_global, monitor, system_class, "
                   "class_loader, "
                   "finalizer, code, vm or inferred",
                   any},
                  kLimitOption},
                 "roots --kind stack",
                 [](Invocation& call) {
                   call.show(answers::roots(call, call.choices("--kind", kRootKinds)));
                 },
                 {objects, roots}),
      newCommand("referrers", "List the roots and objects that refer to an object",
                 {kObject, kOfClassOption, kOfSqlOption, kLimitOption}, "referrers 0xfff01230",
                 runReferrers, {objects, roots}),
      newCommand("path", "Show the shortest strong path from a root to an object",
                 {kObject,
                  kOfClassOption,
                  kOfSqlOption,
                  {"--all", "", "Show a path through each root and object that holds it directly"},
                  {"--weak", "", "Also follow weak, soft and phantom references"},
                  {"--limit", "N", "With --all, give at most N paths, not 20; 0 gives all"}},
                 "path 0xfff01230 --all", runPath, {objects, roots}),
      newCommand("dominators",
                 "List the objects that retain the most memory, or those that one object retains",
                 {{"ADDRESS", "", "List this object's children in the dominator tree"},
                  kOfClassOption,
                  kOfSqlOption,
                  kGroupByOption,
                  kLimitOption},
                 "dominators --limit 10", runDominators, {objects, roots}),
      newCommand("leaks", "Find where memory accumulates, and the path that keeps it alive",
                 {{"--min-share", "PERCENT",
                   "The share of the live heap that makes a suspect; 10 by default"},
                  kLimitOption},
                 "leaks --min-share 5",
                 [](Invocation& call) { call.show(answers::leaks(call, minShareOf(call))); },
                 {objects, roots}),
      newCommand("collections", "List the live collections with most entries, and what holds each",
                 {{kLimitOption.name, "N", "Give the N largest, not 20; 0 gives all"}},
                 "collections", runCollections, {objects, fieldValues, roots}),
      newCommand("references",
                 "Count soft, weak and phantom references and finalizers, and what only they keep",
                 {kLimitOption}, "references",
                 [](Invocation& call) { call.show(answers::references(call)); },
                 {objects, fieldValues, roots}),
      newCommand("sql", "Ask in SQL about objects, their fields and references, roots and stacks",
                 {{"QUERY", "", "One SELECT; a class is a table under its name in double quotes",
                   required},
                  kLimitOption},
                 "sql select class, count(*) from objects group by class order by 2 desc limit 5",
                 [](Invocation& call) {
                   call.show(answers::sql(
                       call, {call.text("QUERY"), call.limit().value_or(0), call.redact}));
                 }),
      newCommand("waste", "Find duplicate strings, and empty or sparse collections",
                 {{"--strings", "", "Only duplicate strings"},
                  {"--collections", "", "Only collections"},
                  kLimitOption},
                 "waste --limit 30", runWaste, {objects, fieldValues, roots}),
      newCommand(
          "export", "Write the heap as an HPROF file, for Eclipse MAT or VisualVM",
          {{"--hprof", "FILE", "The file to write", required},
           {"--live", "", "Leave out dead objects"}},
          "export --hprof heap.hprof",
          [](Invocation& call) { exportHeap(call, call.text("--hprof"), call.has("--live")); },
          {objects, fieldValues, roots}),
      newCommand("index",
                 "Store the object graph and its dominators, so that later commands are quick",
                 {{"--list", "", "Instead, show the dump's index; with no dump, all indexes"},
                  {"--remove", "", "Instead, remove the dump's index"}},
                 "index --list", runIndex, {objects, roots}),
  };
}

}  // namespace jddr
