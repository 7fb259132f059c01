#include <fmt/format.h>

#include "analysis/gates/rules.h"
#include "analysis/threads/locks.h"
#include "base/text.h"
#include "commands/gates/gate_commands.h"
#include "commands/gates/tallies.h"
#include "commands/threads/incident_views.h"
#include "commands/workspace.h"
#include "report/files/output_file.h"
#include "report/junit/junit.h"

namespace jddr {
namespace {

constexpr const char* kDefaultGrowth = "10%";
constexpr const char* kWholeDumpRule = "whole-dump";

/// What the user asked to have checked. Reading it needs no dump.
struct CheckPlan {
  std::vector<Rule> rules;
  std::optional<Baseline> baseline;
  bool live = false;

  bool has(Rule::Kind kind) const { return std::ranges::count(rules, kind, &Rule::kind) != 0; }
};

void adoptBaseline(CheckPlan& plan, const std::string& path) {
  const Baseline& baseline = plan.baseline.emplace(readBaseline(path));
  if (baseline.live && *baseline.live != plan.live)
    throw UsageError(
        fmt::format("the baseline {} was saved {} --live; give --live to both or to neither", path,
                    *baseline.live ? "with" : "without"));
  if (!plan.has(Rule::Kind::growth))
    plan.rules.push_back(parseRule(Rule::Kind::growth, kDefaultGrowth));
  for (const Rule& rule : plan.rules)
    if (rule.kind == Rule::Kind::growth && !rule.classPattern.empty() && !baseline.hasEveryClass)
      throw UsageError(
          fmt::format("the baseline {} lacks some classes, so it cannot tell how {} grew; save it "
                      "without --limit",
                      path, rule.classPattern));
}

CheckPlan planCheck(const Arguments& arguments) {
  CheckPlan plan{.live = arguments.has(kLiveOnlyOption.name)};
  for (const Rule::Kind kind : {Rule::Kind::instances, Rule::Kind::bytes, Rule::Kind::retained,
                                Rule::Kind::heap, Rule::Kind::growth})
    for (const std::string& text : arguments.all(fmt::format("--{}", nameOf(kind))))
      plan.rules.push_back(parseRule(kind, text));
  if (const auto path = arguments.text("--baseline")) {
    adoptBaseline(plan, *path);
  } else if (plan.has(Rule::Kind::growth)) {
    throw UsageError("--max-growth needs --baseline FILE, saved by 'jddr histo DUMP --json'");
  }
  if (plan.rules.empty() && !arguments.has("--no-deadlocks") && !arguments.has("--no-crash"))
    throw UsageError("check needs a rule, such as --max-heap 512m or --no-deadlocks");
  return plan;
}

std::vector<Outcome> checkHeap(const Invocation& invocation, const CheckPlan& plan) {
  if (plan.rules.empty()) return {};
  HeapEvidence evidence{.classes = invocation.jvm().classes(),
                        .byClass = talliesOf(invocation, plan.live),
                        .baseline = plan.baseline ? &*plan.baseline : nullptr,
                        .allowsMissingClasses = invocation.arguments.has("--allow-missing")};
  if (plan.has(Rule::Kind::retained))
    evidence.retainedByClass =
        dominatorTreeOf(invocation.session, invocation.work).retainedByClass(invocation.work);
  std::vector<Outcome> outcomes;
  outcomes.reserve(plan.rules.size());
  for (const Rule& rule : plan.rules) outcomes.push_back(judge(rule, evidence));
  return outcomes;
}

Outcome checkDeadlocks(const Invocation& invocation) {
  const ThreadSet threads(invocation.jvm(), usesVirtualThreads(invocation.jvm()), invocation.work);
  std::vector<std::string> cycles;
  for (const Deadlock& deadlock : findDeadlocks(threads, invocation.work.diagnostics))
    cycles.push_back(describeCycle(deadlock));
  if (cycles.empty())
    return {"no-deadlocks", "", Outcome::Result::passed,
            "no deadlock among " + countOf(threads.all().size(), "thread")};
  return {"no-deadlocks", "", Outcome::Result::failed,
          fmt::format("{}: {}", countOf(cycles.size(), "deadlock"), fmt::join(cycles, "; "))};
}

Outcome checkCrash(const Invocation& invocation) {
  const Incident& incident = incidentOf(invocation);
  const bool requested = incident.cause.kind == DumpCause::Kind::requested;
  return {"no-crash", "", requested ? Outcome::Result::passed : Outcome::Result::failed,
          describeIncident(incident)};
}

std::vector<Outcome> checkDump(const Invocation& invocation, const CheckPlan& plan) {
  std::vector<Outcome> outcomes = checkHeap(invocation, plan);
  if (invocation.arguments.has("--no-deadlocks")) outcomes.push_back(checkDeadlocks(invocation));
  if (invocation.arguments.has("--no-crash")) outcomes.push_back(checkCrash(invocation));
  Diagnostics& diagnostics = invocation.work.diagnostics;
  invocation.session.collectDamage(diagnostics);
  if (diagnostics.complete()) return outcomes;
  // What is missing can only hide objects and threads, so a broken limit still stands.
  const auto first = std::ranges::find_if(diagnostics, &Diagnostic::partial);
  outcomes.push_back({kWholeDumpRule, "", Outcome::Result::undecided,
                      "parts of the dump cannot be read, so no rule is proved" +
                          (first == diagnostics.end() ? "" : ": " + first->message)});
  return outcomes;
}

std::string_view resultWord(Outcome::Result result) {
  switch (result) {
    case Outcome::Result::passed: return "passed";
    case Outcome::Result::failed: return "failed";
    case Outcome::Result::skipped: return "skipped";
    case Outcome::Result::undecided: break;
  }
  return "undecided";
}

void reportOutcomes(Report& report, const std::vector<Outcome>& outcomes) {
  Value::List failures;
  for (const Outcome& each : outcomes) {
    if (each.result == Outcome::Result::failed) report.fail();
    if (each.result == Outcome::Result::failed || each.result == Outcome::Result::undecided)
      failures.emplace_back(Value::Record{{"rule", each.rule},
                                          {"argument", Value::textOrNull(each.argument)},
                                          {"message", each.message}});
  }
  const bool passed = failures.empty();
  report.set("passed", passed);
  report.set("failures", std::move(failures));
  report.table("rules", Table::of({"result", "rule", "message"}, outcomes, [](const Outcome& each) {
                 return Table::Row{resultWord(each.result), each.rule, each.message};
               }));
  report.line(passed            ? "The check passed."
              : report.failed() ? "The check failed."
                                : "The check did not pass: the dump is partial.",
              passed ? Style::heading : Style::alert);
}

void runCheck(WorkspaceInvocation& invocation) {
  const CheckPlan plan = planCheck(invocation.arguments);
  const std::string& dumpPath = invocation.workspace.path();
  std::optional<OutputFile> junit;
  if (const auto path = invocation.arguments.text("--junit")) {
    std::vector<std::string> inputs = invocation.arguments.all("--baseline");
    inputs.push_back(dumpPath);
    junit.emplace(*path, inputs);
  }
  const auto save = [&](const std::vector<Outcome>& outcomes) {
    if (!junit) return;
    junit->write(toJunit(dumpPath, outcomes));
    junit->commit();
  };

  std::vector<Outcome> outcomes;
  try {
    outcomes = checkDump(invocation.opened(), plan);
  } catch (const std::runtime_error& cause) {
    // Or a CI server would show the file that an earlier run left.
    save({{kWholeDumpRule, "", Outcome::Result::undecided, cause.what()}});
    throw;
  }
  save(outcomes);
  reportOutcomes(invocation.report, outcomes);
}

}  // namespace

Command checkCommand() {
  return {
      .name = "check",
      .summary = "Fail if the dump breaks a limit, for CI",
      .parameters = {{"--max-instances", "CLASS=N", "Limit a class's objects; * is a wildcard"},
                     {"--max-bytes", "CLASS=SIZE", "Limit the bytes that they take"},
                     {"--max-retained", "CLASS=SIZE", "Limit the bytes that they keep alive"},
                     {"--max-heap", "SIZE", "Limit the bytes of all objects"},
                     {"--baseline", "FILE", "Compare with a saved 'histo --json'"},
                     {"--max-growth", "[CLASS=]AMOUNT",
                      "Limit growth over the baseline, as a share or a size; 10% by default"},
                     {"--no-deadlocks", "", "Allow no deadlock"},
                     {"--no-crash", "", "Allow no crash and no OutOfMemoryError"},
                     kLiveOnlyOption,
                     {"--allow-missing", "",
                      "Skip, rather than fail, a rule whose class is not loaded"},
                     {"--junit", "FILE", "Also write the results as JUnit XML"}},
      .example = "check --live --max-heap 512m --max-instances java.lang.Thread=200 --no-deadlocks",
      .runInWorkspace = runCheck};
}

}  // namespace jddr
