#include <fmt/format.h>

#include "base/text.h"
#include "commands/threads/other_dump.h"
#include "commands/threads/thread_commands.h"
#include "commands/threads/triage.h"
#include "commands/workspace.h"

namespace jddr {
namespace {

constexpr std::string_view kUnreadableSignature = "unreadable";

struct TriagedDump {
  std::string path;
  Verdict verdict;
  Value::Record keys;
};

/// A copy that reads nothing more of its session.
Value detached(const Value& value) {
  if (const auto* lazy = std::get_if<Value::LazyList>(&value.variant())) {
    Value::List list;
    for (size_t index = 0; index < lazy->size; ++index) list.push_back(detached(lazy->item(index)));
    return list;
  }
  if (const auto* list = std::get_if<Value::List>(&value.variant()))
    return Value::listOf(*list, detached);
  const auto* record = std::get_if<Value::Record>(&value.variant());
  if (record == nullptr) return value;
  Value::Record copy;
  for (const auto& [key, member] : *record) copy.emplace_back(key, detached(member));
  return copy;
}

TriagedDump triageOneOfSeveral(const WorkspaceInvocation& outer, const std::string& path) {
  TriagedDump dump{path, {}, {{"path", path}}};
  try {
    withOtherDump(path, outer.workspace.options(), outer.work, [&](Session& session) {
      Report report;
      Invocation invocation{session, Arguments(), outer.work, report, outer.redact};
      dump.verdict = reportTriage(invocation, false);
      dump.keys.emplace_back("error", nullptr);
      for (const auto& [key, value] : report.data()) dump.keys.emplace_back(key, detached(value));
    });
  } catch (const Unanswerable& cause) {
    outer.work.diagnostics.add(cause.what());
    dump.verdict = {cause.what(), std::string(kUnreadableSignature)};
    dump.keys.emplace_back("error", cause.what());
  }
  return dump;
}

using DumpGroup = std::vector<const TriagedDump*>;

/// Largest first, and the unreadable last.
std::vector<DumpGroup> groupBySignature(const std::vector<TriagedDump>& dumps) {
  std::map<std::string_view, DumpGroup> bySignature;
  for (const TriagedDump& dump : dumps) bySignature[dump.verdict.signature].push_back(&dump);
  std::vector<DumpGroup> groups;
  groups.reserve(bySignature.size());
  for (auto& [signature, group] : bySignature) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(), [](const DumpGroup& group) {
    return std::pair(group.front()->verdict.signature != kUnreadableSignature, group.size());
  });
  return groups;
}

void triageSeveral(const WorkspaceInvocation& invocation, const std::vector<std::string>& paths) {
  std::vector<TriagedDump> dumps;
  dumps.reserve(paths.size());
  for (const std::string& path : paths) dumps.push_back(triageOneOfSeveral(invocation, path));
  const std::vector<DumpGroup> groups = groupBySignature(dumps);
  if (groups.front().front()->verdict.signature == kUnreadableSignature)
    throw Unanswerable("none of the dumps can be read; the first: " + dumps.front().verdict.text);

  Report& report = invocation.report;
  report.set("dumps", Value::listOf(dumps, [](const TriagedDump& dump) { return dump.keys; }));
  report.set(
      "groups", Value::listOf(groups, [](const DumpGroup& group) {
        return Value::Record{
            {"signature", group.front()->verdict.signature},
            {"dumps", Value::listOf(group, [](const TriagedDump* each) { return each->path; })}};
      }));
  for (const DumpGroup& group : groups) {
    report.line(
        fmt::format("{}: {}", countOf(group.size(), "dump"), group.front()->verdict.signature),
        Style::heading);
    for (const TriagedDump* dump : group) {
      const bool saysPath = dump->verdict.signature == kUnreadableSignature;
      report.line("  " + (saysPath ? "" : dump->path + ": ") + dump->verdict.text);
    }
    report.line();
  }
  report.line("Next: jddr triage DUMP, for one of each group");
}

void runTriage(WorkspaceInvocation& invocation) {
  std::vector<std::string> paths = invocation.arguments.all("FILES");
  if (paths.empty()) {
    Invocation opened = invocation.opened();
    reportTriage(opened, !invocation.arguments.has("--no-heap"));
    return;
  }
  paths.insert(paths.begin(), invocation.workspace.path());
  triageSeveral(invocation, paths);
}

}  // namespace

Command triageCommand() {
  return {.name = "triage",
          .summary = "Why the dump was written, and what to run next, on one screen",
          .parameters = {{"FILES", "", "More dumps: all are then grouped by signature",
                          Parameter::Count::any},
                         {"--no-heap", "", "Do not count the heap's objects"}},
          .example = "triage",
          .runInWorkspace = runTriage};
}

}  // namespace jddr
