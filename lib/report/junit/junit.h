#pragma once

#include <string>
#include <vector>

#include "analysis/gates/rules.h"

namespace jddr {

/// A JUnit XML file, as CI servers read it, with one test case for each outcome.
std::string toJunit(std::string_view dumpPath, const std::vector<Outcome>& outcomes,
                    bool redact = false);

}  // namespace jddr
