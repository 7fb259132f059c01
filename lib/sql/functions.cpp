#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <map>

#include "analysis/class_selection.h"
#include "analysis/field_query.h"
#include "analysis/graph/owners.h"
#include "base/text.h"
#include "jdk/collections.h"
#include "sql/database.h"

namespace jddr::sql {
namespace {

using Values = std::span<sqlite3_value*>;

/// Its first argument is an object, and it is null for anything else.
template <class Use>
void addOfObject(Database& database, const char* name, int arguments, Use use) {
  database.add(name, arguments, [&database, use](Values values, Result result) mutable {
    if (const std::optional<Object> object = database.objectAt(Database::addressIn(values[0])))
      use(*object, values, result);
  });
}

/// Whether a map's key is that text, number or very object.
bool isKey(Database& database, Address key, sqlite3_value* wanted) {
  if (key == 0) return sqlite3_value_type(wanted) == SQLITE_NULL;
  const Object object = database.reader().at(key);
  if (sqlite3_value_type(wanted) == SQLITE_TEXT) {
    const std::optional<DumpText> text = database.summarizer().textOf(object);
    return text && !database.redacts() && text->unredacted() == textIn(wanted);
  }
  const int64_t number = sqlite3_value_int64(wanted);
  const std::optional<JavaValue> boxed = database.summarizer().unboxed(object);
  return sqlite3_value_type(wanted) == SQLITE_INTEGER &&
         (key == static_cast<Address>(number) || (boxed && boxed->integer() == number));
}

void addContentFunctions(Database& database) {
  addOfObject(database, "text", 1, [&database](const Object& object, Values, Result result) {
    const Summarizer& contents = database.summarizer();
    if (const auto text = object.klass->isArray() ? database.reader().textOfArray(object)
                                                  : contents.textOf(object))
      database.giveText(*text, result);
  });
  addOfObject(database, "unbox", 1, [&database](const Object& object, Values, Result result) {
    if (const auto value = database.summarizer().unboxed(object)) result.java(*value);
  });
  addOfObject(database, "size", 1, [&database](const Object& object, Values, Result result) {
    if (object.klass->isArray()) return result.integer(object.length);
    database.summarizer();
    if (const auto collection = readCollection(database.reader(), object, 0))
      result.integer(collection->size);
  });
  addOfObject(database, "get", 2, [&database](const Object& object, Values values, Result result) {
    database.summarizer();
    const std::optional<Collection> map = readCollection(database.reader(), object);
    if (!map || !map->isMap) return;
    const auto found = std::ranges::find_if(map->entries, [&](const Collection::Entry& each) {
      return isKey(database, each.key, values[1]);
    });
    if (found != map->entries.end()) result.address(found->value);
  });
  database.add("static", 2, [&database](Values values, Result result) {
    database.summarizer();
    const Classes& classes = database.reader().classes();
    const std::vector<const Class*> owners = classesMatching(database.inquiry(), textIn(values[0]));
    if (owners.size() > 1)
      throw UsageError("'{}' names {} classes; the table refs has each one's statics",
                       textIn(values[0]), owners.size());
    if (const Field* field = classes.staticField(*owners[0], textIn(values[1])))
      return result.java(database.reader().read(0, *field));
    std::vector<std::string> names;
    for (const Field& each : classes.fields(*owners[0]).statics) names.push_back(each.name);
    throw UsageError("{} has no static field '{}'{}", owners[0]->name, textIn(values[1]),
                     didYouMean(textIn(values[1]), names));
  });
}

void addGraphFunctions(Database& database) {
  addOfObject(database, "live", 1, [&database](const Object& object, Values, Result result) {
    const ObjectId id = database.marking().graph().find(object.address);
    if (id != kNoObject) result.integer(database.marking().isLive(id) ? 1 : 0);
  });
  addOfObject(database, "retained", 1, [&database](const Object& object, Values, Result result) {
    const DominatorTree& tree = database.tree();
    const Node node = database.nodeOf(object.address);
    result.integer(node == kRootNode ? 0 : tree.retainedBytes(node));
  });
  addOfObject(database, "dominator", 1, [&database](const Object& object, Values, Result result) {
    const DominatorTree& tree = database.tree();
    const Node node = database.nodeOf(object.address);
    if (node != kRootNode && tree.dominatorOf(node) != kRootNode)
      result.address(tree.object(tree.dominatorOf(node)).address);
  });
  addOfObject(database, "holder", 1, [&database](const Object& object, Values, Result result) {
    if (const Node node = database.nodeOf(object.address); node != kRootNode)
      result.text(describeHolder(database.marking(), node));
  });
}

}  // namespace

void addFunctions(Database& database) {
  database.add("address", 1, [](Values values, Result result) {
    if (sqlite3_value_type(values[0]) != SQLITE_NULL)
      result.text(hex(Database::addressIn(values[0])));
  });
  addOfObject(database, "class_of", 1,
              [](const Object& object, Values, Result result) { result.text(object.klass->name); });
  addOfObject(database, "bytes_of", 1,
              [](const Object& object, Values, Result result) { result.integer(object.bytes); });
  addOfObject(database, "instance_of", 2,
              [&database, known = std::map<std::string, std::vector<bool>, std::less<>>()](
                  const Object& object, Values values, Result result) mutable {
                auto mask = known.find(textIn(values[1]));
                if (mask == known.end()) {
                  const Classes& classes = database.reader().classes();
                  const auto selected = withSubclasses(
                      classes, classesMatching(database.inquiry(), textIn(values[1])));
                  mask = known.emplace(textIn(values[1]), maskOf(classes, selected)).first;
                }
                result.integer(mask->second[object.klass->index] ? 1 : 0);
              });
  addOfObject(
      database, "field", 2, [&database](const Object& object, Values values, Result result) {
        database.summarizer();
        if (const auto value = database.pathOf(textIn(values[1])).read(database.reader(), object))
          result.java(*value);
      });
  // SQLite makes `TEXT REGEXP PATTERN` a call of this.
  database.add("regexp", 2,
               [pattern = std::string(), compiled = std::shared_ptr<llvm::Regex>()](
                   Values values, Result result) mutable {
                 if (sqlite3_value_type(values[0]) == SQLITE_NULL ||
                     sqlite3_value_type(values[1]) == SQLITE_NULL)
                   return;
                 if (!compiled || pattern != textIn(values[0])) {
                   compiled = std::make_shared<llvm::Regex>(pattern = textIn(values[0]));
                   if (std::string cause; !compiled->isValid(cause))
                     throw UsageError("the regular expression is wrong: {}", cause);
                 }
                 result.integer(compiled->match(textIn(values[1])) ? 1 : 0);
               });
  addContentFunctions(database);
  addGraphFunctions(database);
}

}  // namespace jddr::sql
