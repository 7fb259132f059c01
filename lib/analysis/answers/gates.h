#pragma once

#include "analysis/answers/inquiry.h"
#include "analysis/gates/baseline.h"
#include "analysis/gates/rules.h"

namespace jddr::answers {

struct Diff {
  std::vector<ClassGrowth> classes;  ///< Those that changed.
  ClassGrowth total;
};

Diff diff(const Inquiry& inquiry, const std::string& laterPath, bool live = false);

struct CheckQuery {
  std::vector<Rule> rules;
  std::optional<Baseline> baseline;
  bool live = false;
  bool allowsMissingClasses = false;
  bool noDeadlocks = false;
  bool noCrash = false;
  bool noHangs = false;

  bool has(Rule::Kind kind) const { return std::ranges::count(rules, kind, &Rule::kind) != 0; }
  /// Reads the baseline, if there is one. Throws UsageError if the rules cannot be judged.
  void prepare(const std::optional<std::string>& baselinePath);
};

std::vector<Outcome> check(const Inquiry& inquiry, const CheckQuery& query);

/// That no rule is proved, because the dump cannot be read whole.
Outcome undecidedFor(std::string_view cause);

}  // namespace jddr::answers
