#pragma once

#include <functional>
#include <optional>

#include "base/dump_text.h"
#include "jdk/java_field.h"
#include "jvm/jvm.h"

namespace jddr {

/// The value of a field or an element.
struct JavaValue {
  JavaType type = JavaType::reference;
  uint64_t bits = 0;  ///< An address, a sign-extended integer, or a float's own bits.

  Address address() const { return bits; }
  int64_t integer() const { return static_cast<int64_t>(bits); }
  double floating() const;
};

/// How a String or a string builder is stored.
struct StringFields {
  const Field& value;
  const Field* coding;  ///< `coder`, or in JDK 8 `count`. Null if the array says everything.
};

/// Throws CorruptData if one is missing.
StringFields stringFieldsOf(const Classes& classes, const Class& klass);

/// Reads Java objects by the names of their fields. Damage throws CorruptData.
class ObjectReader {
 public:
  explicit ObjectReader(const Jvm& jvm);

  const Classes& classes() const { return classes_; }
  Object at(Address address) const { return model_.objectAt(address); }

  /// A static field ignores `object`.
  JavaValue read(Address object, const Field& field) const;

  // The JDK's own fields. One that is required and missing throws CorruptData.
  JavaValue get(const Object& object, const JavaField& field) const;
  std::optional<JavaValue> get(const Object& object, const OptionalJavaField& field) const;
  /// Nothing if the owner is not loaded.
  std::optional<JavaValue> getStatic(const JavaField& field) const;
  std::optional<JavaValue> getStatic(const OptionalJavaField& field) const;
  /// The object that a field refers to. Nothing if it is null.
  std::optional<Object> follow(const Object& object, const JavaField& field) const;

  // Fields that a user names. Nothing if there is no such field.
  std::optional<JavaValue> field(const Object& object, std::string_view name) const;
  std::optional<JavaValue> staticField(std::string_view className, std::string_view name) const;
  std::optional<Object> follow(const Object& object, std::string_view name) const;

  /// At most `count` elements, from `first`.
  std::vector<JavaValue> elements(const Object& array, uint64_t first = 0,
                                  uint64_t count = UINT64_MAX) const;
  /// A java.lang.String's text in UTF-8, cut after `maxCharacters`.
  DumpText text(const Object& string, uint64_t maxCharacters = UINT64_MAX) const;
  uint64_t textLength(const Object& string) const;
  /// A char[]'s text in UTF-8, or a byte[]'s bytes as they are. Nothing for any other object.
  std::optional<DumpText> textOfArray(const Object& array, uint64_t maxElements = UINT64_MAX) const;

 private:
  struct Characters {
    Object array;
    uint64_t count = 0;
    unsigned width = 1;
    uint64_t first = 0;
  };

  std::optional<Object> targetOf(const JavaValue& value) const;
  JavaValue decode(JavaType type, const uint8_t* bytes, unsigned size) const;
  /// `size` bytes of an array's data from `offset`, across its leaves.
  std::vector<uint8_t> arrayBytes(const Object& array, uint64_t offset, uint64_t size) const;
  Characters charactersOf(const Object& string) const;

  const Jvm& jvm_;
  const Classes& classes_;
  const ObjectModel& model_;
  StoredForm form_;
};

/// Walks the heap for the instances of one of the JDK's classes and of its subclasses. Damage that
/// `visit` meets is recorded, and costs that instance alone.
void forEachJdkInstance(const Jvm& jvm, std::string_view className, Work& work,
                        const std::function<void(const Object&)>& visit);

}  // namespace jddr
