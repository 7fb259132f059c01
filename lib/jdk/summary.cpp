#include "jdk/summary.h"

#include <fmt/format.h>

#include "base/text.h"
#include "jdk/collections.h"

namespace jddr {
namespace {

constexpr uint64_t kSummaryCharacters = 60;
constexpr uint64_t kSummaryItems = 5;

constexpr std::string_view kStringClass = "java.lang.String", kMirrorClass = "java.lang.Class";
constexpr std::string_view kBuilderClass = "java.lang.AbstractStringBuilder";
constexpr JavaField kBuilderCount{{}, "count"};  // In OpenJ9's Java 8, each subclass has its own.
constexpr JavaField kEnumName{"java.lang.Enum", "name"}, kBoxedValue{{}, "value"};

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

DumpText summarizePrimitive(const JavaValue& value) {
  switch (value.type) {
    case JavaType::boolean: return DumpText::format("{}", value.bits != 0);
    case JavaType::character:
      return DumpText::format("'{}'",
                              utf8FromUtf16(std::u16string(1, static_cast<char16_t>(value.bits))));
    case JavaType::singleFloat: return DumpText::format("{}", static_cast<float>(value.floating()));
    case JavaType::doubleFloat: return DumpText::format("{}", value.floating());
    default: return DumpText::format("{}", value.integer());
  }
}

/// Redaction leaves only the size.
DumpText joinItems(const std::vector<std::string>& items, uint64_t size, bool isMap) {
  const auto join = [&](std::vector<std::string> shown) {
    const bool isCut = shown.size() < size;
    if (isCut) shown.emplace_back("...");
    return fmt::format("{}{}{}{}", isMap ? '{' : '[', fmt::join(shown, ", "), isMap ? '}' : ']',
                       isCut ? " (size " + withCommas(size) + ")" : "");
  };
  return {join(items), join({})};
}

}  // namespace

Summarizer::Summarizer(const Jvm& jvm, bool redact)
    : reader_(jvm), model_(jvm.objects()), redact_(redact) {
  for (const auto name : {kStringClass, kMirrorClass, kBuilderClass, kEnumName.owner})
    damagedNames_.attempt("a value", [&] { findJdkClass(reader_.classes(), name); });
}

DumpText Summarizer::operator()(const JavaValue& value) const {
  const DumpText summary = summarize(value, true);
  return redact_ ? DumpText::plain(summary.redacted()) : summary;
}

std::optional<DumpText> Summarizer::textOf(const Object& object, uint64_t maxCharacters) const {
  if (object.klass->name == kStringClass) return reader_.text(object, maxCharacters);
  if (object.klass->extends(kBuilderClass)) {
    const uint64_t count = lowBits(reader_.get(object, kBuilderCount).bits, 31);
    return reader_.text(object, std::min(maxCharacters, count));
  }
  if (object.klass->extends(kEnumName.owner)) {
    if (const auto name = reader_.follow(object, kEnumName))
      return reader_.text(*name, maxCharacters);
  }
  if (!damagedNames_.empty()) throw CorruptData(object.address, damagedNames_[0].message);
  return std::nullopt;
}

std::optional<JavaValue> Summarizer::unboxed(const Object& object) const {
  if (std::ranges::find(kBoxClasses, object.klass->name) == std::end(kBoxClasses))
    return std::nullopt;
  return reader_.get(object, kBoxedValue);
}

DumpText Summarizer::summarize(const JavaValue& value, bool withItems) const {
  if (value.type != JavaType::reference) return summarizePrimitive(value);
  if (value.address() == 0) return DumpText::plain("null");
  const Object object = reader_.at(value.address());
  if (const auto primitive = unboxed(object)) return summarizePrimitive(*primitive);
  if (object.klass->name == kMirrorClass) {
    const Class* mirrored = model_.classOfMirror(object);
    return mirrored != nullptr ? DumpText::plain("class " + mirrored->name) : "";
  }
  if (object.klass->isArray()) return withItems ? summarizeArray(object) : "";
  if (isCollection(*object.klass)) return withItems ? summarizeCollection(object) : "";
  return summarizeText(object);
}

std::string Summarizer::summarizeItem(const JavaValue& value) const {
  std::string summary = summarize(value, false).unredacted();
  if (!summary.empty()) return summary;
  const std::string& name = reader_.at(value.address()).klass->name;
  return name.substr(name.rfind('.') + 1) + "@" + hex(value.address());
}

DumpText Summarizer::summarizeText(const Object& object) const {
  const std::string start = textOf(object, kSummaryCharacters).value_or("").unredacted();
  if (object.klass->extends(kEnumName.owner)) return DumpText::plain(start);
  const std::optional<DumpText> longer = textOf(object, kSummaryCharacters + 1);
  if (!longer) return {};
  return fmt::format("\"{}\"{}", start, longer->unredacted() != start ? "..." : "");
}

DumpText Summarizer::summarizeArray(const Object& array) const {
  std::vector<std::string> items;
  for (const JavaValue& element : reader_.elements(array, 0, kSummaryItems))
    items.push_back(summarizeItem(element));
  return joinItems(items, array.length, false);
}

DumpText Summarizer::summarizeCollection(const Object& object) const {
  const auto collection = readCollection(reader_, object, kSummaryItems);
  if (!collection) return "";
  std::vector<std::string> items;
  for (const auto& [key, value] : collection->entries) {
    items.push_back((collection->isMap ? summarizeItem({.bits = key}) + "=" : "") +
                    summarizeItem({.bits = value}));
  }
  return joinItems(items, collection->size, collection->isMap);
}

}  // namespace jddr
