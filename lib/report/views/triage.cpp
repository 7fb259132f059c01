#include <fmt/format.h>

#include "base/text.h"
#include "report/excerpts.h"
#include "report/views/stacks.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kTriageFrames = 8;
constexpr size_t kTriageHangs = 3;
constexpr size_t kTriageEvidence = 4;
constexpr size_t kTriageLaterErrors = 2;
constexpr size_t kTriageLineBytes = 400;
constexpr size_t kTriageProblems = 20;
constexpr size_t kTriageClasses = 3;

std::string describeStates(const std::vector<Thread>& threads) {
  std::map<std::optional<ThreadState>, uint64_t> counts;
  for (const Thread& thread : threads)
    ++counts[thread.hasState ? std::optional(thread.state) : std::nullopt];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts)
    parts.push_back(
        fmt::format("{} {}", withCommas(count), state ? nameOf(*state) : "of unknown state"));
  return fmt::format("{}: {}", withCommas(threads.size()), fmt::join(parts, ", "));
}

Value drawOccupancy(const Canvas& out, const answers::HeapOccupancy& heap) {
  out->fact("Heap",
            fmt::format("{} in {}, dead ones included{}", humanBytes(heap.total.bytes),
                        countOf(heap.total.instances, "object"),
                        heap.limitBytes() == 0 ? ""
                                               : fmt::format(": {:.0f}% of {}", heap.share() * 100,
                                                             humanBytes(heap.limitBytes()))));
  std::vector<std::string> largest;
  for (const HistogramRow& row : firstOf(heap.rows, kTriageClasses))
    largest.push_back(fmt::format("{} {}", row.name, humanBytes(row.tally.bytes)));
  out->fact("Largest", fmt::to_string(fmt::join(largest, ", ")));
  return Value::Record{
      {"objects", heap.total.instances},
      {"object_bytes", heap.total.bytes},
      {"committed_bytes", heap.committedBytes == 0 ? Value() : Value(heap.committedBytes)},
      {"max_bytes", heap.maxBytes}};
}

std::string describeHealth(const Diagnostics& damage) {
  const auto count = static_cast<uint64_t>(std::ranges::count_if(damage, &Diagnostic::partial));
  if (count == 0) return "no damage was met";
  return countOf(count, "problem") +
         "; the first: " + std::ranges::find_if(damage, &Diagnostic::partial)->message;
}

void drawHangs(const Canvas& out, const std::vector<Hang>& hangs, size_t maxHangs) {
  for (const Hang& hang : firstOf(hangs, maxHangs)) {
    out->line();
    drawHang(out, hang, kTriageEvidence);
  }
  if (hangs.size() > maxHangs)
    out->print<Style::faint>("... and {}", countOf(hangs.size() - maxHangs, "more hang"));
}

/// Names and messages are the dump's to choose, and the page must fit a screen whatever they are.
void drawWithinScreen(const Canvas& out, const Report& page) {
  const auto cut = [](const std::string& text) { return cutAt(text, kTriageLineBytes); };
  for (const Report::Block& block : page.blocks()) {
    if (const auto* line = std::get_if<Report::Line>(&block))
      out->line(cut(line->text), line->style);
    if (const auto* fact = std::get_if<Report::Fact>(&block))
      out->fact(fact->label, cut(fact->value.toText()));
  }
}

Value drawPage(const Canvas& out, const answers::Triage& triage) {
  const bool isTrouble = !triage.wasRequested() || triage.isHung();
  out->line(out.shown(triage.verdict.text), isTrouble ? Style::alert : Style::heading);
  out->line();
  Value heap = drawTriageFacts(out, triage);
  drawGuiltyThread(out, triage.incident, kTriageFrames);
  if (triage.deadlocks)
    drawHangs(out, triage.deadlocks->findings, triage.wasRequested() ? kTriageHangs : 1);
  return heap;
}

}  // namespace

Value drawTriageFacts(const Canvas& out, const answers::Triage& triage) {
  if (!triage.wasRequested() || triage.isHung())
    out->fact("Signature", out.shown(triage.verdict.signature));
  drawCrashFacts(out, triage.incident, kTriageLaterErrors);
  for (const auto& [label, text, isMain] : factsOf(out, triage.info))
    if (isMain) out->fact(label, text);
  if (triage.deadlocks) out->fact("Threads", describeStates(triage.deadlocks->threads->all()));
  Value heap = triage.heap ? drawOccupancy(out, *triage.heap) : Value();
  if (triage.heapProblems)
    out->fact("Heap check", triage.heapProblems->empty()
                                ? "no bad reference was found"
                                : countOf(triage.heapProblems->size(), "problem"));
  out->fact("Health", describeHealth(triage.damage));
  return heap;
}

void draw(const Canvas& out, const answers::Triage& triage) {
  Report page;
  const Value heap = drawPage(out.on(page), triage);
  drawWithinScreen(out, page);
  const auto& deadlocks = triage.deadlocks;
  out->line();
  for (const std::string& command : triage.next) out->line("Next: " + command);

  const auto problem = [](const Problem& each) {
    return Value::Record{
        {"address", Value::Hex{each.address}}, {"kind", each.kind}, {"message", each.message}};
  };
  out->setAll(keysOf(out, triage.info));
  out->setAll(incidentKeys(out, triage.incident));
  out->setAll(
      {{"deadlocks",
        deadlocks ? deadlocksValue(deadlocks->cycles, deadlocks->lockClasses) : Value::List()},
       {"hangs", deadlocks ? hangsValue(deadlocks->findings) : Value::List()},
       {"heap", heap},
       {"heap_problems",
        triage.heapProblems ? Value::listOf(firstOf(*triage.heapProblems, kTriageProblems), problem)
                            : Value()},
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
    const size_t incidents = fleet.incidents.at(static_cast<size_t>(&group - fleet.groups.data()));
    out->print<Style::heading>(
        "{}{}: {}", countOf(group.size(), "dump"),
        incidents == group.size() ? "" : " of " + countOf(incidents, "incident"), signature);
    Value::Record keys{{"signature", signature},
                       {"dumps", Value::listOf(group, drawDump)},
                       {"incidents", incidents}};
    out->line();
    return keys;
  };
  out->setAll({{"dumps", Value::listOf(fleet.dumps, dumpKeys)},
               {"groups", Value::listOf(fleet.groups, drawDumps)}});
  out->line("Next: jddr triage DUMP, for one of each group");
}

}  // namespace jddr
