#include <fmt/format.h>

#include "base/text.h"
#include "report/views/stacks.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kTriageFrames = 8;
constexpr size_t kTriageDeadlocks = 5;
constexpr size_t kTriageFactBytes = 400;
constexpr size_t kTriageClasses = 3;

std::string describeStates(const std::vector<Thread>& threads) {
  std::map<ThreadState, uint64_t> counts;
  for (const Thread& thread : threads) ++counts[thread.state];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts)
    parts.push_back(fmt::format("{} {}", withCommas(count), nameOf(state)));
  return fmt::format("{}: {}", withCommas(threads.size()), fmt::join(parts, ", "));
}

Value drawOccupancy(const Canvas& out, const answers::HeapOccupancy& heap) {
  out->fact("Heap",
            fmt::format("{} in {}, dead ones included: {:.0f}% of {}", humanBytes(heap.total.bytes),
                        countOf(heap.total.instances, "object"), heap.share() * 100,
                        humanBytes(heap.limitBytes())));
  std::vector<std::string> largest;
  for (const HistogramRow& row : firstOf(heap.rows, kTriageClasses))
    largest.push_back(fmt::format("{} {}", row.name, humanBytes(row.tally.bytes)));
  out->fact("Largest", fmt::to_string(fmt::join(largest, ", ")));
  return Value::Record{{"objects", heap.total.instances},
                       {"object_bytes", heap.total.bytes},
                       {"committed_bytes", heap.committedBytes},
                       {"max_bytes", heap.maxBytes}};
}

std::string describeHealth(const Diagnostics& damage) {
  const auto count = static_cast<uint64_t>(std::ranges::count_if(damage, &Diagnostic::partial));
  if (count == 0) return "no damage was met";
  return countOf(count, "problem") +
         "; the first: " + std::ranges::find_if(damage, &Diagnostic::partial)->message;
}

void drawCycles(const Canvas& out, const std::vector<Deadlock>& cycles) {
  out->line();
  out->line("Deadlocks: each thread waits for the next", Style::heading);
  for (const Deadlock& cycle : firstOf(cycles, kTriageDeadlocks))
    out->line("\t" + describeCycle(cycle));
  if (cycles.size() > kTriageDeadlocks)
    out->print<Style::faint>("\t... {} more", cycles.size() - kTriageDeadlocks);
}

}  // namespace

void draw(const Canvas& out, const answers::Triage& triage) {
  const bool isTrouble = !triage.wasRequested() || triage.isDeadlocked();
  out->line(out.shown(triage.verdict.text), isTrouble ? Style::alert : Style::heading);
  out->line();
  if (isTrouble) out->fact("Signature", out.shown(triage.verdict.signature));
  for (const auto& [label, text, isMain] : factsOf(out, triage.info))
    if (isMain)
      out->fact(label,
                text.size() <= kTriageFactBytes ? text : text.substr(0, kTriageFactBytes) + "...");
  const auto& deadlocks = triage.deadlocks;
  if (deadlocks) out->fact("Threads", describeStates(deadlocks->threads->all()));
  const Value heap = triage.heap ? drawOccupancy(out, *triage.heap) : Value();
  out->fact("Health", describeHealth(triage.damage));
  drawGuiltyThread(out, triage.incident, kTriageFrames);
  if (triage.isDeadlocked()) drawCycles(out, deadlocks->cycles);
  out->line();
  for (const std::string& command : triage.next) out->line("Next: " + command);

  out->setAll(keysOf(out, triage.info));
  out->setAll(incidentKeys(out, triage.incident));
  out->setAll({{"deadlocks", deadlocks ? deadlocksValue(deadlocks->cycles, deadlocks->lockClasses)
                                       : Value::List()},
               {"heap", heap},
               {"verdict", out.shown(triage.verdict.text)},
               {"signature", out.shown(triage.verdict.signature)},
               {"next", Value::listOf(triage.next)}});
}

void draw(const Canvas& out, const answers::Fleet& fleet) {
  const auto dumpKeys = [&](const answers::TriagedDump& dump) {
    Value::Record keys{{"path", dump.path},
                       {"error", dump.triage ? Value() : out.value(dump.verdict.text)}};
    if (dump.triage) std::ranges::move(keysOf(out, *dump.triage), std::back_inserter(keys));
    return keys;
  };
  const auto drawDump = [&](size_t index) {
    const answers::TriagedDump& dump = fleet.dumps[index];
    out->line("  " + (dump.triage ? dump.path + ": " : "") + out.shown(dump.verdict.text));
    return dump.path;
  };
  const auto drawDumps = [&](const std::vector<size_t>& group) {
    const std::string signature = out.shown(fleet.dumps[group.front()].verdict.signature);
    out->print<Style::heading>("{}: {}", countOf(group.size(), "dump"), signature);
    Value::Record keys{{"signature", signature}, {"dumps", Value::listOf(group, drawDump)}};
    out->line();
    return keys;
  };
  out->setAll({{"dumps", Value::listOf(fleet.dumps, dumpKeys)},
               {"groups", Value::listOf(fleet.groups, drawDumps)}});
  out->line("Next: jddr triage DUMP, for one of each group");
}

}  // namespace jddr
