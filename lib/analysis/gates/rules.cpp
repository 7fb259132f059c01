#include "analysis/gates/rules.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <cmath>
#include <set>

#include "analysis/class_selection.h"
#include "analysis/gates/baseline.h"
#include "base/text.h"

namespace jddr {
namespace {

constexpr size_t kGrowersNamed = 3;

std::string_view syntaxOf(Rule::Kind kind) {
  switch (kind) {
    case Rule::Kind::instances: return "CLASS=N, as in java.lang.Thread=200";
    case Rule::Kind::bytes:
    case Rule::Kind::retained: return "CLASS=SIZE, as in com.example.Cache=64m";
    case Rule::Kind::heap: return "a size, as in 512m";
    case Rule::Kind::growth: break;
  }
  return "a share or a size, alone or after CLASS=, as in 10% or com.example.Session=1m";
}

bool parseRuleLimit(llvm::StringRef amount, Rule& rule) {
  if (rule.kind == Rule::Kind::growth && amount.consume_back("%")) {
    double percent = 0;
    if (amount.rtrim().getAsDouble(percent) || !std::isfinite(percent) || percent < 0) return false;
    rule.percent = percent;
    return true;
  }
  const auto limit =
      rule.kind == Rule::Kind::instances ? parseCount(amount) : parseByteSize(amount);
  rule.limit = limit.value_or(0);
  return limit.has_value();
}

// Rounded sizes can be equal where the limit is just passed.
std::string exactBytes(uint64_t bytes) {
  return bytes < 1024 ? humanBytes(bytes)
                      : fmt::format("{} ({} bytes)", humanBytes(bytes), withCommas(bytes));
}

Outcome compareWithLimit(const Rule& rule, const std::string& finding, bool exceeded,
                         const std::string& limit) {
  return {std::string(nameOf(rule.kind)), rule.text,
          exceeded ? Outcome::Result::failed : Outcome::Result::passed,
          DumpText::format("{}, {} the limit of {}", finding, exceeded ? "over" : "within", limit)};
}

Outcome judgeGrowth(const Rule& rule, const HeapEvidence& evidence,
                    const std::vector<const Class*>& selected) {
  const Baseline& baseline = *evidence.baseline;
  const Histogram now = makeHistogram(evidence.classes, evidence.byClass);
  std::vector<ClassGrowth> rows = compareHistograms(baseline.histogram, now);
  ClassGrowth total{"the heap", baseline.histogram.total, now.total};
  if (!rule.classPattern.empty()) {
    std::set<std::string> names;
    for (const Class* klass : selected) names.insert(stableClassName(klass->name));
    // The baseline may have classes that match, but are no longer loaded.
    std::erase_if(rows, [&](const ClassGrowth& row) {
      return !names.contains(row.name) && !matchesWildcard(rule.classPattern, row.name);
    });
    total = {rule.classPattern};
    for (const ClassGrowth& row : rows) {
      total.before += row.before;
      total.after += row.after;
    }
  }

  const auto delta = static_cast<double>(total.bytesDelta());
  const auto before = static_cast<double>(total.before.bytes);
  const bool exceeded =
      rule.percent ? delta * 100 > *rule.percent * before : delta > static_cast<double>(rule.limit);
  Outcome outcome = compareWithLimit(
      rule,
      fmt::format("{} went from {} to {} ({}{})", total.name, humanBytes(total.before.bytes),
                  humanBytes(total.after.bytes), signedBytes(total.bytesDelta()),
                  before == 0 ? "" : fmt::format(", {:+.1f}%", delta * 100 / before)),
      exceeded, rule.percent ? fmt::format("{:g}%", *rule.percent) : exactBytes(rule.limit));
  if (!exceeded || rows.size() < 2 || !baseline.hasEveryClass) return outcome;
  for (size_t index = 0;
       index < std::min(rows.size(), kGrowersNamed) && rows[index].bytesDelta() > 0; ++index)
    outcome.message =
        DumpText::format("{}{} {} {}", outcome.message, index == 0 ? "; most of all" : ",",
                         rows[index].name, signedBytes(rows[index].bytesDelta()));
  return outcome;
}

}  // namespace

std::string_view nameOf(Rule::Kind kind) {
  constexpr std::array kNames = {"max-instances", "max-bytes", "max-retained", "max-heap",
                                 "max-growth"};
  return kNames.at(static_cast<size_t>(kind));
}

Rule parseRule(Rule::Kind kind, const std::string& text) {
  Rule rule{kind, text};
  const size_t equals = text.rfind('=');
  const bool hasClass = equals != std::string::npos;
  if (hasClass) rule.classPattern = llvm::StringRef(text).take_front(equals).trim().str();
  const bool classFits = hasClass ? kind != Rule::Kind::heap && !rule.classPattern.empty()
                                  : kind == Rule::Kind::heap || kind == Rule::Kind::growth;
  if (!classFits ||
      !parseRuleLimit(llvm::StringRef(text).substr(hasClass ? equals + 1 : 0).trim(), rule))
    throw UsageError("--{} takes {}, not '{}'", nameOf(kind), syntaxOf(kind), text);
  return rule;
}

Outcome judge(const Rule& rule, const HeapEvidence& evidence) {
  const bool wholeHeap = rule.classPattern.empty();
  const auto selected = selectClasses(evidence.classes, wholeHeap ? "*" : rule.classPattern);
  if (selected.empty()) {
    const std::string cause = noSuchClass(evidence.classes, rule.classPattern);
    if (evidence.allowsMissingClasses)
      return {std::string(nameOf(rule.kind)), rule.text, Outcome::Result::skipped,
              DumpText::plain(cause)};
    return {std::string(nameOf(rule.kind)), rule.text, Outcome::Result::failed,
            DumpText::plain(cause + " (if it need not be loaded, add --allow-missing)")};
  }
  if (rule.kind == Rule::Kind::growth) return judgeGrowth(rule, evidence, selected);

  uint64_t amount = 0;
  for (const Class* klass : selected) {
    const Tally& tally = evidence.byClass[klass->index];
    amount += rule.kind == Rule::Kind::retained    ? evidence.retainedByClass[klass->index]
              : rule.kind == Rule::Kind::instances ? tally.instances
                                                   : tally.bytes;
  }
  const bool exceeded = amount > rule.limit;
  if (rule.kind == Rule::Kind::instances)
    return compareWithLimit(
        rule, fmt::format("{} has {}", rule.classPattern, countOf(amount, "instance")), exceeded,
        withCommas(rule.limit));
  const std::string subject =
      wholeHeap ? "the heap holds"
                : rule.classPattern + (rule.kind == Rule::Kind::retained ? " retains" : " takes");
  return compareWithLimit(rule, subject + " " + exactBytes(amount), exceeded,
                          exactBytes(rule.limit));
}

}  // namespace jddr
