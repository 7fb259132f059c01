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

// They bound the page: each level has at most this many nodes.
constexpr uint64_t kTreemapParts = 2000;
constexpr uint32_t kTreemapDepth = 16;

void fillPlaceholder(std::string& page, std::string_view placeholder, std::string_view content) {
  page.replace(page.find(placeholder), placeholder.size(), content);
}

/// The field of its dominator that refers to a node; null if none does.
Value holdingFieldOf(const DominatorTree& tree, Node node) {
  const Node dominator = node == kRootNode ? kRootNode : tree.dominatorOf(node);
  if (dominator == kRootNode || tree.object(dominator).klass->isArray()) return {};
  Value name;
  Diagnostics reportedByMarking;
  reportedByMarking.attempt("a dominator", [&] {
    const Marking& marking = tree.marking();
    for (const Link& link : tree.graph().links(marking.objectOf(dominator), marking.objectOf(node)))
      if (link.field != nullptr) name = link.field->name;
  });
  return name;
}

}  // namespace

std::string toHtmlPage(const Value& data) {
  std::string page(kPageMarkup);
  fillPlaceholder(page, "/* STYLE */", kPageStyle);
  fillPlaceholder(page, "/* SCRIPT */", std::string(kPageViews).append(kPageScript));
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
                         {"field", holdingFieldOf(tree, each.node)},
                         {"address", Value::address(address)},
                         {"retained_bytes", tree.retainedBytes(each.node)},
                         {"children", Value::List(each.children.begin(), each.children.end())}};
  });
}

}  // namespace jddr
