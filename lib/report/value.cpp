#include "report/value.h"

#include <fmt/format.h>

#include "base/text.h"

namespace jddr {
namespace {

struct TextOf {
  std::string operator()(std::nullptr_t) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(uint64_t value) const { return withCommas(value); }
  std::string operator()(int64_t value) const {
    const auto bits = static_cast<uint64_t>(value);
    return value < 0 ? "-" + withCommas(0 - bits) : withCommas(bits);
  }
  std::string operator()(double value) const { return fmt::to_string(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(Value::Hex value) const { return hex(value.value); }
  std::string operator()(Value::Size value) const { return humanBytes(value.bytes); }
  std::string operator()(Value::Share value) const {
    return fmt::format("{:.1f}%", value.fraction * 100);
  }
  std::string operator()(const Value::List& list) const {
    return (*this)(Value::LazyList{list.size(), [&](size_t index) { return list[index]; }});
  }
  std::string operator()(const Value::LazyList& list) const {
    std::string text;
    for (size_t i = 0; i < list.size; ++i) text += (i == 0 ? "" : ", ") + list.item(i).toText();
    return text;
  }
  std::string operator()(const Value::Record& record) const {
    std::string text;
    for (const auto& [key, value] : record)
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value.toText());
    return text;
  }
};

}  // namespace

Value::Value() = default;
Value::Value(std::nullptr_t) {}
Value::Value(bool value) : variant_(value) {}
Value::Value(int64_t value) : variant_(value) {}
Value::Value(uint64_t value) : variant_(value) {}
Value::Value(double value) : variant_(value) {}
Value::Value(std::string value) : variant_(std::move(value)) {}
Value::Value(std::string_view value) : variant_(std::string(value)) {}
Value::Value(const char* value) : variant_(std::string(value)) {}
Value::Value(Hex value) : variant_(value) {}
Value::Value(Size value) : variant_(value) {}
Value::Value(Share value) : variant_(value) {}
Value::Value(List value) : variant_(std::move(value)) {}
Value::Value(Record value) : variant_(std::move(value)) {}
Value::Value(LazyList value) : variant_(std::move(value)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool Value::isNumber() const {
  return std::holds_alternative<int64_t>(variant_) || std::holds_alternative<uint64_t>(variant_) ||
         std::holds_alternative<double>(variant_) || std::holds_alternative<Size>(variant_) ||
         std::holds_alternative<Share>(variant_);
}

std::string Value::toText() const { return std::visit(TextOf{}, variant_); }

}  // namespace jddr
