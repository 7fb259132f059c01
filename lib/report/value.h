#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/address.h"

namespace jddr {

/// A part of an answer. Its type decides how JSON, text and CSV each show it.
class Value {
 public:
  /// "0x..." in every format.
  struct Hex {
    uint64_t value;
  };
  /// A number in JSON and CSV; "312 MiB" in text.
  struct Size {
    uint64_t bytes;
  };
  /// A fraction in JSON and CSV; "12.5%" in text.
  struct Share {
    double fraction;
  };
  using List = std::vector<Value>;
  using Record = std::vector<std::pair<std::string, Value>>;
  /// A list whose items are made while it is written, so that millions cost no memory.
  struct LazyList {
    size_t size;
    std::function<Value(size_t)> item;
  };
  using Variant = std::variant<std::nullptr_t, bool, int64_t, uint64_t, double, std::string, Hex,
                               Size, Share, List, Record, LazyList>;

  Value();
  Value(std::nullptr_t);
  Value(bool value);
  Value(int64_t value);
  Value(uint64_t value);
  template <std::integral T>
  Value(T value) : Value(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value}) {}
  Value(double value);
  Value(std::string value);
  Value(std::string_view value);
  Value(const char* value);
  Value(Hex value);
  Value(Size value);
  Value(Share value);
  Value(List value);
  Value(Record value);
  Value(LazyList value);
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  // Out of line: a variant's copying is costly to compile in every command.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// Hex, or null for address 0.
  static Value address(Address address) { return address == 0 ? Value() : Value(Hex{address}); }
  /// The text, or null if it is empty.
  static Value textOrNull(std::string_view text) { return text.empty() ? Value() : Value(text); }
  /// The list of `convert(item)` for each item.
  template <class Items, class Convert = std::identity>
  static Value listOf(const Items& items, const Convert& convert = {}) {
    List list;
    for (const auto& item : items) list.emplace_back(convert(item));
    return list;
  }

  const Variant& variant() const { return variant_; }
  bool isNull() const { return variant_.index() == 0; }
  bool isNumber() const;
  /// As a person reads it: "1,024", "1.5 GiB", "yes". Control characters are not yet escaped.
  std::string toText() const;

 private:
  Variant variant_;
};

}  // namespace jddr
