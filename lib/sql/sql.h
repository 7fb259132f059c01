#pragma once

#include <variant>

#include "analysis/answers/inquiry.h"

namespace jddr::answers {

struct SqlQuery {
  std::string text;
  uint64_t limit = 0;  ///< Of rows; 0 for all.
  /// A query can turn text into anything, so under redaction it gets none to start with.
  bool redact = false;
};

struct SqlResult {
  using Cell = std::variant<std::monostate, int64_t, double, std::string>;

  struct Column {
    std::string name;
    bool isAddress = false;  ///< It comes straight from a column that holds addresses.
  };

  std::vector<Column> columns;
  Rows<std::vector<Cell>> rows;
};

/// Runs one SELECT. Throws UsageError if it is wrong, or would do anything but read.
SqlResult sql(const Inquiry& inquiry, const SqlQuery& query);

/// The objects in the first column of a query's rows. Nulls are left out.
std::vector<Address> addressesFrom(const Inquiry& inquiry, const SqlQuery& query);

/// What may come next in a query that starts so: tables, functions, classes, and the columns of
/// the tables that it names.
std::vector<std::string> sqlWordsAfter(const Inquiry& inquiry, std::string_view start);

}  // namespace jddr::answers
