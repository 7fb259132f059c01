#include <map>

#include "analysis/answers/classes.h"
#include "analysis/answers/threads.h"
#include "analysis/class_selection.h"
#include "analysis/graph/paths.h"
#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "jdk/collections.h"
#include "sql/database.h"

namespace jddr::sql {
namespace {

constexpr std::string_view kText = "TEXT";
constexpr std::string_view kAddress = Column::kAddress;
// For SQLite's planner, which should sooner look an object up than walk the heap.
constexpr double kAllObjects = 1e8, kObjectsOfClass = 1e5, kFewRows = 5;

/// Over rows that are made together, and that the cursors of one query share.
template <class Row, class Read>
std::unique_ptr<Cursor> cursorOver(std::shared_ptr<const std::vector<Row>> rows, Read read) {
  struct ListCursor : Cursor {
    ListCursor(std::shared_ptr<const std::vector<Row>> all, Read readRow)
        : rows(std::move(all)), readOne(std::move(readRow)) {}
    bool next() override { return ++index < rows->size(); }
    void read(size_t column, Result result) override { readOne((*rows)[index], column, result); }

    std::shared_ptr<const std::vector<Row>> rows;
    Read readOne;
    size_t index = SIZE_MAX;
  };
  return std::make_unique<ListCursor>(std::move(rows), std::move(read));
}

template <class Row>
std::shared_ptr<const std::vector<Row>> shared(std::vector<Row> rows) {
  return std::make_shared<const std::vector<Row>>(std::move(rows));
}

/// A table whose rows `make()` gives when they are first read.
template <class Make, class Read>
Table listedTable(std::string name, std::vector<Column> columns, Make make, Read read) {
  const auto open = [make, read, rows = decltype(shared(make()))()](const Key*,
                                                                    sqlite3_value*) mutable {
    if (!rows) rows = shared(make());
    return cursorOver(rows, read);
  };
  return {std::move(name), std::move(columns), {}, 1000, open};
}

using Found = std::shared_ptr<const std::vector<HeapObject>>;

Found instancesOf(Database& database, const std::vector<bool>& wanted) {
  database.require(Evidence::objects);
  std::vector<HeapObject> found;
  if (std::ranges::count(wanted, true) != 0)
    forEachObject(database.inquiry().jvm(), database.inquiry().work, wanted,
                  [&](const HeapObject& each) {
                    found.push_back(each);
                    return true;
                  });
  return shared(std::move(found));
}

Found objectIn(Database& database, sqlite3_value* address,
               const std::vector<bool>* wanted = nullptr) {
  std::vector<HeapObject> found;
  const std::optional<Object> object = database.objectAt(Database::addressIn(address));
  if (object && (wanted == nullptr || (*wanted)[object->klass->index]))
    found.push_back({object->address, object->bytes, object->klass->index, object->length});
  return shared(std::move(found));
}

const Class& classOf(Database& database, const HeapObject& object) {
  return database.reader().classes().all()[object.classIndex];
}

void readObjectColumn(Database& database, const HeapObject& object, size_t column, Result result) {
  if (column == 0) return result.address(object.address);
  column == 1 ? result.text(classOf(database, object).name) : result.integer(object.bytes);
}

class AllObjects : public Cursor {
 public:
  AllObjects(Database& database, const ObjectTable& objects)
      : database_(database), objects_(objects) {}

  bool next() override { return ++id_ < objects_.size(); }
  void read(size_t column, Result result) override {
    const ObjectShape& shape = objects_.shapeOf(id_);
    readObjectColumn(
        database_,
        {column == 0 ? objects_.index().addressOf(id_) : 0, shape.bytes, shape.classIndex}, column,
        result);
  }

 private:
  Database& database_;
  const ObjectTable& objects_;
  ObjectId id_ = kNoObject;
};

Table objectsTable(Database& database) {
  const auto open = [&database, byClass = std::map<std::string, Found>(),
                     all = static_cast<const ObjectTable*>(nullptr)](
                        const Key* key, sqlite3_value* value) mutable -> std::unique_ptr<Cursor> {
    const Inquiry& inquiry = database.inquiry();
    const auto read = std::bind_front(readObjectColumn, std::ref(database));
    if (key != nullptr && key->column == 0) return cursorOver(objectIn(database, value), read);
    const Classes& classes = database.reader().classes();
    if (key != nullptr) {
      Found& found = byClass[std::string(textIn(value))];
      if (!found) found = instancesOf(database, maskOf(classes, classes.named(textIn(value))));
      return cursorOver(found, read);
    }
    if (all == nullptr)
      all = &inquiry.session.cached<ObjectTable>(inquiry.work, [&](Work& work) {
        return ObjectTable(inquiry.jvm(), work, inquiry.session.stored());
      });
    return std::make_unique<AllObjects>(database, *all);
  };
  return {"objects",
          {{"address", kAddress}, {"class", kText}, {"bytes"}},
          {{0, 1}, {1, kObjectsOfClass}},
          kAllObjects,
          open};
}

/// The references of some objects, an object at a time.
class ReferenceCursor : public Cursor {
 public:
  /// With no `sources`, of every object. With a `target`, only those to it.
  ReferenceCursor(const ObjectGraph& graph, Work& work,
                  std::optional<std::vector<ObjectId>> sources, Address target = 0)
      : graph_(graph), work_(work), sources_(std::move(sources)), target_(target) {}

  bool next() override {
    for (++index_; index_ >= references_.size(); index_ = 0) {
      if (done_ == (sources_ ? sources_->size() : graph_.objects().size())) return false;
      source_ = sources_ ? (*sources_)[done_++] : done_++;
      references_.clear();
      work_.diagnostics.attempt("an object's references", [&] {
        graph_.forEachReference(source_, [&](Address target, const Link& link) {
          if (target_ == 0 || target == target_) references_.emplace_back(target, link);
        });
      });
    }
    return true;
  }

  void read(size_t column, Result result) override {
    const auto& [target, link] = references_[index_];
    if (column == 0) return result.address(graph_.objects().index().addressOf(source_));
    if (column == 1) return result.text(link.name());
    column == 2 ? result.address(target) : result.integer(link.strong ? 1 : 0);
  }

 private:
  const ObjectGraph& graph_;
  Work& work_;
  std::optional<std::vector<ObjectId>> sources_;
  Address target_;
  ObjectId done_ = 0;
  ObjectId source_ = 0;
  std::vector<std::pair<Address, Link>> references_;
  size_t index_ = 0;
};

/// Finds referrers by a pass over the heap, until a query has asked so often that a sorted list of
/// all references pays.
class ReferrerFinder {
 public:
  std::vector<ObjectId> find(const ObjectGraph& graph, ObjectId target, Work& work) {
    constexpr unsigned kFewPasses = 4;
    if (++asked_ <= kFewPasses) return referrersOf(graph, target, work);
    if (!edges_) edges_ = sortedEdges(graph, work);
    std::vector<ObjectId> sources;
    for (auto edge = std::ranges::lower_bound(*edges_, target, {}, &Edge::to);
         edge != edges_->end() && edge->to == target; ++edge)
      if (sources.empty() || sources.back() != edge->from) sources.push_back(edge->from);
    return sources;
  }

 private:
  static std::shared_ptr<LargeArray<Edge>> sortedEdges(const ObjectGraph& graph, Work& work) {
    struct Gatherer : EdgeSink {
      explicit Gatherer(LargeArray<Edge>& edges) : all(edges) {}
      void add(std::span<Edge> edges) override {
        own.insert(own.end(), edges.begin(), edges.end());
      }
      void commit() override {
        for (const Edge& each : own) all.append(each);
      }
      LargeArray<Edge>& all;
      std::vector<Edge> own;
    };
    auto edges = std::make_shared<LargeArray<Edge>>(MemoryBudget{work.memoryLimitBytes});
    scanEdges(graph, nullptr, SlotFilter::all, work, "Listing references",
              [&] { return std::make_unique<Gatherer>(*edges); });
    std::ranges::sort(*edges, {},
                      [](const Edge& each) { return uint64_t{each.to} << 32 | each.from; });
    return edges;
  }

  unsigned asked_ = 0;
  std::shared_ptr<LargeArray<Edge>> edges_;
};

Table referencesTable(Database& database) {
  const auto open = [&database, finder = ReferrerFinder(),
                     graph = static_cast<const ObjectGraph*>(nullptr)](
                        const Key* key, sqlite3_value* value) mutable {
    Work& work = database.inquiry().work;
    if (graph == nullptr) graph = &objectGraphOf(database.inquiry().session, work);
    if (key == nullptr) return std::make_unique<ReferenceCursor>(*graph, work, std::nullopt);
    const Address address = Database::addressIn(value);
    const ObjectId id = graph->find(address);
    std::vector<ObjectId> sources;
    if (id != kNoObject)
      sources = key->column == 0 ? std::vector{id} : finder.find(*graph, id, work);
    return std::make_unique<ReferenceCursor>(*graph, work, std::move(sources),
                                             key->column == 0 ? 0 : address);
  };
  return {"refs",
          {{"source", kAddress}, {"field", kText}, {"target", kAddress}, {"strong"}},
          {{0, kFewRows}, {2, 100 * kFewRows}},
          kFewRows * kAllObjects,
          open};
}

Table classesTable(Database& database) {
  struct Row {
    const Class* klass;
    Address loader;
  };
  const auto make = [&database] {
    const Classes& classes = database.reader().classes();
    std::unordered_map<Address, Address> objects;
    for (const Loader& loader : classes.loaders())
      objects[loader.address] = loader.isBoot ? 0 : loader.object;
    std::vector<Row> rows;
    for (const Class& klass : classes.all()) rows.push_back({&klass, objects[klass.loader]});
    return rows;
  };
  const auto read = [&database, census = static_cast<const HeapCensus*>(nullptr)](
                        const Row& row, size_t column, Result result) mutable {
    if (column == 0) return result.text(row.klass->name);
    if (column == 3) return result.address(row.loader);
    if (column == 4) return result.address(row.klass->mirror);
    if (column == 5)
      return row.klass->super != nullptr ? result.text(row.klass->super->name) : void();
    if (census == nullptr) census = &censusOf(database.inquiry());
    const Tally& tally = census->byClass[row.klass->index];
    result.integer(column == 1 ? tally.instances : tally.bytes);
  };
  return listedTable("classes",
                     {{"name", kText},
                      {"instances"},
                      {"bytes"},
                      {"loader", kAddress},
                      {"address", kAddress},
                      {"super", kText}},
                     make, read);
}

Table rootsTable(Database& database) {
  const auto make = [&database] {
    return objectGraphOf(database.inquiry().session, database.inquiry().work).roots();
  };
  const auto read = [](const GraphRoot& root, size_t column, Result result) {
    if (column == 0) result.text(nameOf(root.kind));
    if (column == 1) result.address(root.object);
    if (column == 2 && root.thread != nullptr) result.text(root.thread->name);
  };
  return listedTable("roots", {{"kind", kText}, {"address", kAddress}, {"thread", kText}}, make,
                     read);
}

const Threads& threadsOf(Database& database) {
  const Inquiry inquiry = database.inquiry().needing(Evidence::javaStacks);
  inquiry.session.source().require(std::array{Evidence::javaStacks});
  return inquiry.jvm().threads();
}

Table threadsTable(Database& database) {
  const auto read = [](const Thread& thread, size_t column, Result result) {
    if (column == 0) result.text(thread.name);
    if (column == 1 && thread.hasState) result.text(nameOf(thread.state));
    if (column == 2) result.address(thread.object);
  };
  return listedTable(
      "threads", {{"name", kText}, {"state", kText}, {"address", kAddress}},
      [&database] { return threadsOf(database).all(); }, read);
}

Table framesTable(Database& database) {
  struct Row : Frame {
    const Thread* thread;
    size_t depth;
  };
  const auto make = [&database] {
    std::vector<Row> rows;
    const Threads& threads = threadsOf(database);
    for (const Thread& thread : threads.all()) {
      size_t depth = 0;
      for (Frame& frame :
           visibleFrames(threads.frames(thread, database.inquiry().work.diagnostics)))
        rows.push_back({std::move(frame), &thread, depth++});
    }
    return rows;
  };
  const auto read = [](const Row& row, size_t column, Result result) {
    if (column == 0) result.text(row.thread->name);
    if (column == 1) result.integer(row.depth);
    if (column == 2) result.text(row.className);
    if (column == 3) result.text(row.method);
    if (column == 4 && !row.file.empty()) result.text(row.file);
    if (column == 5 && row.line) result.integer(static_cast<uint64_t>(*row.line));
  };
  return listedTable("frames",
                     {{"thread", kText},
                      {"depth"},
                      {"class", kText},
                      {"method", kText},
                      {"file", kText},
                      {"line"}},
                     make, read);
}

/// Called as entries(a), of a collection or an array.
Table entriesTable(Database& database) {
  struct Row {
    uint64_t position;
    Address key;
    JavaValue value;
  };
  const auto open = [&database](const Key* key, sqlite3_value* value) {
    if (key == nullptr)
      throw UsageError("entries needs a collection or an array: entries(ADDRESS)");
    database.summarizer();
    std::vector<Row> rows;
    const std::optional<Object> object = database.objectAt(Database::addressIn(value));
    database.inquiry().work.diagnostics.attempt("a collection", [&] {
      if (object && object->klass->isArray()) {
        const bool isHidden =
            database.redacts() && object->klass->kind == ClassKind::primitiveArray;
        for (const JavaValue& each : database.reader().elements(*object))
          rows.push_back({rows.size(), 0, isHidden ? JavaValue() : each});
      } else if (const auto collection =
                     object ? readCollection(database.reader(), *object) : std::nullopt) {
        for (const Collection::Entry& each : collection->entries)
          rows.push_back({rows.size(), each.key, {.bits = each.value}});
      }
    });
    return cursorOver(shared(std::move(rows)), [address = object ? object->address : 0](
                                                   const Row& row, size_t column, Result result) {
      if (column == 0) return result.integer(row.position);
      column == 2 ? result.java(row.value) : result.address(column == 1 ? row.key : address);
    });
  };
  return {"entries",
          {{"position"}, {"key", kAddress}, {"value", ""}, {"collection", "INTEGER HIDDEN"}},
          {{3, kFewRows}},
          kAllObjects * kAllObjects,
          open};
}

}  // namespace

void addFixedTables(Database& database) {
  for (Table (*make)(Database&) : {objectsTable, classesTable, referencesTable, rootsTable,
                                   threadsTable, framesTable, entriesTable})
    database.add(make(database));
}

std::optional<Table> tableOfClass(Database& database, const std::string& name) {
  const Classes& classes = database.reader().classes();
  const std::vector<const Class*> selected = selectClasses(classes, name);
  if (selected.empty()) return std::nullopt;

  // SQL's names have no letter case, and `address` is the object's own.
  Table table{name, {{"address", kAddress}}, {{0, 1}}, kObjectsOfClass};
  std::map<std::string, size_t> columnByName{{"address", 0}};
  auto fields = std::make_shared<std::vector<std::vector<const Field*>>>(classes.all().size());
  const auto columnOf = [&](std::string field, std::string_view type) {
    if (equalsIgnoringCase(field, "address")) field += '_';
    const auto [known, isNew] = columnByName.try_emplace(toLower(field), table.columns.size());
    if (isNew) table.columns.push_back({field, type});
    return known->second;
  };
  size_t lengthColumn = 0;
  for (const Class* klass : selected) {
    if (klass->isArray()) lengthColumn = columnOf("length", "INTEGER");
    std::vector<const Field*>& own = (*fields)[klass->index];
    for (const Field& field : classes.fields(*klass).instance) {
      const bool isFloating =
          field.type == JavaType::singleFloat || field.type == JavaType::doubleFloat;
      const size_t column = columnOf(field.name, field.type == JavaType::reference ? kAddress
                                                 : isFloating                      ? "REAL"
                                                                                   : "INTEGER");
      own.resize(table.columns.size());
      own[column] = classes.instanceField(*klass, field.name);
    }
  }
  const auto read = [&reader = database.reader(), fields, lengthColumn](
                        const HeapObject& object, size_t column, Result result) {
    const std::vector<const Field*>& own = (*fields)[object.classIndex];
    if (column == 0) return result.address(object.address);
    if (column < own.size() && own[column] != nullptr)
      return result.java(reader.read(object.address, *own[column]));
    if (column == lengthColumn && reader.classes().all()[object.classIndex].isArray())
      result.integer(object.length);
  };
  table.open = [&database, read, wanted = maskOf(classes, selected), all = Found()](
                   const Key* key, sqlite3_value* value) mutable {
    if (key != nullptr) return cursorOver(objectIn(database, value, &wanted), read);
    if (!all) all = instancesOf(database, wanted);
    return cursorOver(all, read);
  };
  return table;
}

}  // namespace jddr::sql
