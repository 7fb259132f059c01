#include "base/text.h"
#include "report/excerpts.h"
#include "report/html/page_data.h"
#include "report/views/stacks.h"
#include "report/writers.h"

namespace jddr {
namespace {

constexpr std::string_view kPageMarkup =
#include "embedded/page.html.inc"
    ;
constexpr std::string_view kPageStyle =
#include "embedded/page.css.inc"
    ;
constexpr std::string_view kPageScript =
#include "embedded/page.js.inc"
    ;
constexpr std::string_view kPageViews =
#include "embedded/address.js.inc"
#include "embedded/elements.js.inc"
#include "embedded/flame.js.inc"
#include "embedded/fleet.js.inc"
#include "embedded/hangs.js.inc"
#include "embedded/histogram.js.inc"
#include "embedded/memory.js.inc"
#include "embedded/panel.js.inc"
#include "embedded/tables.js.inc"
#include "embedded/threads.js.inc"
#include "embedded/treemap.js.inc"
    ;

void fillPlaceholder(std::string& page, std::string_view placeholder, std::string_view content) {
  page.replace(page.find(placeholder), placeholder.size(), content);
}

constexpr size_t kEventsKibibytes = 80, kDiagnosticsKibibytes = 20;
constexpr size_t kFleetKibibytes = 4000, kFleetGroupKibibytes = 500;
constexpr size_t kVerdictBytes = 1000, kFactBytes = 4000, kFleetFrames = 20;

/// The verdict, and the facts under it.
Value::Record verdictKeys(PageData& page, const answers::Triage& triage) {
  Report view;
  drawTriageFacts(page.out().on(view), triage);
  Value::List facts;
  for (const Report::Block& block : view.blocks())
    if (const auto* fact = std::get_if<Report::Fact>(&block))
      facts.emplace_back(Value::List{fact->label, cutAt(fact->value.toText(), kFactBytes)});
  return {{"verdict", cutAt(page.out().shown(triage.verdict.text), kVerdictBytes)},
          {"facts", std::move(facts)},
          {"next", Value::listOf(triage.next)}};
}

Value diagnosticsValue(PageData& page, const Diagnostics& diagnostics) {
  std::vector<CountedDiagnostic> folded = foldedDiagnostics(diagnostics);
  if (diagnostics.unlisted() != 0)
    folded.push_back({{std::nullopt, "and " + withCommas(diagnostics.unlisted()) + " more"}});
  return page.list(kDiagnosticsKibibytes, folded, [&](const CountedDiagnostic& each) {
    const std::string place = each.address ? hex(*each.address) + ": " : "";
    return Value::Record{{"text", page.text(place + each.message)},
                         {"count", each.count},
                         {"partial", each.partial}};
  });
}

/// Newest first.
Value eventsValue(PageData& page, const answers::Events& events) {
  return page.list(kEventsKibibytes, events.events.size(), [&](size_t index) {
    const answers::NamedEvent& each = events.events[events.events.size() - 1 - index];
    return Value::List{each.seconds, page.text(each.log), page.text(each.threadName),
                       page.text(page.out().shown(each.message))};
  });
}

Value fleetDumpValue(PageData& page, const answers::TriagedDump& dump) {
  const std::string verdict = page.out().shown(dump.verdict.text);
  if (!dump.triage)
    return Value::Record{{"path", dump.path},
                         {"verdict", cutAt(verdict, kVerdictBytes)},
                         {"facts", Value::List()},
                         {"next", Value::List()},
                         {"lines", Value::List()}};
  Value::Record keys = verdictKeys(page, *dump.triage);
  keys.emplace_back("path", dump.path);
  keys.emplace_back("lines", page.lines([&](const Canvas& out) {
    drawGuiltyThread(out, dump.triage->incident, kFleetFrames);
    if (dump.triage->isHung()) drawHang(out, dump.triage->deadlocks->findings.front(), SIZE_MAX);
  }));
  return keys;
}

}  // namespace

std::string toHtmlPage(const Value& data) {
  std::string page(kPageMarkup);
  fillPlaceholder(page, "/* STYLE */", kPageStyle);
  fillPlaceholder(page, "/* SCRIPT */", std::string(kPageViews).append(kPageScript));
  fillPlaceholder(page, "\"DATA\"", toJson(data));  // Last, as a dump may hold a placeholder.
  return page;
}

std::string toHtmlPage(const Canvas& out, const answers::Overview& overview) {
  constexpr std::array kTopics = {"crash", "hang", "full_heap", "none"};
  PageData page(out);
  const answers::Cause& incident = overview.triage.incident;
  const auto guilty = [&](const Canvas& view) {
    if (!overview.triage.wasRequested()) drawGuiltyThread(view, incident, SIZE_MAX);
  };
  const auto machine = [&](const Canvas& view) {
    if (overview.crash) drawMachineState(view, *overview.crash);
  };
  Value::Record data{
      {"kind", "dump"},
      {"path", overview.triage.info.dump.path},
      {"redacted", out.redacts()},
      {"complete", overview.diagnostics.complete()},
      {"topic", kTopics.at(static_cast<size_t>(overview.topic))},
      {"guilty", page.lines(guilty)},
      {"machine", page.lines(machine)},
      {"diagnostics", diagnosticsValue(page, overview.diagnostics)},
      {"events", page.part(overview.events, std::bind_front(eventsValue, std::ref(page)))}};
  std::ranges::move(verdictKeys(page, overview.triage), std::back_inserter(data));
  std::ranges::move(threadKeys(page, overview), std::back_inserter(data));
  std::ranges::move(memoryKeys(page, overview), std::back_inserter(data));
  data.emplace_back("texts", page.texts());
  return toHtmlPage(std::move(data));
}

std::string toHtmlPage(const Canvas& out, const answers::Fleet& fleet) {
  PageData page(out);
  const auto dump = [&](size_t index) { return fleetDumpValue(page, fleet.dumps[index]); };
  const auto group = [&](size_t index) {
    const answers::TriagedDump& first = fleet.dumps[fleet.groups[index].front()];
    return Value::Record{
        {"signature", page.text(out.shown(first.verdict.signature))},
        {"incidents", fleet.incidents[index]},
        {"troubled", first.triage && (!first.triage->wasRequested() || first.triage->isHung())},
        {"dumps", page.list(kFleetGroupKibibytes, fleet.groups[index], dump)}};
  };
  return toHtmlPage(
      Value::Record{{"kind", "fleet"},
                    {"redacted", out.redacts()},
                    {"total", fleet.dumps.size()},
                    {"groups", page.list(kFleetKibibytes, fleet.groups.size(), group)},
                    {"texts", page.texts()}});
}

}  // namespace jddr
