// A line of the shell: its words, filters and options, and then the small languages of its
// arguments, such as expressions, --where conditions, the rules of `check` and search patterns.

#include <set>

#include "fuzz/answer_check.h"
#include "golden/dumps/golden_dump.h"
#include "shell/command_table.h"
#include "shell/filters.h"
#include "shell/line.h"

namespace jddr::test {
namespace {

/// Those that parse an argument themselves. None writes a file, but for `check --junit`.
const std::set<std::string_view> kCommandsToRun = {
    "print",        "objects",       "object",       "check",    "struct",
    "!<structure>", "find",          "findptr",      "hexdump",  "!j9x",
    "!findpattern", "x/x",           "x/d",          "x/k",      "x/j",
    "threads",      "frame",         "classes",      "layout",   "leaks",
    "roots",        "markmap",       "!j9object",    "!stack",   "!methodforname",
    "!bytecodes",   "!jitstack",     "!monitors",    "!threads", "info class",
    "whatis",       "!dumpromclass", "!findcallsite"};

void runTypedLine(const std::string& text) {
  Line line = parseLine(text);
  for (const Words& filter : line.filters) makeFilter(filter)("  0x10: a line of some answer");
  Settings().changedBy(line.command);
  if (line.command.empty()) return;
  const CommandCall call = requireCall(line.command);
  const Arguments arguments = call.parse();
  if (!kCommandsToRun.contains(call.command->name) || line.redirection ||
      arguments.has("--junit") || arguments.has("--baseline") ||
      text.find('\n') != std::string::npos)
    return;

  // The first has the richer objects, and the second has structures.
  static const std::array kDumps{shopDump(ShopFate::deadlocked), openJ9Dump(false)};
  static const std::array kSessions{kDumps[0].open(), kDumps[1].open()};
  for (const auto& session : kSessions) runAndCheck(*session, text);
}

}  // namespace
}  // namespace jddr::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    jddr::test::runTypedLine({reinterpret_cast<const char*>(data), size});
  } catch (const jddr::UsageError&) {
    return 0;
  }
  return 0;
}
