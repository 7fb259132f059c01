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

void runPath(Invocation& call) {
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
  constexpr Parameter kObject{"ADDRESS", "", "The object", required};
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
      newCommand(
          "referrers", "List the roots and objects that refer to an object",
          {kObject, kLimitOption}, "referrers 0xfff01230",
          [](Invocation& call) { call.show(answers::referrers(call, call.address("ADDRESS"))); },
          {objects, roots}),
      newCommand("path", "Show the shortest strong path from a root to an object",
                 {kObject,
                  {"--all", "", "Show a path through each root and object that holds it directly"},
                  {"--weak", "", "Also follow weak, soft and phantom references"},
                  {"--limit", "N", "With --all, give at most N paths, not 20; 0 gives all"}},
                 "path 0xfff01230 --all", runPath, {objects, roots}),
      newCommand(
          "dominators",
          "List the objects that retain the most memory, or those that one object retains",
          {{"ADDRESS", "", "List this object's children in the dominator tree"}, kLimitOption},
          "dominators --limit 10",
          [](Invocation& call) {
            call.show(answers::dominators(call, call.addressIfAny("ADDRESS")));
          },
          {objects, roots}),
      newCommand("leaks", "Find where memory accumulates, and the path that keeps it alive",
                 {{"--min-share", "PERCENT",
                   "The share of the live heap that makes a suspect; 10 by default"},
                  kLimitOption},
                 "leaks --min-share 5",
                 [](Invocation& call) { call.show(answers::leaks(call, minShareOf(call))); },
                 {objects, roots}),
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
