#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "analysis/class_selection.h"
#include "analysis/field_query.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"
#include "jvm/heap_walk.h"

namespace jddr {
namespace {

constexpr size_t kObjectsTextRows = 50;

struct FoundObject {
  HeapObject object;
  Value::List values;  ///< One for each of --fields.
};

// A misspelt field must not look like a search that found nothing.
void requireField(const Classes& classes, const std::vector<const Class*>& selected,
                  const FieldPath& path) {
  const auto hasIt = [&](const Class* klass) { return path.startsIn(classes, *klass); };
  if (selected.empty() || std::ranges::any_of(selected, hasIt)) return;
  throw UsageError(fmt::format("{0} has no field '{1}'; 'layout {0}' lists its fields",
                               selected.front()->name, path.text()));
}

std::vector<FieldPath> shownFields(const Arguments& arguments) {
  std::vector<FieldPath> paths;
  for (const std::string& list : arguments.all("--fields")) {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::StringRef(list).split(names, ',', -1, false);
    for (const llvm::StringRef name : names) paths.emplace_back(name);
  }
  return paths;
}

/// A string or a boxed value by its contents, and any other object by its address.
Value shownValue(const Invocation& invocation, const ObjectReader& reader,
                 const Summarizer& contents, const std::optional<JavaValue>& value) {
  if (!value) return {};
  if (value->type != JavaType::reference || value->address() == 0) return valueOf(*value);
  const Object object = reader.at(value->address());
  if (const auto primitive = contents.unboxed(object)) return valueOf(*primitive);
  const auto text = invocation.redact ? std::nullopt : contents.textOf(object);
  return text ? Value(*text) : valueOf(*value);
}

std::vector<FoundObject> findObjects(const Invocation& invocation,
                                     const std::vector<FieldPath>& fields) {
  const Jvm& jvm = invocation.jvm();
  const Classes& classes = jvm.classes();
  std::vector<const Class*> selected = filterClasses(invocation, "--class");
  if (invocation.arguments.has("--subclasses")) selected = withSubclasses(classes, selected);
  std::vector<FieldCondition> conditions;
  for (const std::string& text : invocation.arguments.all("--where"))
    requireField(classes, selected, conditions.emplace_back(text).path());
  for (const FieldPath& path : fields) requireField(classes, selected, path);

  const ObjectReader reader(jvm);
  const Summarizer contents(jvm, invocation.redact);
  const uint64_t limit = invocation.arguments.count(kLimitOption.name).value_or(0);
  std::vector<FoundObject> found;
  forEachObject(jvm, invocation.work, maskOf(classes, selected), [&](const HeapObject& each) {
    const Object object{each.address, &classes.all()[each.classIndex], each.bytes, each.length};
    invocation.work.diagnostics.attempt("an object is left out", [&] {
      for (const FieldCondition& condition : conditions)
        if (!condition.holds(reader, contents, object)) return;
      Value::List values;
      for (const FieldPath& path : fields)
        values.push_back(shownValue(invocation, reader, contents, path.read(reader, object)));
      found.push_back({each, std::move(values)});
    });
    return limit == 0 || found.size() < limit;
  });
  return found;
}

void runObjects(Invocation& invocation) {
  const std::vector<FieldPath> fields = shownFields(invocation.arguments);
  const auto found =
      std::make_shared<const std::vector<FoundObject>>(findObjects(invocation, fields));
  const auto cellsOf = [found, &classes = invocation.jvm().classes()](size_t index) -> Table::Row {
    const HeapObject& object = (*found)[index].object;
    return {Value::Hex{object.address}, object.bytes, classes.all()[object.classIndex].name};
  };
  Table data{{"address", "bytes", "class"}, found->size(), cellsOf};
  Table shown = data;
  if (!fields.empty()) {
    // In JSON the fields have a record of their own, as one may be called "address" or "bytes".
    data.columns.emplace_back("fields");
    data.row = [found, cellsOf, fields](size_t index) {
      Value::Record record;
      for (size_t i = 0; i < fields.size(); ++i)
        record.emplace_back(fields[i].text(), (*found)[index].values[i]);
      Table::Row row = cellsOf(index);
      row.emplace_back(std::move(record));
      return row;
    };
    for (const FieldPath& path : fields) shown.columns.push_back(path.text());
    shown.row = [found, cellsOf](size_t index) {
      Table::Row row = cellsOf(index);
      row.insert(row.end(), (*found)[index].values.begin(), (*found)[index].values.end());
      return row;
    };
  }
  invocation.report.set("objects", data.toValue());
  invocation.report.show(invocation.limited(std::move(shown), kObjectsTextRows));
}

}  // namespace

Command objectsCommand() {
  return {"objects",
          "List the objects of a class, or those whose fields meet conditions",
          {{"--class", "CLASS", "The class; * is a wildcard", Parameter::Count::required},
           {"--subclasses", "", "Also the classes that extend or implement it"},
           {"--where", "FIELD=VALUE",
            "A condition, with = != < <= > or >=; FIELD may be a path, a.b", Parameter::Count::any},
           {"--fields", "FIELD,...", "Show these fields", Parameter::Count::any},
           kLimitOption},
          "objects --class java.util.HashMap --where size>100 --fields size,table.length",
          runObjects};
}

}  // namespace jddr
