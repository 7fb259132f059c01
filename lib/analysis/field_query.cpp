#include "analysis/field_query.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "base/text.h"
#include "jdk/collections.h"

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
                         : classes.instanceField(klass, steps_.front()) != nullptr ||
                               (steps_.front() == "size" && isCollection(klass));
}

std::optional<JavaValue> FieldPath::read(const ObjectReader& reader, Object object,
                                         Object* holder) const {
  std::optional<JavaValue> value;
  for (size_t index = 0; index < steps_.size(); ++index) {
    const std::string& step = steps_[index];
    if (value && value->type != JavaType::reference)
      throw UsageError("{} is of type {}, and has no field '{}'", steps_[index - 1],
                       nameOf(value->type), step);
    if (value && value->address() == 0) return std::nullopt;
    if (value) object = reader.at(value->address());
    value = object.klass->isArray() && step == "length"
                ? JavaValue{JavaType::integer, object.length}
                : reader.field(object, step);
    if (const auto collection =
            !value && step == "size" ? readCollection(reader, object, 0) : std::nullopt)
      value = JavaValue{JavaType::longInteger, collection->size};
    if (!value) {
      if (index == stepsFound_) lacking_ = object.klass;
      return std::nullopt;
    }
    if (index == stepsFound_) std::tie(stepsFound_, lacking_) = std::pair(index + 1, nullptr);
  }
  if (holder != nullptr) *holder = object;
  return value;
}

void FieldPath::checkSpelling(const Classes& classes) const {
  if (lacking_ != nullptr) refuse(classes, *lacking_, stepsFound_);
}

void FieldPath::refuse(const Classes& classes, const Class& klass, size_t step) const {
  std::vector<std::string> names;
  for (const Field& field : classes.fields(klass).instance) names.push_back(field.name);
  if (klass.isArray()) names.emplace_back("length");
  if (isCollection(klass)) names.emplace_back("size");
  const std::string advice = didYouMean(steps_[step], names);
  throw UsageError(
      "{} has no field '{}'{}", klass.name, steps_[step],
      advice.empty() ? fmt::format("; 'class {}' lists its fields", klass.name) : advice);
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
  Object holder;
  const std::optional<JavaValue> value = path_.read(reader, object, &holder);
  if (!value) return false;
  const std::partial_ordering order =
      value->type == JavaType::reference
          ? compareReference(reader, contents, value->address(), holder)
          : comparePrimitive(*value);
  if (relation_ == "!=") return !std::is_eq(order);
  return (std::is_eq(order) && relation_.ends_with('=')) ||
         (std::is_lt(order) && relation_.starts_with('<')) ||
         (std::is_gt(order) && relation_.starts_with('>'));
}

void FieldCondition::checkUse(const Classes& classes) const {
  path_.checkSpelling(classes);
  if (incomparable_ != nullptr && !hasCompared_)
    throw UsageError(
        "{} is a {}, which can be compared only with null or an address; name one of its fields",
        path_.text(), incomparable_->name);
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
                                                       const Summarizer& contents, Address address,
                                                       const Object& holder) const {
  const bool wantsNull = equalsIgnoringCase(operand_, "null");
  if (address == 0 && wantsNull) return std::partial_ordering::equivalent;
  if (address == 0 || wantsNull) return std::partial_ordering::unordered;
  if (parseHex(operand_) == address) return std::partial_ordering::equivalent;
  const Object object = reader.at(address);
  const auto primitive = contents.unboxed(object);
  // A string's `value` stands for its text, however that is stored.
  auto text = object.klass->isArray() ? contents.textOf(holder) : contents.textOf(object);
  if (!text) text = reader.textOfArray(object);
  hasCompared_ |=
      primitive || text || (parseHex(operand_) && relation_.ends_with('=') && operand_.size() > 4);
  if (primitive) return comparePrimitive(*primitive);
  if (!text) {
    incomparable_ = object.klass;
    return std::partial_ordering::unordered;
  }
  if (matchesWildcard(operand_, text->unredacted())) return std::partial_ordering::equivalent;
  return text->unredacted() <=> operand_;
}

}  // namespace jddr
