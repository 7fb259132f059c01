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
#include "embedded/elements.js.inc"
#include "embedded/memory.js.inc"
#include "embedded/page.js.inc"
#include "embedded/threads.js.inc"
#include "embedded/treemap.js.inc"
    ;

// They bound the page: each level has at most this many nodes.
constexpr uint64_t kTreemapParts = 2000;
constexpr uint32_t kTreemapDepth = 16;

void fillPlaceholder(std::string& page, std::string_view placeholder, std::string_view content) {
  page.replace(page.find(placeholder), placeholder.size(), content);
}

}  // namespace

std::string toHtmlPage(const Value& data) {
  std::string page(kPageMarkup);
  fillPlaceholder(page, "/* STYLE */", kPageStyle);
  fillPlaceholder(page, "/* SCRIPT */", kPageScript);
  fillPlaceholder(page, "\"DATA\"", toJson(data));  // Last, as a dump may hold a placeholder.
  return page;
}

Value treemapOf(const DominatorTree& tree) {
  const auto outline = tree.outline(tree.liveBytes() / kTreemapParts + 1, kTreemapDepth);
  return Value::listOf(outline, [&](const OutlineNode& each) {
    std::string name = "All live objects";
    Address address = 0;
    if (each.node != kRootNode) {
      const Object object = tree.object(each.node);
      const Class* mirrored = tree.graph().mirroredBy(tree.marking().objectOf(each.node));
      name = mirrored != nullptr ? "class " + mirrored->name : object.klass->name;
      address = object.address;
    }
    return Value::Record{{"name", name},
                         {"address", Value::address(address)},
                         {"retained_bytes", tree.retainedBytes(each.node)},
                         {"children", Value::List(each.children.begin(), each.children.end())}};
  });
}

}  // namespace jddr
