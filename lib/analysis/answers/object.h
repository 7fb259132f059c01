#pragma once

#include "analysis/answers/inquiry.h"
#include "jdk/object_reader.h"

namespace jddr::answers {

struct ObjectQuery {
  Address address = 0;
  uint64_t depth = 1;
  std::optional<uint64_t> limit;  ///< Of elements or entries; 0 for all.
  bool withContents = true;       ///< Without, an array or a collection costs no more than a field.
  const Class* staticsOf = nullptr;  ///< Its static fields are read in place of the object's own.
};

struct ObjectDetail;

/// A field, an element or an entry.
struct Member {
  JavaValue value;
  DumpText summary;
  const Field* field = nullptr;
  std::shared_ptr<const ObjectDetail> opened;  ///< What it refers to, within the depth.
  Address key = 0;
  DumpText keySummary;
};

/// What an array, a string or a collection holds.
struct Contents {
  std::shared_ptr<const std::vector<JavaValue>> elements;
  std::optional<DumpText> text;
  DumpText textStart;
  std::optional<uint64_t> size;  ///< Of a collection.
  bool isMap = false;
  std::vector<Member> members;  ///< The first elements, or the entries.
  size_t membersInText = 0;
  std::optional<DumpText> arrayText;  ///< The start of a byte[] or a char[], for text to show.
  uint64_t elementsInText = 0;        ///< In that.
};

struct ObjectDetail : Object {
  std::optional<ObjectHeader> header;
  std::vector<Member> fields;
  Confidential<Contents> contents;
};

/// Throws Unanswerable if no object starts there.
ObjectDetail object(const Inquiry& inquiry, const ObjectQuery& query);

/// A byte[]'s bytes, or a char[]'s or a string's text in UTF-8. Throws UsageError for any other.
DumpText contentsOf(const Inquiry& inquiry, Address address);

}  // namespace jddr::answers
