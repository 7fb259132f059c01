#include "sql/database.h"

#include "base/text.h"

namespace jddr::sql {
namespace {

constexpr int kStepsPerProgress = 20'000;

struct BoundTable : sqlite3_vtab {
  Database* database = nullptr;
  const Table* table = nullptr;
};

struct BoundCursor : sqlite3_vtab_cursor {
  BoundTable& bound() const { return *static_cast<BoundTable*>(pVtab); }

  std::unique_ptr<Cursor> rows;
  bool hasRow = false;
  int64_t number = 0;
};

BoundCursor& own(sqlite3_vtab_cursor* cursor) { return *static_cast<BoundCursor*>(cursor); }

std::string declarationOf(const Table& table) {
  std::string columns;
  for (const Column& each : table.columns) {
    const std::unique_ptr<char, void (*)(void*)> name(sqlite3_mprintf("\"%w\"", each.name.c_str()),
                                                      sqlite3_free);
    columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", name.get(), each.type);
  }
  return "CREATE TABLE x(" + columns + ")";
}

int connect(sqlite3* handle, void* module, int /*count*/, const char* const* /*words*/,
            sqlite3_vtab** made, char** /*error*/) {
  const auto [database, table] = *static_cast<std::pair<Database*, const Table*>*>(module);
  const int status = sqlite3_declare_vtab(handle, declarationOf(*table).c_str());
  if (status == SQLITE_OK) *made = new BoundTable{{}, database, table};
  return status;
}

/// The index's number is 0 for a pass over all rows, or else 1 + that of the key.
int chooseKey(sqlite3_vtab* bound, sqlite3_index_info* plan) {
  const Table& table = *static_cast<BoundTable*>(bound)->table;
  double rows = table.rows;
  int chosen = -1;
  for (int index = 0; index < plan->nConstraint; ++index) {
    const auto& constraint = plan->aConstraint[index];
    const auto key =
        std::ranges::find(table.keys, static_cast<size_t>(constraint.iColumn), &Key::column);
    if (constraint.usable == 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ ||
        key == table.keys.end() || key->rows >= rows ||
        !equalsIgnoringCase(sqlite3_vtab_collation(plan, index), "binary"))
      continue;
    rows = key->rows;
    chosen = index;
    plan->idxNum = static_cast<int>(key - table.keys.begin()) + 1;
  }
  if (chosen >= 0) plan->aConstraintUsage[chosen] = {1, 1};
  plan->estimatedCost = rows;
  plan->estimatedRows = static_cast<int64_t>(rows);
  return SQLITE_OK;
}

int advance(sqlite3_vtab_cursor* cursor) {
  ++own(cursor).number;
  return own(cursor).bound().database->guarded(
      [&] { own(cursor).hasRow = own(cursor).rows->next(); });
}

int start(sqlite3_vtab_cursor* cursor, int key, const char* /*text*/, int /*count*/,
          sqlite3_value** values) {
  const Table& table = *own(cursor).bound().table;
  own(cursor).number = 0;
  const int status = own(cursor).bound().database->guarded([&] {
    own(cursor).rows = key == 0 ? table.open(nullptr, nullptr)
                                : table.open(&table.keys[static_cast<size_t>(key - 1)], values[0]);
  });
  return status == SQLITE_OK ? advance(cursor) : status;
}

int readColumn(sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
  Database& database = *own(cursor).bound().database;
  return database.guarded([&] {
    database.inquiry().work.diagnostics.attempt("a value is null", [&] {
      own(cursor).rows->read(static_cast<size_t>(column), Result(context));
    });
  });
}

// With no xCreate, a module is a table of its own name.
const sqlite3_module kModule{
    .xConnect = connect,
    .xBestIndex = chooseKey,
    .xDisconnect =
        [](sqlite3_vtab* bound) {
          delete static_cast<BoundTable*>(bound);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** made) {
          *made = new BoundCursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &own(cursor);
          return SQLITE_OK;
        },
    .xFilter = start,
    .xNext = advance,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return own(cursor).hasRow ? 0 : 1; },
    .xColumn = readColumn,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* number) {
          *number = own(cursor).number;
          return SQLITE_OK;
        }};

int allowOnlyReading(void* /*user*/, int action, const char* /*first*/, const char* second,
                     const char* /*database*/, const char* /*trigger*/) {
  const bool loadsCode =
      action == SQLITE_FUNCTION && (equalsIgnoringCase(second, "load_extension") ||
                                    equalsIgnoringCase(second, "fts3_tokenizer"));
  return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_PRAGMA ||
                 action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT || loadsCode
             ? SQLITE_DENY
             : SQLITE_OK;
}

}  // namespace

void Result::text(std::string_view value) const {
  sqlite3_result_text64(context_, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void Result::java(const JavaValue& value) const {
  if (value.type == JavaType::reference) return address(value.address());
  if (value.type == JavaType::singleFloat || value.type == JavaType::doubleFloat)
    return sqlite3_result_double(context_, value.floating());
  integer(value.bits);
}

std::string_view textIn(sqlite3_value* value) {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text != nullptr ? text : "", static_cast<size_t>(sqlite3_value_bytes(value))};
}

Database::Database(const Inquiry& inquiry, bool redact)
    : inquiry_(inquiry), redact_(redact), handle_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) throw std::bad_alloc();
  // A large sort would otherwise leave the dump's text in a file.
  sqlite3_exec(opened, "PRAGMA temp_store = MEMORY", nullptr, nullptr, nullptr);
  // Or a misspelt column in double quotes would be taken for text.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_drop_modules(opened, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_set_authorizer(opened, allowOnlyReading, nullptr);
  const auto checkInterrupt = [](void* self) {
    Database& database = *static_cast<Database*>(self);
    return database.guarded([&] { database.inquiry_.work.progress.advance(0); });
  };
  sqlite3_progress_handler(opened, kStepsPerProgress, checkInterrupt, this);
  addFixedTables(*this);
  addFunctions(*this);
}

void Database::add(Table table) {
  const Table& kept = tables_.emplace_back(std::move(table));
  sqlite3_create_module(handle(), kept.name.c_str(), &kModule, &modules_.emplace_back(this, &kept));
}

void Database::add(const char* name, int arguments, Function function) {
  const auto call = [](sqlite3_context* context, int count, sqlite3_value** values) {
    const auto& registered = *static_cast<Registered*>(sqlite3_user_data(context));
    const int status = registered.database.guarded([&] {
      registered.database.inquiry_.work.diagnostics.attempt("a value is null", [&] {
        registered.function({values, static_cast<size_t>(count)}, Result(context));
      });
    });
    if (status != SQLITE_OK) sqlite3_result_error_code(context, status);
  };
  sqlite3_create_function(handle(), name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          &functions_.emplace_back(Registered{*this, name, std::move(function)}),
                          call, nullptr, nullptr);
}

std::vector<std::string> Database::functionNames() const {
  std::vector<std::string> names;
  for (const Registered& each : functions_) names.emplace_back(each.name);
  return names;
}

void Database::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Database::require(Evidence evidence) const {
  inquiry_.session.source().require({&evidence, 1});
}

const ObjectReader& Database::reader() {
  if (!reader_) require(Evidence::objects);
  return reader_ ? *reader_ : reader_.emplace(inquiry_.jvm());
}

const Summarizer& Database::summarizer() {
  if (!summarizer_) require(Evidence::fieldValues);
  return summarizer_ ? *summarizer_ : summarizer_.emplace(inquiry_.jvm());
}

const Marking& Database::marking() {
  if (marking_ == nullptr) marking_ = &markingOf(inquiry_.session, inquiry_.work);
  return *marking_;
}

const DominatorTree& Database::tree() {
  if (tree_ == nullptr) tree_ = &dominatorTreeOf(inquiry_.session, inquiry_.work);
  return *tree_;
}

Node Database::nodeOf(Address object) {
  const ObjectGraph& graph = marking().graph();
  if (!nodes_) {
    nodes_.emplace(graph.objects().budget(inquiry_.work), graph.objects().size());
    for (Node node = 1; node < marking_->nodeCount(); ++node)
      (*nodes_)[marking_->objectOf(node)] = node;
  }
  const ObjectId id = graph.find(object);
  return id == kNoObject ? kRootNode : (*nodes_)[id];
}

Address Database::addressIn(sqlite3_value* value) {
  if (sqlite3_value_type(value) != SQLITE_TEXT)
    return static_cast<Address>(sqlite3_value_int64(value));
  if (const auto address = parseHex(textIn(value))) return *address;
  throw UsageError("an address was expected, and text was given");
}

std::optional<Object> Database::objectAt(Address address) {
  const ObjectReader& objects = reader();
  if (findByAddress(inquiry_.jvm().heap().regions(), address) == nullptr) return std::nullopt;
  try {
    return objects.at(address);
  } catch (const CorruptData& damage) {
    inquiry_.work.diagnostics.add(address, fmt::format("no object starts here: {}", damage.what()));
    return std::nullopt;
  }
}

const FieldPath& Database::pathOf(std::string_view text) {
  const auto known = paths_.find(text);
  return (known != paths_.end() ? known : paths_.emplace(text, FieldPath(text)).first)->second;
}

void Database::checkPaths() {
  for (const auto& [text, path] : paths_) path.checkSpelling(reader().classes());
}

void Database::giveText(const DumpText& text, Result result) const {
  if (!redact_) result.text(text.unredacted());
}

}  // namespace jddr::sql
