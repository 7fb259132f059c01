#include "analysis/answers/gates.h"

#include <fmt/format.h>

#include "analysis/answers/crash.h"
#include "analysis/answers/hangs.h"
#include "analysis/graph/object_sets.h"
#include "base/text.h"
#include "session/other_dump.h"

namespace jddr::answers {
namespace {

constexpr const char* kDefaultGrowth = "10%";

Outcome outcomeOf(const char* rule, bool passed, DumpText message) {
  return {rule, "", passed ? Outcome::Result::passed : Outcome::Result::failed, std::move(message)};
}

std::vector<Outcome> checkHeap(const Inquiry& inquiry, const CheckQuery& query) {
  if (query.rules.empty()) return {};
  HeapEvidence evidence{.classes = inquiry.jvm().classes(),
                        .byClass = talliesOf(inquiry, query.live),
                        .baseline = query.baseline ? &*query.baseline : nullptr,
                        .allowsMissingClasses = query.allowsMissingClasses};
  if (query.has(Rule::Kind::retained))
    evidence.retainedByClass =
        dominatorTreeOf(inquiry.session, inquiry.work).retainedByClass(inquiry.work);
  std::vector<Outcome> outcomes;
  outcomes.reserve(query.rules.size());
  for (const Rule& rule : query.rules) outcomes.push_back(judge(rule, evidence));
  return outcomes;
}

Diff diffOf(const Histogram& before, const Histogram& after) {
  Diff answer{compareHistograms(before, after), {"", before.total, after.total}};
  std::erase_if(answer.classes, [](const ClassGrowth& row) { return row.before == row.after; });
  return answer;
}

using Holders = std::map<std::string, uint64_t>;

Holders holdersIn(Session& session, Work& work) {
  return retainedByHolder(dominatorTreeOf(session, work), work);
}

Holders holdersIn(const Inquiry& inquiry, const std::string& otherPath) {
  Holders holders;
  withOtherDump(otherPath, inquiry.session.options(), inquiry.work,
                [&](Session& other) { holders = holdersIn(other, inquiry.work); });
  return holders;
}

std::vector<HolderGrowth> compareHolders(const Holders& before, const Holders& after) {
  constexpr double kNearlyAll = 0.8;
  std::map<std::string, HolderGrowth> all;
  for (const auto& [path, bytes] : before) all[path] = {path, bytes};
  for (const auto& [path, bytes] : after) all[path] = {path, all[path].before, bytes};
  std::vector<HolderGrowth> rows;
  for (auto each = all.begin(); each != all.end(); ++each) {
    const HolderGrowth& own = each->second;
    bool isExplained = own.delta() == 0;
    for (auto below = std::next(each);
         !isExplained && below != all.end() && below->first.starts_with(own.path); ++below)
      // What each of a collection's entries holds is no reason why there are more of them.
      isExplained = below->first[own.path.size()] == '.' &&
                    below->first.find('[', own.path.size()) == std::string::npos &&
                    static_cast<double>(below->second.delta()) / static_cast<double>(own.delta()) >=
                        kNearlyAll;
    if (!isExplained) rows.push_back(own);
  }
  std::ranges::stable_sort(rows, std::greater(), &HolderGrowth::delta);
  return rows;
}

Outcome checkHolderGrowth(const Inquiry& inquiry, const std::string& earlierPath, uint64_t limit) {
  const Holders before = holdersIn(inquiry, earlierPath);
  const std::vector<HolderGrowth> rows =
      compareHolders(before, holdersIn(inquiry.session, inquiry.work));
  if (rows.empty() || rows[0].delta() <= 0)
    return outcomeOf("max-holder-growth", true, DumpText::plain("no holder grew"));
  const bool isWithin = static_cast<uint64_t>(rows[0].delta()) <= limit;
  return outcomeOf("max-holder-growth", isWithin,
                   DumpText::format("{} grew most, from {} to {} ({}), {} the limit of {}",
                                    rows[0].path, humanBytes(rows[0].before),
                                    humanBytes(rows[0].after), signedBytes(rows[0].delta()),
                                    isWithin ? "within" : "over", humanBytes(limit)));
}

Outcome checkDeadlocks(const Inquiry& inquiry) {
  const ThreadSet threads = threadsWithMutexes(inquiry, usesVirtualThreads(inquiry.jvm()));
  std::vector<std::string> cycles;
  for (const Deadlock& deadlock : findDeadlocks(threads, inquiry.work.diagnostics))
    cycles.push_back(describeCycle(deadlock));
  return outcomeOf(
      "no-deadlocks", cycles.empty(),
      DumpText::plain(cycles.empty()
                          ? "no deadlock among " + countOf(threads.all().size(), "thread")
                          : fmt::format("{}: {}", countOf(cycles.size(), "deadlock"),
                                        fmt::join(cycles, "; "))));
}

Outcome checkHangs(const Inquiry& inquiry) {
  const Hangs found = hangs(inquiry);
  std::vector<std::string> lines;
  lines.reserve(found.findings.size());
  for (const Hang& hang : found.findings)
    lines.push_back(fmt::format("{} ({})", hang.message(), hang.proved ? "proved" : "likely"));
  return outcomeOf(
      "no-hangs", lines.empty(),
      DumpText::plain(lines.empty()
                          ? "no hang among " + countOf(found.threads->all().size(), "thread")
                          : fmt::to_string(fmt::join(lines, ". "))));
}

}  // namespace

Diff diff(const Inquiry& inquiry, const std::string& laterPath, bool live) {
  const auto histogramOf = [&](Session& session) {
    return makeHistogram(session.jvm().classes(), talliesOf({session, inquiry.work}, live));
  };
  Histogram after;
  withOtherDump(laterPath, inquiry.session.options(), inquiry.work,
                [&](Session& later) { after = histogramOf(later); });
  return diffOf(histogramOf(inquiry.session), after);
}

Growth growth(const Inquiry& inquiry, const std::string& earlierPath) {
  Growth answer{earlierPath};
  Histogram before;
  Holders held;
  const bool isSaved = toLower(earlierPath).ends_with(".json");
  if (isSaved) {
    Baseline saved = readBaseline(earlierPath);
    if (!saved.hasEveryClass)
      throw UsageError("the baseline {} lacks some classes; save it without --limit", earlierPath);
    answer.live = saved.live.value_or(false);
    before = std::move(saved.histogram);
  } else {
    withOtherDump(earlierPath, inquiry.session.options(), inquiry.work, [&](Session& earlier) {
      earlier.source().require(std::array{Evidence::objects});
      before = makeHistogram(earlier.jvm().classes(), talliesOf({earlier, inquiry.work}, true));
      held = holdersIn(earlier, inquiry.work);
    });
  }
  inquiry.session.source().require(std::array{Evidence::objects});
  answer.classes =
      diffOf(before, makeHistogram(inquiry.jvm().classes(), talliesOf(inquiry, answer.live)));
  if (!isSaved) answer.holders = compareHolders(held, holdersIn(inquiry.session, inquiry.work));
  return answer;
}

std::vector<HolderGrowth> diffRetained(const Inquiry& inquiry, const std::string& laterPath) {
  const Holders after = holdersIn(inquiry, laterPath);
  return compareHolders(holdersIn(inquiry.session, inquiry.work), after);
}

void CheckQuery::prepare(const std::optional<std::string>& baselinePath) {
  if (maxHolderGrowth.has_value() == earlierDump.empty())
    throw UsageError("give --max-holder-growth SIZE and --since EARLIER_DUMP together");
  if (!baselinePath) {
    if (has(Rule::Kind::growth))
      throw UsageError("--max-growth needs --baseline FILE, saved by 'jddr histo DUMP --json'");
    if (rules.empty() && !noDeadlocks && !noCrash && !noHangs && !maxHolderGrowth)
      throw UsageError("check needs a rule, such as --max-heap 512m or --no-deadlocks");
    return;
  }
  baseline = readBaseline(*baselinePath);
  if (baseline->live && *baseline->live != live)
    throw UsageError("the baseline {} was saved {} --live; give --live to both or to neither",
                     *baselinePath, *baseline->live ? "with" : "without");
  if (!has(Rule::Kind::growth)) rules.push_back(parseRule(Rule::Kind::growth, kDefaultGrowth));
  for (const Rule& rule : rules)
    if (rule.kind == Rule::Kind::growth && !rule.classPattern.empty() && !baseline->hasEveryClass)
      throw UsageError(
          "the baseline {} lacks some classes, so it cannot tell how {} grew; save it "
          "without --limit",
          *baselinePath, rule.classPattern);
}

std::vector<Outcome> check(const Inquiry& inquiry, const CheckQuery& query) {
  std::vector<Outcome> outcomes = checkHeap(inquiry, query);
  if (query.maxHolderGrowth)
    outcomes.push_back(checkHolderGrowth(inquiry, query.earlierDump, *query.maxHolderGrowth));
  const Inquiry ofLocks = inquiry.needing(Evidence::locks);
  if (query.noDeadlocks || query.noHangs)
    ofLocks.session.source().require(std::array{Evidence::locks});
  if (query.noDeadlocks) outcomes.push_back(checkDeadlocks(ofLocks));
  if (query.noHangs) outcomes.push_back(checkHangs(ofLocks));
  if (query.noCrash) {
    const Incident& incident = incidentOf(inquiry);
    if (!incident.cause.isRecorded)
      throw Unanswerable(
          "this heap dump does not record why it was written; ask for a core, or "
          "give a PHD's javacore by --with");
    outcomes.push_back(outcomeOf("no-crash", incident.cause.kind == DumpCause::Kind::requested,
                                 describeIncident(incident)));
  }
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  inquiry.session.collectDamage(diagnostics);
  if (diagnostics.complete()) return outcomes;
  // What is missing can only hide objects and threads, so a broken limit still stands.
  const auto first = std::ranges::find_if(diagnostics, &Diagnostic::partial);
  outcomes.push_back(undecidedFor("parts of the dump cannot be read, so no rule is proved" +
                                  (first == diagnostics.end() ? "" : ": " + first->message)));
  return outcomes;
}

Outcome undecidedFor(std::string_view cause) {
  return {"whole-dump", "", Outcome::Result::undecided, DumpText::plain(cause)};
}

}  // namespace jddr::answers
