#include "analysis/field_query.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "base/text.h"

namespace jddr {
namespace {

constexpr std::string_view kRelationLetters = "=!<>";
constexpr std::string_view kRelations[] = {"=", "==", "!=", "<", "<=", ">", ">="};

std::optional<int64_t> parseSigned(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parseCount(text.substr(negative ? 1 : 0));
  if (!magnitude) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - *magnitude : *magnitude);
}

}  // namespace

FieldPath::FieldPath(std::string_view text) : text_(llvm::StringRef(text).trim()) {
  llvm::SmallVector<llvm::StringRef> steps;
  llvm::StringRef(text_).split(steps, '.');
  for (const llvm::StringRef step : steps) steps_.push_back(step.str());
}

bool FieldPath::startsIn(const Classes& classes, const Class& klass) const {
  return klass.isArray() ? steps_.front() == "length"
                         : classes.instanceField(klass, steps_.front()) != nullptr;
}

std::optional<JavaValue> FieldPath::read(const ObjectReader& reader, Object object) const {
  std::optional<JavaValue> value;
  for (const std::string& step : steps_) {
    if (value) {
      if (value->type != JavaType::reference || value->address() == 0) return std::nullopt;
      object = reader.at(value->address());
    }
    value = object.klass->isArray() && step == "length"
                ? JavaValue{JavaType::integer, object.length}
                : reader.field(object, step);
    if (!value) break;
  }
  return value;
}

FieldCondition::FieldCondition(std::string_view text)
    : path_(text.substr(0, text.find_first_of(kRelationLetters))) {
  const std::string_view rest =
      text.substr(std::min(text.find_first_of(kRelationLetters), text.size()));
  for (const std::string_view relation : kRelations)
    if (rest.starts_with(relation)) relation_ = relation;
  if (relation_.empty() || path_.text().empty()) {
    throw UsageError("'{}' is no condition; write FIELD=VALUE, or use one of != < <= > >=", text);
  }
  operand_ = llvm::StringRef(rest.substr(relation_.size())).trim();
}

bool FieldCondition::holds(const ObjectReader& reader, const Summarizer& contents,
                           const Object& object) const {
  const std::optional<JavaValue> value = path_.read(reader, object);
  if (!value) return false;
  const std::partial_ordering order = value->type == JavaType::reference
                                          ? compareReference(reader, contents, value->address())
                                          : comparePrimitive(*value);
  if (relation_ == "!=") return !std::is_eq(order);
  return (std::is_eq(order) && relation_.ends_with('=')) ||
         (std::is_lt(order) && relation_.starts_with('<')) ||
         (std::is_gt(order) && relation_.starts_with('>'));
}

std::partial_ordering FieldCondition::comparePrimitive(const JavaValue& value) const {
  const bool isFloating =
      value.type == JavaType::singleFloat || value.type == JavaType::doubleFloat;
  if (const auto integer = parseSigned(operand_); integer && !isFloating)
    return value.integer() <=> *integer;
  if (double number = 0; !llvm::StringRef(operand_).getAsDouble(number))
    return value.floating() <=>
           (value.type == JavaType::singleFloat ? static_cast<float>(number) : number);
  if (value.type == JavaType::character)
    return utf8FromUtf16(std::u16string(1, static_cast<char16_t>(value.bits))) <=> operand_;
  const std::string word = toLower(operand_);
  if (value.type == JavaType::boolean && (word == "true" || word == "false"))
    return (value.bits != 0) <=> (word == "true");
  throw UsageError("{} is of type {}, which '{}' is not", path_.text(), nameOf(value.type),
                   operand_);
}

std::partial_ordering FieldCondition::compareReference(const ObjectReader& reader,
                                                       const Summarizer& contents,
                                                       Address address) const {
  const bool wantsNull = equalsIgnoringCase(operand_, "null");
  if (address == 0 && wantsNull) return std::partial_ordering::equivalent;
  if (address == 0 || wantsNull) return std::partial_ordering::unordered;
  if (parseHex(operand_) == address) return std::partial_ordering::equivalent;
  const Object object = reader.at(address);
  if (const auto primitive = contents.unboxed(object)) return comparePrimitive(*primitive);
  const auto text = contents.textOf(object);
  if (!text) return std::partial_ordering::unordered;
  if (matchesWildcard(operand_, text->unredacted())) return std::partial_ordering::equivalent;
  return text->unredacted() <=> operand_;
}

}  // namespace jddr
