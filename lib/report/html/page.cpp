#include "base/text.h"
#include "report/views/views.h"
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
#include "embedded/elements.js.inc"
#include "embedded/memory.js.inc"
#include "embedded/threads.js.inc"
#include "embedded/treemap.js.inc"
    ;

void fillPlaceholder(std::string& page, std::string_view placeholder, std::string_view content) {
  page.replace(page.find(placeholder), placeholder.size(), content);
}

}  // namespace

std::string toHtmlPage(const Value& data) {
  std::string page(kPageMarkup);
  fillPlaceholder(page, "/* STYLE */", kPageStyle);
  fillPlaceholder(page, "/* SCRIPT */", std::string(kPageViews).append(kPageScript));
  fillPlaceholder(page, "\"DATA\"", toJson(data));  // Last, as a dump may hold a placeholder.
  return page;
}

std::string toHtmlPage(const Canvas& out, answers::Overview overview) {
  const auto part = [&](auto& read) {
    return Value::Record{
        {"answer", read.answer ? Value(keysOf(out, std::move(*read.answer))) : Value()},
        {"error", Value::textOrNull(read.error)}};
  };
  Value::Record threads = part(overview.threads);
  if (const auto* keys = std::get_if<Value::Record>(&threads[0].second.variant()))
    threads[0].second = Value::Record{keys->back()};  // The groups say the same in less.
  const auto diagnostic = [](const Diagnostic& each) {
    return (each.address ? hex(*each.address) + ": " : "") + each.message;
  };
  return toHtmlPage(
      Value::Record{{"path", overview.triage.info.dump.path},
                    {"redacted", out.redacts()},
                    {"triage", keysOf(out, overview.triage)},
                    {"histo", part(overview.histo)},
                    {"regions", part(overview.regions)},
                    {"retained", part(overview.retained)},
                    {"leaks", part(overview.leaks)},
                    {"treemap", part(overview.treemap)},
                    {"threads", threads},
                    {"diagnostics", Value::listOf(overview.diagnostics, diagnostic)}});
}

}  // namespace jddr
