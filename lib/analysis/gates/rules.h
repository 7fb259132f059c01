#pragma once

#include <optional>
#include <string>

#include "analysis/gates/baseline.h"

namespace jddr {

/// A limit on the heap.
struct Rule {
  enum class Kind { instances, bytes, retained, heap, growth };

  Kind kind = Kind::heap;
  std::string text;          ///< As the user gave it: "java.lang.String=1000".
  std::string classPattern;  ///< Empty for the whole heap.
  uint64_t limit = 0;
  std::optional<double> percent;  ///< In place of `limit`, for growth.
};

/// "max-instances": the option's name, without its dashes.
std::string_view nameOf(Rule::Kind kind);

/// Throws UsageError.
Rule parseRule(Rule::Kind kind, const std::string& text);

/// How one rule came out.
struct Outcome {
  enum class Result { passed, failed, skipped, undecided };

  std::string rule;      ///< "max-instances".
  std::string argument;  ///< Rule::text.
  Result result = Result::passed;
  DumpText message;
};

/// What rules are judged on.
struct HeapEvidence {
  const Classes& classes;
  std::vector<Tally> byClass;
  std::vector<uint64_t> retainedByClass;  ///< Needed only for Rule::Kind::retained.
  const Baseline* baseline = nullptr;     ///< Needed only for Rule::Kind::growth.
  /// Skip a rule whose class is not loaded. Otherwise it fails, as the name may be a typo.
  bool allowsMissingClasses = false;
};

Outcome judge(const Rule& rule, const HeapEvidence& evidence);

}  // namespace jddr
