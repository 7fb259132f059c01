#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "report/value.h"

namespace jddr {

/// Rows that are made while they are written. `row` must own what it reads, or read the session.
struct Table {
  using Row = std::vector<Value>;

  std::vector<std::string> columns;  ///< The JSON keys. Text heads "free_bytes" as "Free bytes".
  size_t rowCount = 0;
  std::function<Row(size_t)> row;
  size_t textRows = SIZE_MAX;   ///< Text shows only this many, and says so.
  bool quietIfEmpty = false;    ///< Otherwise text says "(none)".
  bool hasOwnHeadings = false;  ///< Text heads the columns with their keys as they are.

  /// A table with one row for each item, which it keeps.
  template <class Item, class Convert>
  static Table of(std::vector<std::string> columns, std::vector<Item> items, Convert convert) {
    const size_t count = items.size();
    auto kept = std::make_shared<const std::vector<Item>>(std::move(items));
    return {std::move(columns), count,
            [kept, convert](size_t index) -> Row { return convert((*kept)[index]); }};
  }

  /// A list of records.
  Value toValue() const;
};

enum class Style { plain, heading, faint, alert };

/// One command's answer, ready for any format. Text from a dump goes in as it is: each writer
/// escapes it.
class Report {
 public:
  struct Line {
    std::string text;
    Style style = Style::plain;
  };
  struct Fact {
    std::string label;
    Value value;
  };
  using Block = std::variant<Line, Fact, Table>;

  /// JSON only.
  void set(std::string key, Value value) { data_.emplace_back(std::move(key), std::move(value)); }
  void setAll(Value::Record keys) { std::ranges::move(keys, std::back_inserter(data_)); }
  template <class Items, class Convert>
  void list(const std::string& key, const Items& items, const Convert& convert) {
    set(key, Value::listOf(items, convert));
  }
  /// Text only. A newline in `text` is escaped, not obeyed.
  void line(std::string text = {}, Style style = Style::plain) {
    blocks_.emplace_back(Line{std::move(text), style});
  }
  /// As line(fmt::format(...)).
  template <Style LineStyle = Style::plain, class... Arguments>
  void print(fmt::format_string<Arguments...> form, const Arguments&... arguments) {
    line(fmt::vformat(form, fmt::make_format_args(arguments...)), LineStyle);
  }
  /// Text only: "Label   value", aligned with its neighbours.
  void fact(std::string label, Value value) {
    blocks_.emplace_back(Fact{std::move(label), std::move(value)});
  }
  /// Text and CSV only.
  void show(Table table) { blocks_.emplace_back(std::move(table)); }
  /// Every format.
  void table(std::string key, Table table) {
    set(std::move(key), table.toValue());
    show(std::move(table));
  }
  /// Every format: each member is also a fact.
  void facts(std::string key, const Value::Record& record);

  /// A finding fails the run (exit 1).
  void fail() { failed_ = true; }

  bool failed() const { return failed_; }
  const Value::Record& data() const { return data_; }
  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  Value::Record data_;
  std::vector<Block> blocks_;
  bool failed_ = false;
};

/// At most `count` items.
template <class Item>
std::span<const Item> firstOf(const std::vector<Item>& items, size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

/// "free_bytes" gives "Free bytes".
std::string labelOfKey(std::string_view key);

}  // namespace jddr
