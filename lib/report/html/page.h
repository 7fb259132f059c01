#pragma once

#include <string>

#include "report/value.h"

namespace jddr {

/// The report as one page that loads nothing. Its script draws `data`, which types.d.ts describes,
/// and only ever makes text of it.
std::string toHtmlPage(const Value& data);

}  // namespace jddr
