#include "analysis/summary.h"

#include <fmt/format.h>

#include "analysis/collections.h"
#include "base/text.h"

namespace jddr {
namespace {

constexpr uint64_t kSummaryCharacters = 60;
constexpr uint64_t kSummaryItems = 5;

constexpr std::string_view kBoxClasses[] = {"java.lang.Boolean",
                                            "java.lang.Byte",
                                            "java.lang.Character",
                                            "java.lang.Short",
                                            "java.lang.Integer",
                                            "java.lang.Long",
                                            "java.lang.Float",
                                            "java.lang.Double",
                                            "java.util.concurrent.atomic.AtomicInteger",
                                            "java.util.concurrent.atomic.AtomicLong"};

std::string summarizePrimitive(const JavaValue& value) {
  switch (value.type) {
    case JavaType::boolean: return value.bits != 0 ? "true" : "false";
    case JavaType::character:
      return "'" + utf8FromUtf16(std::u16string(1, static_cast<char16_t>(value.bits))) + "'";
    case JavaType::singleFloat: return fmt::to_string(static_cast<float>(value.floating()));
    case JavaType::doubleFloat: return fmt::to_string(value.floating());
    default: return fmt::to_string(value.integer());
  }
}

std::string joinItems(std::vector<std::string> items, uint64_t size, bool isMap) {
  const bool isCut = items.size() < size;
  if (isCut) items.emplace_back("...");
  return fmt::format("{}{}{}{}", isMap ? '{' : '[', fmt::join(items, ", "), isMap ? '}' : ']',
                     isCut ? " (size " + withCommas(size) + ")" : "");
}

}  // namespace

std::optional<std::string> Summarizer::textOf(const Object& object, uint64_t maxCharacters) const {
  if (object.klass->name == "java.lang.String") return reader_.text(object, maxCharacters);
  if (object.klass->extends("java.lang.AbstractStringBuilder")) {
    if (const auto count = reader_.field(object, "count"))
      return reader_.text(object, std::min(maxCharacters, lowBits(count->bits, 31)));
  }
  if (object.klass->extends("java.lang.Enum")) {
    if (const auto name = reader_.follow(object, "name")) return reader_.text(*name, maxCharacters);
  }
  return std::nullopt;
}

std::optional<JavaValue> Summarizer::unboxed(const Object& object) const {
  if (std::ranges::find(kBoxClasses, object.klass->name) == std::end(kBoxClasses))
    return std::nullopt;
  return reader_.field(object, "value");
}

std::string Summarizer::summarize(const JavaValue& value, bool withItems) const {
  if (value.type != JavaType::reference) return summarizePrimitive(value);
  if (value.address() == 0) return "null";
  const Object object = reader_.at(value.address());
  if (const auto primitive = unboxed(object)) return summarizePrimitive(*primitive);
  if (object.klass->name == "java.lang.Class") {
    const Class* mirrored = model_.classOfMirror(object);
    return mirrored != nullptr ? "class " + mirrored->name : "";
  }
  if (object.klass->isArray()) return withItems ? summarizeArray(object) : "";
  if (isCollection(*object.klass)) return withItems ? summarizeCollection(object) : "";
  return summarizeText(object);
}

std::string Summarizer::summarizeItem(const JavaValue& value) const {
  std::string summary = summarize(value, false);
  if (!summary.empty()) return summary;
  const std::string& name = reader_.at(value.address()).klass->name;
  return name.substr(name.rfind('.') + 1) + "@" + hex(value.address());
}

std::string Summarizer::summarizeText(const Object& object) const {
  const std::optional<std::string> start = textOf(object, kSummaryCharacters);
  if (!start || object.klass->extends("java.lang.Enum")) return start.value_or("");
  if (redact_) return "(redacted)";
  const bool isCut = textOf(object, kSummaryCharacters + 1) != start;
  return fmt::format("\"{}\"{}", *start, isCut ? "..." : "");
}

std::string Summarizer::summarizeArray(const Object& array) const {
  std::vector<std::string> items;
  for (const JavaValue& element : reader_.elements(array, 0, redact_ ? 0 : kSummaryItems))
    items.push_back(summarizeItem(element));
  return joinItems(std::move(items), array.length, false);
}

std::string Summarizer::summarizeCollection(const Object& object) const {
  const auto collection = readCollection(reader_, object, redact_ ? 0 : kSummaryItems);
  if (!collection) return "";
  std::vector<std::string> items;
  for (const auto& [key, value] : collection->entries) {
    items.push_back((collection->isMap ? summarizeItem({.bits = key}) + "=" : "") +
                    summarizeItem({.bits = value}));
  }
  return joinItems(std::move(items), collection->size, collection->isMap);
}

}  // namespace jddr
