#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "analysis/gates/rules.h"
#include "base/diagnostics.h"
#include "report/report.h"

namespace jddr {

constexpr int kSchemaVersion = 1;

/// One object on one line, with the contract's common keys.
void writeJson(std::ostream& out, const Report& report, const Diagnostics& diagnostics);
/// Any value, as JSON that is also safe inside an HTML script element.
std::string toJson(const Value& value);

void writeText(std::ostream& out, const Report& report, bool colour);
/// Escapes what a terminal would obey or hide: control characters and invalid UTF-8.
std::string printable(std::string_view text);

/// The report's first table. Throws UsageError if it has none.
void writeCsv(std::ostream& out, const Report& report);

/// The report as one page that loads nothing. Its script draws `data`, which types.d.ts describes,
/// and only ever makes text of it.
std::string toHtmlPage(const Value& data);

/// A JUnit XML file, as CI servers read it, with one test case for each outcome.
std::string toJunit(std::string_view dumpPath, const std::vector<Outcome>& outcomes,
                    bool redact = false);

}  // namespace jddr
