#include <fmt/format.h>

#include "base/output_file.h"
#include "commands/groups.h"
#include "commands/workspace.h"
#include "report/views/views.h"
#include "report/writers.h"

namespace jddr {
namespace {

answers::CheckQuery checkQueryOf(const Arguments& arguments) {
  using enum Rule::Kind;
  answers::CheckQuery query{.live = arguments.has("--live"),
                            .allowsMissingClasses = arguments.has("--allow-missing"),
                            .noDeadlocks = arguments.has("--no-deadlocks"),
                            .noCrash = arguments.has("--no-crash"),
                            .noHangs = arguments.has("--no-hangs"),
                            .maxHolderGrowth = arguments.byteSize("--max-holder-growth"),
                            .earlierDump = arguments.text("--since").value_or("")};
  for (const Rule::Kind kind : {instances, bytes, retained, heap, growth})
    for (const std::string& text : arguments.all(fmt::format("--{}", nameOf(kind))))
      query.rules.push_back(parseRule(kind, text));
  query.prepare(arguments.text("--baseline"));
  return query;
}

void runCheck(WorkspaceInvocation& call) {
  const answers::CheckQuery query = checkQueryOf(call.arguments);
  std::vector<std::string> inputs = call.arguments.all("--baseline");
  inputs.push_back(query.earlierDump);
  inputs.push_back(call.workspace.path());
  std::optional<OutputFile> junit;
  if (const auto path = call.arguments.text("--junit")) junit.emplace(*path, inputs);
  const auto save = [&](const std::vector<Outcome>& outcomes) {
    if (!junit) return;
    junit->write(toJunit(inputs.back(), outcomes, call.redact));
    junit->commit();
  };
  std::vector<Outcome> outcomes;
  try {
    outcomes = answers::check(call.opened(), query);
  } catch (const std::runtime_error& cause) {
    save({answers::undecidedFor(cause.what())});  // Or CI would show what an earlier run left.
    throw;
  }
  save(outcomes);
  call.show(outcomes);
}

void runReport(Invocation& call) {
  const std::optional<std::string> earlier = call.arguments.text("--baseline");
  const std::optional<std::string> path = call.arguments.text("--output");
  if (!path && !call.has("--markdown"))
    throw UsageError("report needs -o FILE for the page, or --markdown for a summary");
  std::optional<OutputFile> file;
  if (path) file.emplace(*path, std::vector{call.session.dump().path, earlier.value_or("")});
  std::vector<std::string> lines;
  if (call.has("--markdown")) lines = toMarkdown(call.canvas(), answers::digest(call, earlier));
  const std::string text = call.has("--markdown")
                               ? fmt::format("{}\n", fmt::join(lines, "\n"))
                               : toHtmlPage(call.canvas(), answers::overview(call, earlier));
  if (file) {
    file->write(text);
    file->commit();
    return call.show(WrittenFile{*path, file->size()});
  }
  for (std::string& line : lines) call.report.line(std::move(line));
  call.report.set("markdown", text);
}

}  // namespace

Commands gateCommands() {
  using enum Parameter::Count;
  return {
      newCommand("diff", "How each class grew from this dump to a later one",
                 {{"FILE", "", "The later dump", required},
                  kLiveOnlyOption,
                  {"--retained", "", "Instead, how each holder grew, by its path from a root"},
                  kLimitOption},
                 "diff later.core --live",
                 [](Invocation& call) {
                   if (call.has("--retained"))
                     return call.show(answers::diffRetained(call, call.text("FILE")));
                   call.show(answers::diff(call, call.text("FILE"), call.has("--live")));
                 },
                 {Evidence::objects}),
      newCommand(
          "check", "Fail if the dump breaks a limit, for CI",
          {{"--max-instances", "CLASS=N", "Limit a class's objects; * is a wildcard"},
           {"--max-bytes", "CLASS=SIZE", "Limit the bytes that they take"},
           {"--max-retained", "CLASS=SIZE", "Limit the bytes that they keep alive"},
           {"--max-heap", "SIZE", "Limit the bytes of all objects"},
           {"--baseline", "FILE", "Compare with a saved 'histo --json'"},
           {"--max-growth", "[CLASS=]AMOUNT",
            "Limit growth over the baseline, as a share or a size; 10% by default"},
           {"--max-holder-growth", "SIZE",
            "Limit the growth of any holder that 'diff --retained' finds"},
           {"--since", "DUMP", "The earlier dump for that"},
           {"--no-deadlocks", "", "Allow no deadlock"},
           {"--no-hangs", "", "Allow nothing that 'hangs' finds, proved or likely"},
           {"--no-crash", "", "Allow no crash and no OutOfMemoryError"},
           kLiveOnlyOption,
           {"--allow-missing", "", "Skip, rather than fail, a rule whose class is not loaded"},
           {"--junit", "FILE", "Also write the results as JUnit XML"}},
          "check --live --max-heap 512m --max-instances java.lang.Thread=200 --no-deadlocks",
          runCheck),
      newCommand("report", "Write one self-contained HTML page about the dump",
                 {{"-o,--output", "FILE", "The page to write"},
                  {"--baseline", "EARLIER",
                   "Also show what grew since this dump, or 'histo --json' saved as *.json"},
                  {"--markdown", "", "Instead, a short summary for a pull request or a CI job"}},
                 "report -o report.html", runReport),
  };
}

}  // namespace jddr
