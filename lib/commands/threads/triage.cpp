#include "commands/threads/triage.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "commands/dumps/info.h"
#include "commands/heap/census.h"
#include "commands/threads/incident_views.h"
#include "commands/threads/stack_views.h"

namespace jddr {
namespace {

constexpr size_t kTriageFrames = 8;
constexpr size_t kTriageDeadlocks = 5;
constexpr size_t kTriageFactBytes = 400;
constexpr double kFullHeapShare = 0.9;

struct HeapOccupancy {
  Histogram histogram;
  uint64_t committedBytes = 0;
  std::optional<uint64_t> maxBytes;

  double share() const {
    const uint64_t limit = std::max<uint64_t>(maxBytes.value_or(committedBytes), 1);
    return static_cast<double>(histogram.total.bytes) / static_cast<double>(limit);
  }
};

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

/// Reads each part of the answer on its own, so that damage to one leaves the others.
class Triage {
 public:
  Triage(Invocation& invocation, bool withHeap) : invocation_(invocation) {
    Invocation info{invocation.session, Arguments(), invocation.work, info_, invocation.redact};
    reportInfo(info);
    if (jvm_ != nullptr) attemptPart(diagnostics_, "the threads", [&] { readThreads(); });
    if (jvm_ != nullptr && withHeap) attemptPart(diagnostics_, "the heap", [&] { readHeap(); });
    invocation.session.collectDamage(diagnostics_);
  }

  Verdict write() {
    Verdict verdict{describeVerdict(), signature()};
    const std::vector<std::string> next = nextCommands();
    setKeys(verdict, next);
    report_.line(verdict.text, isTrouble() ? Style::alert : Style::heading);
    report_.line();
    if (isTrouble()) report_.fact("Signature", verdict.signature);
    writeFacts();
    writeGuiltyThread(invocation_, incident_, kTriageFrames);
    writeDeadlocks();
    report_.line();
    for (const std::string& command : next) report_.line("Next: " + command);
    return verdict;
  }

 private:
  bool wasRequested() const { return incident_.cause.kind == DumpCause::Kind::requested; }
  bool isDeadlocked() const { return deadlocks_ && !deadlocks_->empty(); }
  bool isTrouble() const { return !wasRequested() || isDeadlocked(); }
  bool isHeapFull() const { return heap_ && heap_->maxBytes && heap_->share() >= kFullHeapShare; }

  void readThreads() {
    threads_.emplace(*jvm_, false, invocation_.work);
    if (usesVirtualThreads(*jvm_)) {
      attemptPart(diagnostics_, "the virtual threads",
                  [&] { threads_.emplace(ThreadSet(*jvm_, true, invocation_.work)); });
    }
    deadlocks_ = findDeadlocks(*threads_, diagnostics_);
  }

  void readHeap() {
    HeapOccupancy heap{makeHistogram(jvm_->classes(), censusOf(invocation_).byClass)};
    for (const Region& region : jvm_->heap().regions()) heap.committedBytes += region.range.size();
    heap.maxBytes = jvm_->info().maxHeapBytes;
    heap_ = std::move(heap);
  }

  std::string describeVerdict() const {
    std::string text = wasRequested() && isDeadlocked() ? "" : describeIncident(incident_) + " ";
    if (isDeadlocked()) {
      size_t count = 0;
      for (const Deadlock& deadlock : *deadlocks_) count += deadlock.size();
      text += fmt::format("Found {}, of {}. ", countOf(deadlocks_->size(), "deadlock"),
                          countOf(count, "thread"));
    } else if (deadlocks_ && wasRequested()) {
      text += "No deadlock was found. ";
    }
    if (isHeapFull()) text += fmt::format("The heap is {:.0f}% full. ", heap_->share() * 100);
    if (!diagnostics_.complete())
      text += "Parts of the dump cannot be read, so there may be more. ";
    text.pop_back();
    return text;
  }

  std::string signature() const {
    if (!wasRequested()) return signatureOf(incident_);
    if (!isDeadlocked()) return "written on request";
    std::set<std::string> methods;
    for (const Deadlock& deadlock : *deadlocks_) {
      for (const DeadlockedThread& each : deadlock) {
        const std::vector<Frame> frames = jvm_->threads().frames(*each.thread, diagnostics_);
        if (const Frame* frame = culpritOf(frames)) methods.insert(stableNameOf(*frame));
      }
    }
    return methods.empty() ? "deadlock" : fmt::format("deadlock in {}", fmt::join(methods, ", "));
  }

  std::vector<std::string> nextCommands() const {
    std::vector<std::string> commands;
    const auto suggest = [&](std::string_view name, std::string_view options = "") {
      commands.push_back(fmt::format("jddr {} {}{}", name,
                                     quotedForShell(invocation_.session.dump().path), options));
    };
    const bool withVirtual = threads_ && std::ranges::any_of(threads_->all(), &Thread::isVirtual);
    const DumpCause& cause = incident_.cause;
    if (incident_.isCrash()) suggest("crash");
    if (cause.kind == DumpCause::Kind::outOfMemory || isHeapFull()) {
      if (cause.message.find("native thread") != std::string::npos) suggest("threads", " --group");
      if (cause.message.find("Metaspace") != std::string::npos) suggest("loaders");
      suggest("leaks");
    }
    if (isDeadlocked()) suggest("deadlocks", withVirtual ? " --virtual" : "");
    if (!diagnostics_.complete()) suggest("info");
    if (!commands.empty()) return commands;
    if (threads_) suggest("threads", withVirtual ? " --group --virtual" : " --group");
    suggest(jvm_ != nullptr ? "leaks" : "modules");
    return commands;
  }

  void setKeys(const Verdict& verdict, const std::vector<std::string>& next) {
    for (const auto& [key, value] : info_.data()) report_.set(key, value);
    setIncidentKeys(invocation_, incident_);
    report_.set("deadlocks",
                deadlocks_ ? deadlocksValue(*threads_, *deadlocks_, diagnostics_) : Value::List());
    report_.set("heap", !heap_ ? Value()
                               : Value::Record{{"objects", heap_->histogram.total.instances},
                                               {"object_bytes", heap_->histogram.total.bytes},
                                               {"committed_bytes", heap_->committedBytes},
                                               {"max_bytes", heap_->maxBytes}});
    report_.set("verdict", verdict.text);
    report_.set("signature", verdict.signature);
    report_.set("next", Value::List(next.begin(), next.end()));
  }

  void writeFacts() {
    // The dump file's own signal is left out: it misleads.
    static const std::set<std::string> kWanted = {"Dump", "Machine", "VM", "Collector",
                                                  "Command line"};
    for (const Report::Block& block : info_.blocks()) {
      const auto* fact = std::get_if<Report::Fact>(&block);
      if (fact == nullptr || !kWanted.contains(fact->label)) continue;
      const std::string text = fact->value.toText();
      report_.fact(fact->label, text.size() <= kTriageFactBytes
                                    ? text
                                    : text.substr(0, kTriageFactBytes) + "...");
    }
    if (threads_) report_.fact("Threads", describeThreads());
    if (heap_) writeHeap();
    const auto damage = std::ranges::count_if(diagnostics_, &Diagnostic::partial);
    report_.fact("Health",
                 damage == 0
                     ? "no damage was met"
                     : countOf(static_cast<uint64_t>(damage), "problem") + "; the first: " +
                           std::ranges::find_if(diagnostics_, &Diagnostic::partial)->message);
  }

  std::string describeThreads() const {
    std::map<ThreadState, uint64_t> counts;
    for (const Thread& thread : threads_->all()) ++counts[thread.state];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [state, count] : counts)
      parts.push_back(fmt::format("{} {}", withCommas(count), nameOf(state)));
    return fmt::format("{}: {}", withCommas(threads_->all().size()), fmt::join(parts, ", "));
  }

  void writeHeap() {
    const Histogram& histogram = heap_->histogram;
    report_.fact("Heap",
                 fmt::format("{} in {}, dead ones included: {:.0f}% of {}",
                             humanBytes(histogram.total.bytes),
                             countOf(histogram.total.instances, "object"), heap_->share() * 100,
                             humanBytes(heap_->maxBytes.value_or(heap_->committedBytes))));
    std::vector<std::string> largest;
    for (const HistogramRow& row :
         std::span(histogram.rows).first(std::min<size_t>(histogram.rows.size(), 3)))
      largest.push_back(fmt::format("{} {}", row.name, humanBytes(row.tally.bytes)));
    report_.fact("Largest", fmt::to_string(fmt::join(largest, ", ")));
  }

  void writeDeadlocks() {
    if (!isDeadlocked()) return;
    report_.line();
    report_.line("Deadlocks: each thread waits for the next", Style::heading);
    for (const Deadlock& deadlock :
         std::span(*deadlocks_).first(std::min(deadlocks_->size(), kTriageDeadlocks)))
      report_.line("\t" + describeCycle(deadlock));
    if (deadlocks_->size() > kTriageDeadlocks)
      report_.line(fmt::format("\t... {} more", deadlocks_->size() - kTriageDeadlocks),
                   Style::faint);
  }

  Invocation& invocation_;
  Report& report_ = invocation_.report;
  Diagnostics& diagnostics_ = invocation_.work.diagnostics;
  const Jvm* jvm_ = readableJvm(invocation_);
  const Incident& incident_ = incidentOf(invocation_);
  Report info_;
  std::optional<ThreadSet> threads_;
  std::optional<std::vector<Deadlock>> deadlocks_;
  std::optional<HeapOccupancy> heap_;
};

}  // namespace

Verdict reportTriage(Invocation& invocation, bool withHeap) {
  return Triage(invocation, withHeap).write();
}

}  // namespace jddr
