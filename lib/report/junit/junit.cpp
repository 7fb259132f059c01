#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include "report/canvas.h"
#include "report/writers.h"

namespace jddr {
namespace {

// XML has no way to write control characters, invalid UTF-8, U+FFFE or U+FFFF.
std::string xmlText(std::string_view text) {
  std::string plain = printable(text);
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"})
    for (size_t at = 0; (at = plain.find(forbidden, at)) != std::string::npos;)
      plain.replace(at, forbidden.size(), "\uFFFD");
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(plain, out);
  return out.str();
}

std::string junitCase(const Canvas& out, const Outcome& outcome) {
  const std::string message = xmlText(out.shown(outcome.message));
  const auto problem = [&](std::string_view element) {
    return fmt::format(R"(<{0} message="{1}" type="{2}">{1}</{0}>)", element, message,
                       outcome.rule);
  };
  std::string body;
  switch (outcome.result) {
    case Outcome::Result::passed: body = "<system-out>" + message + "</system-out>"; break;
    case Outcome::Result::skipped: body = "<skipped message=\"" + message + "\"/>"; break;
    case Outcome::Result::failed: body = problem("failure"); break;
    case Outcome::Result::undecided: body = problem("error"); break;
  }
  return fmt::format(
      "    <testcase classname=\"jddr.check\" name=\"{}\" time=\"0\">\n      {}\n    </testcase>\n",
      xmlText(outcome.argument.empty() ? outcome.rule : outcome.rule + " " + outcome.argument),
      body);
}

}  // namespace

std::string toJunit(std::string_view dumpPath, const std::vector<Outcome>& outcomes, bool redact) {
  const auto count = [&](Outcome::Result result) {
    return std::ranges::count(outcomes, result, &Outcome::result);
  };
  const std::string totals =
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", outcomes.size(),
                  count(Outcome::Result::failed), count(Outcome::Result::undecided));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite name=\"jddr check {1}\" {0} skipped=\"{2}\" time=\"0\">\n",
      totals, xmlText(dumpPath), count(Outcome::Result::skipped));
  Report unused;
  for (const Outcome& outcome : outcomes) xml += junitCase(Canvas(unused, redact), outcome);
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace jddr
