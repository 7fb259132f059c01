#include "sql/sql.h"

#include <llvm/ADT/StringRef.h>

#include "analysis/class_selection.h"
#include "base/text.h"
#include "sql/database.h"

namespace jddr::answers {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

constexpr size_t kQuotedCharacters = 30;

std::vector<std::string> columnNamesIn(const sql::Database& database, std::string_view query) {
  std::vector<std::string> names;
  const std::string lower = toLower(query);
  for (const sql::Table& table : database.tables())
    if (lower.find(toLower(table.name)) != std::string::npos)
      for (const sql::Column& column : table.columns) names.push_back(column.name);
  return names;
}

[[noreturn]] void refuseQuery(sql::Database& database, const std::string& query) {
  database.rethrow();
  std::string message = sqlite3_errmsg(database.handle());
  const llvm::StringRef said(message);
  const std::string word = said.rsplit(": ").second.str();
  std::string advice;
  if (said.startswith("no such column: "))
    advice = didYouMean(word.substr(word.find('.') + 1), columnNamesIn(database, query));
  if (said.startswith("no such function: ")) advice = didYouMean(word, database.functionNames());
  if (said.startswith("not authorized")) message = "a query may only read";
  if (const int offset = sqlite3_error_offset(database.handle());
      offset >= 0 && static_cast<size_t>(offset) <= query.size())
    message += fmt::format(", at character {}: '{}'", offset + 1,
                           query.substr(static_cast<size_t>(offset), kQuotedCharacters));
  throw UsageError(message + advice);
}

/// A class becomes a table when a query first names it.
Statement prepare(sql::Database& database, const std::string& query) {
  while (true) {
    sqlite3_stmt* made = nullptr;
    const char* rest = nullptr;
    const int status = sqlite3_prepare_v2(database.handle(), query.c_str(), -1, &made, &rest);
    Statement statement(made, sqlite3_finalize);
    if (status == SQLITE_OK) {
      if (!statement) throw UsageError("the query is empty");
      if (sqlite3_stmt_readonly(made) == 0) throw UsageError("a query may only read");
      sqlite3_stmt* second = nullptr;
      const bool isAlone =
          sqlite3_prepare_v2(database.handle(), rest, -1, &second, nullptr) == SQLITE_OK &&
          second == nullptr;
      sqlite3_finalize(second);
      if (!isAlone) throw UsageError("give one query at a time");
      return statement;
    }
    llvm::StringRef missing(sqlite3_errmsg(database.handle()));
    if (!missing.consume_front("no such table: ")) refuseQuery(database, query);
    const std::string name = missing.str();
    const bool isKnown = std::ranges::count(database.tables(), name, &sql::Table::name) != 0;
    std::optional<sql::Table> table = isKnown ? std::nullopt : sql::tableOfClass(database, name);
    if (table) {
      database.add(std::move(*table));
      continue;
    }
    if (isKnown) throw UsageError("write the class's name in double quotes: \"{}\"", name);
    std::vector<std::string> names;
    for (const sql::Table& each : database.tables()) names.push_back(each.name);
    const std::string advice = didYouMean(name, names);
    throw UsageError(
        "there is no table '{}'{}", name,
        advice.empty() ? ", and " + noSuchClass(database.reader().classes(), name) : advice);
  }
}

/// A query's rows, packed. They must wait, as an answer begins with whether it is complete.
class KeptRows {
 public:
  explicit KeptRows(const MemoryBudget& budget) : bytes_(budget), starts_(budget) {}

  size_t count() const { return starts_.size(); }

  void add(sqlite3_stmt* statement) {
    starts_.append(bytes_.size());
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const int type = sqlite3_column_type(statement, column);
      put(static_cast<char>(type));
      if (type == SQLITE_INTEGER) {
        put(int64_t{sqlite3_column_int64(statement, column)});
      } else if (type == SQLITE_FLOAT) {
        put(sqlite3_column_double(statement, column));
      } else if (type != SQLITE_NULL) {
        const std::string_view text = sql::textIn(sqlite3_column_value(statement, column));
        put(static_cast<uint32_t>(text.size()));
        text.copy(bytes_.extend(text.size()), text.size());
      }
    }
  }

  std::vector<SqlResult::Cell> at(size_t row, size_t columns) const {
    std::vector<SqlResult::Cell> cells(columns);
    const char* next = &bytes_[starts_[row]];
    for (SqlResult::Cell& cell : cells) {
      const auto type = take<char>(next);
      if (type == SQLITE_INTEGER) {
        cell = take<int64_t>(next);
      } else if (type == SQLITE_FLOAT) {
        cell = take<double>(next);
      } else if (type != SQLITE_NULL) {
        const auto size = take<uint32_t>(next);
        cell = std::string(std::exchange(next, next + size), size);
      }
    }
    return cells;
  }

 private:
  template <class T>
  void put(T value) {
    std::memcpy(bytes_.extend(sizeof value), &value, sizeof value);
  }
  template <class T>
  static T take(const char*& next) {
    T value;
    std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
    return value;
  }

  LargeArray<char> bytes_;
  LargeArray<uint64_t> starts_;
};

/// Calls `visit` for each row, once `describe` has seen the columns.
void runQuery(const Inquiry& inquiry, const SqlQuery& query,
              const std::function<void(sqlite3_stmt*)>& describe,
              const std::function<void(sqlite3_stmt*)>& visit) {
  sql::Database database(inquiry, query.redact);
  const Statement statement = prepare(database, query.text);
  describe(statement.get());
  for (uint64_t rows = 0; query.limit == 0 || rows < query.limit; ++rows) {
    const int status = sqlite3_step(statement.get());
    if (status == SQLITE_DONE) break;
    if (status != SQLITE_ROW) refuseQuery(database, query.text);
    visit(statement.get());
  }
  database.checkPaths();
}

}  // namespace

SqlResult sql(const Inquiry& inquiry, const SqlQuery& query) {
  SqlResult result;
  const auto describe = [&](sqlite3_stmt* statement) {
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const char* const type = sqlite3_column_decltype(statement, column);
      result.columns.push_back({sqlite3_column_name(statement, column),
                                type != nullptr && type == sql::Column::kAddress});
    }
  };
  const auto kept = std::make_shared<KeptRows>(budgetForRows(inquiry.work));
  runQuery(inquiry, query, describe, [&](sqlite3_stmt* statement) { kept->add(statement); });
  result.rows = {kept->count(), [kept, columns = result.columns.size()](size_t row) {
                   return kept->at(row, columns);
                 }};
  return result;
}

std::vector<Address> addressesFrom(const Inquiry& inquiry, const SqlQuery& query) {
  std::vector<Address> addresses;
  runQuery(
      inquiry, query, [](sqlite3_stmt*) {},
      [&](sqlite3_stmt* statement) {
        if (const Address address = sql::Database::addressIn(sqlite3_column_value(statement, 0)))
          addresses.push_back(address);
      });
  return addresses;
}

std::vector<std::string> sqlWordsAfter(const Inquiry& inquiry, std::string_view start) {
  sql::Database database(inquiry, false);
  std::vector<std::string> words;
  if (std::ranges::count(start, '"') % 2 != 0) {
    for (const Class& klass : database.reader().classes().all()) words.push_back(klass.name + '"');
    return words;
  }
  for (const std::string& name : database.functionNames()) words.push_back(name + "(");
  for (const sql::Table& table : database.tables()) words.push_back(table.name);
  for (llvm::StringRef rest(start.data(), start.size()); rest.contains('"');) {
    const auto [name, after] = rest.split('"').second.split('"');
    if (auto table = sql::tableOfClass(database, name.str())) database.add(std::move(*table));
    rest = after;
  }
  std::ranges::move(columnNamesIn(database, start), std::back_inserter(words));
  return words;
}

}  // namespace jddr::answers
