#include "analysis/answers/triage.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "session/other_dump.h"

namespace jddr::answers {
namespace {

std::string quotedForShell(const std::string& word) {
  const auto isPlain = [](unsigned char each) {
    return std::isalnum(each) != 0 ||
           std::string_view("/._-+,:@%").find(char(each)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char each : word) quoted += each == '\'' ? "'\\''" : std::string(1, each);
  return quoted + "'";
}

Deadlocks deadlocksOfAllThreads(const Jvm& jvm, Work& work) {
  std::optional<ThreadSet> threads(std::in_place, jvm, false, work);
  if (usesVirtualThreads(jvm))
    attemptPart(work.diagnostics, "the virtual threads",
                [&] { threads.emplace(ThreadSet(jvm, true, work)); });
  return deadlocksAmong(std::move(*threads), work.diagnostics);
}

HeapOccupancy occupancyOf(const Inquiry& inquiry) {
  HeapOccupancy heap{makeHistogram(inquiry.jvm().classes(), censusOf(inquiry).byClass)};
  for (const Region& region : inquiry.jvm().heap().regions())
    heap.committedBytes += region.range.size();
  heap.maxBytes = inquiry.jvm().info().maxHeapBytes;
  return heap;
}

DumpText verdictOf(const Triage& triage, bool isWhole) {
  std::string more;
  if (triage.isDeadlocked()) {
    size_t count = 0;
    for (const Deadlock& cycle : triage.deadlocks->cycles) count += cycle.size();
    more = fmt::format(" Found {}, of {}.", countOf(triage.deadlocks->cycles.size(), "deadlock"),
                       countOf(count, "thread"));
  } else if (triage.deadlocks && triage.wasRequested()) {
    more = " No deadlock was found.";
  }
  if (triage.isHeapFull())
    more += fmt::format(" The heap is {:.0f}% full.", triage.heap->share() * 100);
  if (!isWhole) more += " Parts of the dump cannot be read, so there may be more.";
  if (triage.wasRequested() && triage.isDeadlocked()) return DumpText::plain(more.substr(1));
  return DumpText::format("{}{}", describeIncident(triage.incident), more);
}

DumpText signatureOfTrouble(const Inquiry& inquiry, const Triage& triage) {
  if (!triage.wasRequested()) return signatureOf(triage.incident);
  if (!triage.isDeadlocked()) return DumpText::plain("written on request");
  std::set<std::string> methods;
  for (const Deadlock& cycle : triage.deadlocks->cycles) {
    for (const DeadlockedThread& each : cycle) {
      const std::vector<Frame> frames =
          inquiry.jvm().threads().frames(*each.thread, inquiry.work.diagnostics);
      if (const Frame* frame = culpritOf(frames)) methods.insert(stableNameOf(*frame));
    }
  }
  return DumpText::plain(methods.empty() ? "deadlock"
                                         : fmt::format("deadlock in {}", fmt::join(methods, ", ")));
}

std::vector<std::string> nextCommands(const Triage& triage, bool hasVm) {
  std::vector<std::string> commands;
  const auto suggest = [&](std::string_view name, std::string_view options = "") {
    commands.push_back(
        fmt::format("jddr {} {}{}", name, quotedForShell(triage.info.dump.path), options));
  };
  const bool withVirtual =
      triage.deadlocks && std::ranges::any_of(triage.deadlocks->threads->all(), &Thread::isVirtual);
  const DumpCause& cause = triage.incident.cause;
  if (triage.incident.isCrash()) suggest("crash");
  if (cause.kind == DumpCause::Kind::outOfMemory || triage.isHeapFull()) {
    const std::string& message = cause.message.unredacted();
    if (message.find("native thread") != std::string::npos) suggest("threads", " --group");
    if (message.find("Metaspace") != std::string::npos) suggest("loaders");
    suggest("leaks");
  }
  if (triage.isDeadlocked()) suggest("deadlocks", withVirtual ? " --virtual" : "");
  if (!triage.damage.complete()) suggest("info");
  if (!commands.empty()) return commands;
  if (triage.deadlocks) suggest("threads", withVirtual ? " --group --virtual" : " --group");
  suggest(hasVm ? "leaks" : "modules");
  return commands;
}

}  // namespace

Triage triage(const Inquiry& inquiry, bool withHeap) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  const Jvm* jvm = readableJvm(inquiry);
  Triage answer{cause(inquiry, incidentOf(inquiry)), info(inquiry)};
  if (jvm != nullptr)
    attemptPart(diagnostics, "the threads",
                [&] { answer.deadlocks = deadlocksOfAllThreads(*jvm, inquiry.work); });
  if (jvm != nullptr && withHeap)
    attemptPart(diagnostics, "the heap", [&] { answer.heap = occupancyOf(inquiry); });
  inquiry.session.collectDamage(diagnostics);
  answer.verdict = {verdictOf(answer, diagnostics.complete()), signatureOfTrouble(inquiry, answer)};
  answer.damage = diagnostics;
  answer.next = nextCommands(answer, jvm != nullptr);
  return answer;
}

Fleet triage(const std::vector<std::string>& paths, const OpenOptions& options, Work& work) {
  Fleet fleet;
  std::map<std::string, std::vector<size_t>> bySignature;
  for (const std::string& path : paths) {
    TriagedDump& dump = fleet.dumps.emplace_back(TriagedDump{path});
    try {
      withOtherDump(path, options, work, [&](Session& session) {
        dump.triage = triage({session, work}, false);
      });
      dump.verdict = dump.triage->verdict;
    } catch (const Unanswerable& cause) {
      work.diagnostics.add(cause.what());
      dump.verdict = {DumpText::plain(cause.what()), DumpText::plain("unreadable")};
    }
    bySignature[dump.verdict.signature.unredacted()].push_back(fleet.dumps.size() - 1);
  }
  for (auto& [signature, group] : bySignature) fleet.groups.push_back(std::move(group));
  std::ranges::stable_sort(fleet.groups, std::greater(), [&](const std::vector<size_t>& group) {
    return std::pair(fleet.dumps[group[0]].triage.has_value(), group.size());
  });
  if (!fleet.dumps[fleet.groups.at(0)[0]].triage)
    throw Unanswerable("none of the dumps can be read; the first: " +
                       fleet.dumps[0].verdict.text.unredacted());
  return fleet;
}

}  // namespace jddr::answers
