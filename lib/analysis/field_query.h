#pragma once

#include <string>
#include <vector>

#include "jdk/summary.h"

namespace jddr {

/// Fields to follow from an object, as "table.length" or "owner.name". An array has a `length`,
/// and each of the JDK's collections a `size`.
class FieldPath {
 public:
  explicit FieldPath(std::string_view text);

  const std::string& text() const { return text_; }
  /// Whether objects of that class have its first field.
  bool startsIn(const Classes& classes, const Class& klass) const;
  /// Nothing if a step is null or has no such field. `holder` is set to the last object read.
  std::optional<JavaValue> read(const ObjectReader& reader, Object object,
                                Object* holder = nullptr) const;

  /// Throws UsageError, with the nearest names, if read() has met objects that lack one of its
  /// fields and none that has it. A misspelt field must not look like a search that found nothing.
  void checkSpelling(const Classes& classes) const;
  /// Throws that for its first field.
  [[noreturn]] void refuse(const Classes& classes, const Class& klass, size_t step = 0) const;

 private:
  std::string text_;
  std::vector<std::string> steps_;
  mutable size_t stepsFound_ = 0;
  mutable const Class* lacking_ = nullptr;  ///< It lacks the step after those.
};

/// A test of one field: `id=7`, `size>1000`, `name=worker-*`, `next!=null`.
class FieldCondition {
 public:
  /// Throws UsageError if `text` is no condition.
  explicit FieldCondition(std::string_view text);

  const FieldPath& path() const { return path_; }
  /// Strings, enum constants and boxed values are compared by their contents. Throws UsageError
  /// if a number is compared with what is no number.
  bool holds(const ObjectReader& reader, const Summarizer& contents, const Object& object) const;

  /// Throws UsageError if holds() has only met what cannot be compared with the operand.
  void checkUse(const Classes& classes) const;

 private:
  std::partial_ordering comparePrimitive(const JavaValue& value) const;
  std::partial_ordering compareReference(const ObjectReader& reader, const Summarizer& contents,
                                         Address address, const Object& holder) const;

  FieldPath path_;
  std::string relation_;
  std::string operand_;
  mutable const Class* incomparable_ = nullptr;
  mutable bool hasCompared_ = false;
};

}  // namespace jddr
