#pragma once

#include <string>

#include "analysis/graph/dominator_tree.h"
#include "report/value.h"

namespace jddr {

/// The report as one page that loads nothing. Its script draws `data`, which types.d.ts describes,
/// and only ever makes text of it.
std::string toHtmlPage(const Value& data);

/// The top of the dominator tree, as far down as a treemap could show it.
Value treemapOf(const DominatorTree& tree);

}  // namespace jddr
