#pragma once

#include <string>
#include <vector>

#include "jdk/summary.h"

namespace jddr {

/// Fields to follow from an object, as "table.length" or "owner.name". An array has a `length`.
class FieldPath {
 public:
  explicit FieldPath(std::string_view text);

  const std::string& text() const { return text_; }
  /// Whether objects of that class have its first field.
  bool startsIn(const Classes& classes, const Class& klass) const;
  /// Nothing if a step is null or has no such field.
  std::optional<JavaValue> read(const ObjectReader& reader, Object object) const;

 private:
  std::string text_;
  std::vector<std::string> steps_;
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

 private:
  std::partial_ordering comparePrimitive(const JavaValue& value) const;
  std::partial_ordering compareReference(const ObjectReader& reader, const Summarizer& contents,
                                         Address address) const;

  FieldPath path_;
  std::string relation_;
  std::string operand_;
};

}  // namespace jddr
