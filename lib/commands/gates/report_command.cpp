#include <fmt/format.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "commands/dumps/health.h"
#include "commands/gates/gate_commands.h"
#include "commands/graph/cached_graph.h"
#include "commands/lookup.h"
#include "commands/threads/triage.h"
#include "report/files/output_file.h"
#include "report/html/page.h"
#include "report/html/treemap.h"

namespace jddr {
namespace {

/// Gathers the page's data from the commands that a user could run for the same answers.
class PageParts {
 public:
  explicit PageParts(Invocation& invocation) : invocation_(invocation) {}

  Value triage() const {
    return answerOf(Arguments(), [](Invocation& part) { reportTriage(part, true); });
  }

  /// `words` are a command's name and its arguments.
  Value command(const Words& words, std::string_view unwantedKey = {}) const {
    const CommandCall call = findCall(words).value();
    return attempt(words.front(), [&] {
      Value::Record answer =
          answerOf(parseArguments(call.command->parameters, call.words), call.command->run);
      std::erase_if(answer, [&](const auto& member) { return member.first == unwantedKey; });
      return answer;
    });
  }

  Value treemap() const {
    return attempt("dominators", [&] {
      return Value::Record{
          {"nodes", treemapOf(dominatorTreeOf(invocation_.session, invocation_.work))}};
    });
  }

  Value threads() const {
    Words words{"threads", "--group"};
    reasonForFailure([&] {
      if (usesVirtualThreads(invocation_.jvm())) words.emplace_back("--virtual");
    });
    return command(words, "threads");  // The groups say the same in less.
  }

 private:
  Value::Record answerOf(Arguments arguments, void (*run)(Invocation&)) const {
    Report report;
    Invocation part{invocation_.session, std::move(arguments), invocation_.work, report,
                    invocation_.redact};
    run(part);
    return report.data();
  }

  /// A part that the dump cannot answer leaves the rest of the page standing.
  Value attempt(std::string_view name, const std::function<Value::Record()>& read) const {
    Value answer;
    const std::string failure = reasonForFailure([&] { answer = read(); });
    if (!failure.empty())
      invocation_.work.diagnostics.add(fmt::format("the report lacks '{}': {}", name, failure));
    return Value::Record{{"answer", std::move(answer)}, {"error", Value::textOrNull(failure)}};
  }

  Invocation& invocation_;
};

void runReport(Invocation& invocation) {
  const std::string path = invocation.arguments.text("--output").value_or("");
  Session& session = invocation.session;
  OutputFile file(path, session.dump().path);
  const PageParts parts(invocation);
  Value::Record data{{"path", session.dump().path},
                     {"redacted", invocation.redact},
                     {"triage", parts.triage()},
                     {"histo", parts.command({"histo"})},
                     {"regions", parts.command({"regions"})},
                     {"retained", parts.command({"histo", "--retained"})},
                     {"leaks", parts.command({"leaks"})},
                     {"treemap", parts.treemap()},
                     {"threads", parts.threads()}};
  session.collectDamage(invocation.work.diagnostics);
  data.emplace_back("diagnostics",
                    Value::listOf(invocation.work.diagnostics, [](const Diagnostic& each) {
                      return (each.address ? hex(*each.address) + ": " : "") + each.message;
                    }));
  file.write(toHtmlPage(data));
  file.commit();
  invocation.report.set("file", path);
  invocation.report.set("bytes", file.size());
  invocation.report.line(fmt::format("Wrote {} ({})", path, humanBytes(file.size())));
}

}  // namespace

Command reportCommand() {
  return {"report",
          "Write one self-contained HTML page about the dump",
          {{"-o,--output", "FILE", "The page to write", Parameter::Count::required}},
          "report -o report.html",
          runReport};
}

}  // namespace jddr
