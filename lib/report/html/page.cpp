#include "report/html/page.h"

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

}  // namespace jddr
