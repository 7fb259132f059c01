#pragma once

#include "analysis/answers/inquiry.h"
#include "report/report.h"

namespace jddr {

/// A Report as one run draws on it. It is the only way out for a DumpText or a Confidential, so
/// --redact is obeyed here and nowhere else.
class Canvas {
 public:
  explicit Canvas(Report& report, bool redact = false, std::optional<uint64_t> limit = {})
      : report_(&report), redact_(redact), limit_(limit) {}

  Report* operator->() const { return report_; }
  /// The same run, on another report or with another --limit.
  Canvas on(Report& report) const { return Canvas(report, redact_, limit_); }
  Canvas limitedTo(std::optional<uint64_t> limit) const { return Canvas(*report_, redact_, limit); }

  bool redacts() const { return redact_; }
  std::string shown(const DumpText& text) const {
    return redact_ ? text.redacted() : text.unredacted();
  }
  /// Null if redaction leaves nothing.
  Value value(const DumpText& text) const {
    return redact_ ? Value::textOrNull(text.redacted()) : Value(text.unredacted());
  }
  /// Null if it is redacted.
  template <class Data>
  const Data* shown(const Confidential<Data>& data) const {
    return redact_ ? nullptr : &data.unredacted();
  }

  /// Applies --limit to every format. Without it, only text is cut, to `defaultTextRows`.
  Table limited(Table table, size_t defaultTextRows = SIZE_MAX) const {
    if (!limit_) table.textRows = defaultTextRows;
    if (limit_ > 0U) table.rowCount = std::min<size_t>(table.rowCount, *limit_);
    return table;
  }
  /// A limited table, in every format, with a row for each item.
  template <class Item, class Convert>
  void table(const std::string& key, std::vector<std::string> columns, std::vector<Item> items,
             Convert row, size_t defaultTextRows = SIZE_MAX) const {
    report_->table(key,
                   limited(Table::of(std::move(columns), std::move(items), row), defaultTextRows));
  }
  template <class Item, class Convert>
  void table(const std::string& key, std::vector<std::string> columns, const Rows<Item>& items,
             Convert row, size_t defaultTextRows) const {
    const auto rowAt = [row, at = items.at](size_t index) -> Table::Row { return row(at(index)); };
    report_->table(key, limited({std::move(columns), items.count, rowAt}, defaultTextRows));
  }

 private:
  Report* report_;
  bool redact_;
  std::optional<uint64_t> limit_;
};

}  // namespace jddr
