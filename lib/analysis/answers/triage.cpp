#include "analysis/answers/triage.h"

#include <fmt/format.h>

#include "analysis/verify.h"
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

HeapOccupancy occupancyOf(const Inquiry& inquiry) {
  HeapOccupancy heap{makeHistogram(inquiry.jvm().classes(), censusOf(inquiry).byClass)};
  if (inquiry.jvm().store() == nullptr)
    for (const Region& region : inquiry.jvm().heap().regions())
      heap.committedBytes += region.range.size();
  heap.maxBytes = inquiry.jvm().info().maxHeapBytes;
  return heap;
}

bool suspectsHeap(const Triage& triage) {
  const Incident& incident = triage.incident;
  const CrashKind kind = incident.cause.crashKind;
  return (kind == CrashKind::fault || kind == CrashKind::fatalError) && incident.thread &&
         (incident.thread->kind == ThreadKind::gc || incident.thread->kind == ThreadKind::vm ||
          (triage.info.vm.collecting && incident.thread->kind != ThreadKind::compiler));
}

/// A heap that the program corrupted cannot be read whole either, but that is not the dump's fault.
void readHeap(const Inquiry& inquiry, Triage& triage) {
  Session& session = inquiry.session;
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  session.collectDamage(diagnostics);
  Diagnostics earlier = std::exchange(diagnostics, {});
  attemptPart(diagnostics, "the heap", [&] {
    triage.heap = occupancyOf(inquiry);
    if (!suspectsHeap(triage) || !session.dump().damage.complete() ||
        triage.info.health.missingHeapBytes > 0)
      return;
    const auto marking = [&]() -> const Marking& { return markingOf(session, inquiry.work); };
    triage.heapProblems = verifyHeap(inquiry.jvm(), inquiry.work, marking).problems;
    // Half-moved objects make for other problems, which say nothing of the cause.
    if (triage.info.vm.collecting)
      std::erase_if(*triage.heapProblems,
                    [](const Problem& each) { return each.kind != "reference"; });
  });
  session.collectDamage(diagnostics);
  const Diagnostics ofHeap = std::exchange(diagnostics, {});
  earlier.merge(ofHeap);
  if (!triage.isHeapCorrupt() || earlier.unlisted() != 0) {
    diagnostics = std::move(earlier);
    return;
  }
  for (const Diagnostic& each : earlier) {
    if (!each.partial || std::ranges::count(ofHeap, each) != 0) {
      diagnostics.warn(each.message);
    } else if (each.address) {
      diagnostics.add(*each.address, each.message);
    } else {
      diagnostics.add(each.message);
    }
  }
}

std::string describeHangs(const Hangs& hangs) {
  std::string text;
  if (!hangs.cycles.empty()) {
    size_t count = 0;
    for (const Deadlock& cycle : hangs.cycles) count += cycle.size();
    text = fmt::format(" Found {}, of {}.", countOf(hangs.cycles.size(), "deadlock"),
                       countOf(count, "thread"));
  }
  if (hangs.findings.size() == hangs.cycles.size()) return text;
  const Hang& first = hangs.findings[hangs.cycles.size()];
  return fmt::format("{} {}: {}.", text, first.proved ? "Hung" : "Likely hung", first.summary);
}

DumpText verdictOf(const Triage& triage, bool isWhole) {
  std::string more;
  if (triage.isHeapCorrupt()) {
    const Problem& first = triage.heapProblems->front();
    more = fmt::format(" The Java heap is corrupt, at {:#x}: {}.", first.address,
                       first.message.substr(0, first.message.find(';')));
  }
  if (triage.isHung()) {
    more += describeHangs(*triage.deadlocks);
  } else if (triage.deadlocks && triage.wasRequested()) {
    if ((triage.info.dump.isLog() || triage.info.dump.isHeapDump()) && !triage.info.dump.truncated)
      return DumpText::format("{} No deadlock was found; only a core can show other hangs.",
                              describeIncident(triage.incident));
    more = " No deadlock or other hang was found.";
  }
  if (triage.isHeapFull())
    more += fmt::format(" The heap is {:.0f}% full.", triage.heap->share() * 100);
  if (!isWhole) more += " Parts of the dump cannot be read, so there may be more.";
  if (triage.wasRequested() && triage.isHung()) return DumpText::plain(more.substr(1));
  return DumpText::format("{}{}", describeIncident(triage.incident), more);
}

DumpText signatureOfTrouble(const Inquiry& inquiry, const Triage& triage) {
  if (!triage.wasRequested()) return signatureOf(triage.incident);
  if (triage.isHung())
    return DumpText::plain(signatureOf(*triage.deadlocks, inquiry.work.diagnostics));
  return DumpText::plain(triage.incident.cause.isRecorded ? "written on request" : "unknown");
}

std::vector<std::string> nextCommands(const Triage& triage, bool hasVm) {
  std::vector<std::string> commands;
  const Dump& dump = triage.info.dump;
  const std::string path =
      dump.path + (dump.heapNumber == 0 ? "" : fmt::format("#{}", dump.heapNumber));
  const auto suggest = [&](std::string_view name, std::string_view options = "") {
    commands.push_back(fmt::format("jddr {} {}{}", name, quotedForShell(path), options));
  };
  const bool withVirtual =
      triage.deadlocks && std::ranges::any_of(triage.deadlocks->threads->all(), &Thread::isVirtual);
  const DumpCause& cause = triage.incident.cause;
  if (dump.isHeapDump()) {
    suggest("leaks");
    suggest("histo", " --retained");
    return commands;
  }
  if (triage.incident.isCrash()) suggest("crash");
  if (cause.kind == DumpCause::Kind::outOfMemory || triage.isHeapFull()) {
    const std::string& message = cause.message.unredacted();
    if (message.find("native thread") != std::string::npos) suggest("threads", " --group");
    if (message.find("Metaspace") != std::string::npos) suggest("loaders");
    if (!triage.info.dump.isLog()) suggest("leaks");
  }
  if (triage.info.dump.isLog()) {
    if (triage.isDeadlocked()) suggest("deadlocks");
    suggest(triage.deadlocks ? "threads" : "events", triage.deadlocks ? " --group" : "");
    return commands;
  }
  if (cause.crashKind == CrashKind::nativeOutOfMemory) suggest("native");
  if (triage.isHeapCorrupt()) {
    suggest("verify");
    suggest("referrers", " " + hex(triage.heapProblems->front().address));
  }
  if (triage.isDeadlocked()) suggest("deadlocks", withVirtual ? " --virtual" : "");
  if (triage.isHung() && triage.deadlocks->findings.size() > triage.deadlocks->cycles.size())
    suggest("hangs");
  if (!triage.damage.complete()) suggest("info");
  if (!commands.empty()) return commands;
  if (triage.deadlocks) suggest("threads", withVirtual ? " --group --virtual" : " --group");
  suggest(hasVm ? "leaks" : "modules");
  return commands;
}

/// A core and its own log have the same guilty thread.
size_t countIncidents(const Fleet& fleet, const std::vector<size_t>& group) {
  std::map<uint64_t, std::array<size_t, 2>> coresAndLogs;
  size_t count = 0;
  for (const size_t index : group) {
    const std::optional<Triage>& each = fleet.dumps[index].triage;
    const uint64_t thread = each ? each->incident.cause.nativeThreadId : 0;
    if (thread == 0) ++count;
    if (each && thread != 0) ++coresAndLogs[thread][each->info.dump.isLog() ? 1 : 0];
  }
  for (const auto& [thread, counts] : coresAndLogs) count += std::ranges::max(counts);
  return count;
}

}  // namespace

Triage triage(const Inquiry& inquiry, bool withHeap) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  const Jvm* jvm = readableJvm(inquiry);
  Triage answer{cause(inquiry, incidentOf(inquiry)), info(inquiry)};
  if (jvm != nullptr && !answer.info.vm.starting) {
    const Inquiry ofLocks = inquiry.needing(Evidence::locks);
    if (ofLocks.session.source().has(Evidence::locks) &&
        (answer.wasRequested() || !ofLocks.jvm().memory().dump().isLog()))
      attemptPart(diagnostics, "the threads", [&] { answer.deadlocks = hangs(ofLocks); });
    if (withHeap && inquiry.session.source().has(Evidence::objects)) readHeap(inquiry, answer);
  }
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
    // Nothing says that two unknown troubles are the same.
    const std::string& signature = dump.verdict.signature.unredacted();
    bySignature[signature.starts_with("unknown") ? signature + path : signature].push_back(
        fleet.dumps.size() - 1);
  }
  for (auto& [signature, group] : bySignature) fleet.groups.push_back(std::move(group));
  std::ranges::stable_sort(fleet.groups, std::greater(), [&](const std::vector<size_t>& group) {
    return std::pair(fleet.dumps[group[0]].triage.has_value(), group.size());
  });
  if (!fleet.dumps[fleet.groups.at(0)[0]].triage)
    throw Unanswerable("none of the dumps can be read; the first: " +
                       fleet.dumps[0].verdict.text.unredacted());
  for (const std::vector<size_t>& group : fleet.groups)
    fleet.incidents.push_back(countIncidents(fleet, group));
  return fleet;
}

}  // namespace jddr::answers
