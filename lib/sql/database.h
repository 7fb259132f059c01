#pragma once

#include <sqlite3.h>

#include <exception>
#include <list>
#include <map>

#include "analysis/answers/inquiry.h"
#include "analysis/field_query.h"
#include "jdk/summary.h"

namespace jddr::sql {

/// Where a column or a function puts its value. It is null until it is set.
class Result {
 public:
  explicit Result(sqlite3_context* context) : context_(context) {}

  void integer(uint64_t value) const {
    sqlite3_result_int64(context_, static_cast<int64_t>(value));
  }
  void address(Address value) const {
    if (value != 0) integer(value);
  }
  void text(std::string_view value) const;
  void java(const JavaValue& value) const;

 private:
  sqlite3_context* context_;
};

/// One pass over a table's rows. It starts before the first.
class Cursor {
 public:
  virtual ~Cursor() = default;
  /// Returns false past the last row.
  virtual bool next() = 0;
  virtual void read(size_t column, Result result) = 0;
};

struct Column {
  static constexpr std::string_view kAddress = "ADDRESS INTEGER";

  std::string name;
  std::string_view type = "INTEGER";
};

/// A column whose value, where the query fixes it, leads straight to the rows that have it.
struct Key {
  size_t column = 0;
  double rows = 1;  ///< How many are likely.
};

struct Table {
  std::string name;
  std::vector<Column> columns;
  std::vector<Key> keys;
  double rows = 1000;
  /// With no key, `key` is null.
  std::function<std::unique_ptr<Cursor>(const Key* key, sqlite3_value* value)> open;
};

/// A connection with nothing in it but views of one dump.
class Database {
 public:
  using Function = std::function<void(std::span<sqlite3_value*>, Result)>;

  Database(const Inquiry& inquiry, bool redact);

  const Inquiry& inquiry() const { return inquiry_; }
  sqlite3* handle() const { return handle_.get(); }
  const std::list<Table>& tables() const { return tables_; }
  std::vector<std::string> functionNames() const;

  void add(Table table);
  void add(const char* name, int arguments, Function function);

  /// Runs a callback of SQLite's, which no exception may pass. Returns its status.
  template <class Step>
  int guarded(const Step& step) {
    try {
      step();
      return SQLITE_OK;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      return SQLITE_ERROR;
    }
  }
  /// Throws what a callback threw, if one did.
  void rethrow() const;

  // What tables and functions share.
  void require(Evidence evidence) const;
  const ObjectReader& reader();
  const Summarizer& summarizer();
  const Marking& marking();
  /// kRootNode for a dead object.
  Node nodeOf(Address object);
  const DominatorTree& tree();
  /// 0 for null. It may be a number, or text in hexadecimal.
  static Address addressIn(sqlite3_value* value);
  /// Nothing if no object starts there.
  std::optional<Object> objectAt(Address address);
  const FieldPath& pathOf(std::string_view text);
  /// As FieldPath::checkSpelling(), for each of those.
  void checkPaths();
  /// Null under redaction.
  void giveText(const DumpText& text, Result result) const;
  bool redacts() const { return redact_; }

 private:
  struct Registered {
    Database& database;
    const char* name;
    Function function;
  };

  Inquiry inquiry_;
  bool redact_;
  std::exception_ptr failure_;
  std::optional<ObjectReader> reader_;
  std::optional<Summarizer> summarizer_;
  const Marking* marking_ = nullptr;
  const DominatorTree* tree_ = nullptr;
  std::optional<LargeArray<Node>> nodes_;
  std::map<std::string, FieldPath, std::less<>> paths_;
  std::list<Table> tables_;
  std::list<std::pair<Database*, const Table*>> modules_;
  std::list<Registered> functions_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;  ///< Closed first, as it uses the rest.
};

std::string_view textIn(sqlite3_value* value);

void addFixedTables(Database& database);
void addFunctions(Database& database);
/// The table of the classes that `name` stands for. Nothing if there is none.
std::optional<Table> tableOfClass(Database& database, const std::string& name);

}  // namespace jddr::sql
