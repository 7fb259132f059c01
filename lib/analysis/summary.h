#pragma once

#include <string>

#include "jvm/object_reader.h"

namespace jddr {

/// Says in a few words what a value is, as a debugger would.
class Summarizer {
 public:
  /// With `redact`, the contents of strings, arrays and collections are left out.
  Summarizer(const Jvm& jvm, bool redact) : reader_(jvm), model_(jvm.objects()), redact_(redact) {}

  /// `42`, `'x'`, `"text"`, `SECONDS`, `["a", "b", ...] (size 9)`, `{"a"=1}`; empty for an
  /// object that only its fields describe. Damage throws CorruptData.
  std::string operator()(const JavaValue& value) const { return summarize(value, true); }

  /// The text of a string or a string builder, or an enum constant's name.
  std::optional<std::string> textOf(const Object& object,
                                    uint64_t maxCharacters = UINT64_MAX) const;
  /// The primitive in an Integer, an AtomicLong and their kin.
  std::optional<JavaValue> unboxed(const Object& object) const;

 private:
  std::string summarize(const JavaValue& value, bool withItems) const;
  std::string summarizeItem(const JavaValue& value) const;
  std::string summarizeText(const Object& object) const;
  std::string summarizeArray(const Object& array) const;
  std::string summarizeCollection(const Object& object) const;

  ObjectReader reader_;
  const ObjectModel& model_;
  bool redact_;
};

}  // namespace jddr
