#pragma once

#include "jdk/object_reader.h"

namespace jddr {

/// Says in a few words what a value is, as a debugger would.
class Summarizer {
 public:
  /// `redact` is for programs that print a summary themselves: it is then already redacted.
  explicit Summarizer(const Jvm& jvm, bool redact = false);

  /// `42`, `'x'`, `"text"`, `SECONDS`, `["a", "b", ...] (size 9)`, `{"a"=1}`; empty for an
  /// object that only its fields describe. Damage throws CorruptData.
  DumpText operator()(const JavaValue& value) const;

  /// The text of a string or a string builder, or an enum constant's name.
  std::optional<DumpText> textOf(const Object& object, uint64_t maxCharacters = UINT64_MAX) const;
  /// The primitive in an Integer, an AtomicLong and their kin.
  std::optional<JavaValue> unboxed(const Object& object) const;

 private:
  DumpText summarize(const JavaValue& value, bool withItems) const;
  std::string summarizeItem(const JavaValue& value) const;
  DumpText summarizeText(const Object& object) const;
  DumpText summarizeArray(const Object& array) const;
  DumpText summarizeCollection(const Object& object) const;

  ObjectReader reader_;
  const ObjectModel& model_;
  bool redact_;
  Diagnostics damagedNames_;  ///< Of the classes by which textOf() knows an object.
};

}  // namespace jddr
