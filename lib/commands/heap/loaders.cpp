#include <map>
#include <set>

#include "commands/heap/census.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"

namespace jddr {
namespace {

constexpr size_t kLoadersTextRows = 30;

struct LoaderRow {
  Loader loader;
  std::string name;
  uint64_t classes = 0;
  Tally instances;
};

struct LoaderRows {
  std::vector<LoaderRow> rows;
  std::unordered_map<Address, size_t> rowOfLoader;
};

// HotSpot gives each hidden class a loader structure of its own; users know only the object.
LoaderRows rowsByLoaderObject(const Invocation& invocation) {
  const Jvm& jvm = invocation.jvm();
  LoaderRows loaders;
  std::map<std::pair<Address, bool>, size_t> rowOfObject;
  for (const Loader& loader : jvm.classes().loaders()) {
    const auto [found, isNew] =
        rowOfObject.try_emplace({loader.object, loader.unloading}, loaders.rows.size());
    if (isNew) loaders.rows.push_back({loader});
    if (loader.isBoot) loaders.rows[found->second].loader = loader;
    loaders.rowOfLoader[loader.address] = found->second;
  }
  for (LoaderRow& row : loaders.rows)
    row.name = describeLoader(jvm, row.loader, invocation.work.diagnostics);
  return loaders;
}

Table duplicateClasses(const Classes& classes) {
  std::map<std::string_view, std::set<Address>> loadersByName;
  for (const Class& klass : classes.all())
    if (klass.state == ClassState::loaded && !klass.isArray())
      loadersByName[klass.name].insert(klass.loader);
  std::vector<std::pair<std::string_view, size_t>> repeated;
  for (const auto& [name, loaders] : loadersByName)
    if (loaders.size() > 1) repeated.emplace_back(name, loaders.size());
  std::ranges::stable_sort(repeated, std::greater(), [](const auto& each) { return each.second; });
  return Table::of({"loaders", "name"}, std::move(repeated), [](const auto& each) -> Table::Row {
    return {each.second, each.first};
  });
}

void runLoaders(Invocation& invocation) {
  const Classes& classes = invocation.jvm().classes();
  const std::vector<Tally>& byClass = censusOf(invocation).byClass;
  auto [rows, rowOfLoader] = rowsByLoaderObject(invocation);
  for (const Class& klass : classes.all()) {
    const auto found = rowOfLoader.find(klass.loader);
    if (found == rowOfLoader.end()) continue;
    if (klass.state != ClassState::replaced) ++rows[found->second].classes;
    rows[found->second].instances += byClass[klass.index];
  }
  std::ranges::stable_sort(rows, std::greater(), [](const LoaderRow& row) {
    return std::pair(row.instances.bytes, row.classes);
  });
  const auto cellsOf = [](const LoaderRow& row) -> Table::Row {
    return {Value::Hex{row.loader.address},
            Value::address(row.loader.object),
            row.classes,
            row.instances.instances,
            row.instances.bytes,
            row.loader.unloading,
            row.name};
  };
  Report& report = invocation.report;
  report.table("loaders", invocation.limited(Table::of({"address", "object", "classes", "instances",
                                                        "bytes", "unloading", "name"},
                                                       std::move(rows), cellsOf),
                                             kLoadersTextRows));
  report.line();
  report.line("Classes loaded more than once", Style::heading);
  report.table("duplicates", invocation.limited(duplicateClasses(classes), kLoadersTextRows));
}

}  // namespace

Command loadersCommand() {
  return {"loaders",
          "List the class loaders, their classes and instances, and classes loaded twice",
          {kLimitOption},
          "loaders",
          runLoaders};
}

}  // namespace jddr
