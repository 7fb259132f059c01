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

struct HolderGrowth {
  std::string path;  ///< As retainedByHolder() has it.
  uint64_t before = 0;
  uint64_t after = 0;

  int64_t delta() const { return static_cast<int64_t>(after - before); }
};

/// The holders whose retained bytes changed, the greatest growth first. One whose change is nearly
/// all that of a holder below it is left out.
std::vector<HolderGrowth> diffRetained(const Inquiry& inquiry, const std::string& laterPath);

/// How this dump differs from an earlier one.
struct Growth {
  std::string since;
  bool live = true;
  Diff classes;
  std::optional<std::vector<HolderGrowth>> holders;  ///< Only against a dump.
};
/// `earlierPath` is a dump, or if its name ends in .json, a saved `histo --json`.
Growth growth(const Inquiry& inquiry, const std::string& earlierPath);

struct CheckQuery {
  std::vector<Rule> rules;
  std::optional<Baseline> baseline;
  bool live = false;
  bool allowsMissingClasses = false;
  bool noDeadlocks = false;
  bool noCrash = false;
  bool noHangs = false;
  std::optional<uint64_t> maxHolderGrowth;
  std::string earlierDump;  ///< For that.

  bool has(Rule::Kind kind) const { return std::ranges::count(rules, kind, &Rule::kind) != 0; }
  /// Reads the baseline, if there is one. Throws UsageError if the rules cannot be judged.
  void prepare(const std::optional<std::string>& baselinePath);
};

std::vector<Outcome> check(const Inquiry& inquiry, const CheckQuery& query);

/// That no rule is proved, because the dump cannot be read whole.
Outcome undecidedFor(std::string_view cause);

}  // namespace jddr::answers
