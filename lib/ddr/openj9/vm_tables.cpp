#include "base/text.h"
#include "ddr/groups.h"
#include "jdk/object_reader.h"
#include "openj9/classes/modules.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/tables.h"

namespace jddr {
namespace {

using openj9::gc::TableEntry;

constexpr size_t kEntryTextRows = 40;
constexpr Parameter kOnlyObject{"ADDRESS", "", "Show only this object's entry"};

/// What `walk` visits, by object, and only for the object that was asked for.
template <class Entry, class Walk>
std::vector<Entry> collectEntries(Invocation& invocation, const std::string& table, Walk walk) {
  const Jvm& jvm = requireOpenJ9(invocation);
  const bool wantsAll = !invocation.arguments.has("ADDRESS");
  const Address wanted = wantsAll ? 0 : invocation.address("ADDRESS");
  std::vector<Entry> entries;
  invocation.work.diagnostics.attempt("the " + table + " ends early", [&] {
    walk(jvm, [&](const Entry& entry) {
      if (wantsAll || entry.object == wanted) entries.push_back(entry);
    });
  });
  std::ranges::stable_sort(entries, {}, &Entry::object);
  return entries;
}

void showEntries(Invocation& invocation, const std::string& key, Table table) {
  const size_t count = table.rowCount;
  invocation.report.table(key, invocation.limited(std::move(table), kEntryTextRows));
  invocation.report.facts("total", {{"entries", count}});
}

Table objectEntries(const Jvm& jvm, const std::string& entryColumn,
                    std::vector<TableEntry> entries) {
  return Table::of(
      {entryColumn, "address", "class"}, std::move(entries),
      [&jvm](const TableEntry& each) -> Table::Row {
        return {Value::Hex{each.entry}, Value::Hex{each.object}, classNameAt(jvm, each.object)};
      });
}

void runRemembered(Invocation& invocation) {
  const Jvm& jvm = requireOpenJ9(invocation);
  if (!openj9::gc::hasNursery(jvm))
    throw Unanswerable("only gencon keeps a remembered set of objects, and this VM ran " +
                       jvm.info().collector);
  auto entries =
      collectEntries<TableEntry>(invocation, "remembered set", openj9::gc::forEachRemembered);
  showEntries(invocation, "entries", objectEntries(jvm, "slot", std::move(entries)));
  const bool overflowed = openj9::gc::hasRememberedSetOverflowed(jvm);
  invocation.report.set("overflowed", overflowed);
  if (overflowed)
    invocation.report.line("The set had overflowed: more objects are remembered than it lists.",
                           Style::alert);
}

void runMonitorTable(Invocation& invocation) {
  auto entries =
      collectEntries<TableEntry>(invocation, "monitor table", openj9::gc::forEachMonitor);
  showEntries(invocation, "monitors",
              objectEntries(invocation.jvm(), "monitor", std::move(entries)));
}

void runStringTable(Invocation& invocation) {
  const auto entries =
      collectEntries<TableEntry>(invocation, "string table", openj9::gc::forEachInternedString);
  const ObjectReader reader(invocation.jvm());
  std::vector<Table::Row> rows;
  for (const TableEntry& entry : entries) {
    Value text;
    invocation.work.diagnostics.attempt("cannot read an interned string", [&] {
      text = invocation.canvas().value(reader.text(reader.at(entry.object)).orElse(""));
    });
    rows.push_back({Value::Hex{entry.object}, std::move(text)});
  }
  showEntries(invocation, "strings",
              Table::of({"address", "text"}, std::move(rows), std::identity()));
}

void runTags(Invocation& invocation) {
  using openj9::gc::ObjectTag;
  auto tags = collectEntries<ObjectTag>(invocation, "table of tags", openj9::gc::forEachTag);
  showEntries(invocation, "tags",
              Table::of({"environment", "tag", "address", "class"}, std::move(tags),
                        [&jvm = invocation.jvm()](const ObjectTag& each) -> Table::Row {
                          return {Value::Hex{each.environment}, each.tag, Value::Hex{each.object},
                                  classNameAt(jvm, each.object)};
                        }));
}

void runJavaModules(Invocation& invocation) {
  using openj9::JavaModule;
  std::vector<JavaModule> modules =
      openj9::readJavaModules(requireOpenJ9(invocation), invocation.work.diagnostics);
  const std::string pattern = toLower(invocation.arguments.text("NAME").value_or("*"));
  std::erase_if(modules, [&](const JavaModule& each) {
    return !matchesWildcard(pattern, toLower(each.name));
  });
  invocation.report.table(
      "modules", invocation.limited(Table::of(
                     {"address", "object", "loader", "version", "name"}, std::move(modules),
                     [](const JavaModule& each) -> Table::Row {
                       return {Value::Hex{each.address}, Value::address(each.object),
                               Value::Hex{each.loader}, Value::textOrNull(each.version), each.name};
                     })));
}

}  // namespace

Commands vmTableCommands() {
  return {
      {"remembered",
       "List the old objects that gencon remembers as referring to young ones",
       {kOnlyObject, kLimitOption},
       "remembered --limit 0",
       runRemembered},
      {"stringtable",
       "List the interned strings",
       {kOnlyObject, kLimitOption},
       "stringtable --limit 100",
       runStringTable,
       {"!dumpstringtable", "!searchstringtable"}},
      {"monitortable",
       "List the objects that have a monitor",
       {kOnlyObject, kLimitOption},
       "monitortable",
       runMonitorTable},
      {"tags",
       "List the objects that JVMTI agents have tagged",
       {kOnlyObject, kLimitOption},
       "tags",
       runTags},
      {"javamodules",
       "List Java's named modules",
       {{"NAME", "", "Show only the modules of this name; * matches anything"}, kLimitOption},
       "javamodules java.*",
       runJavaModules,
       {"!findallmodules", "!findmodulebyname"}},
  };
}

}  // namespace jddr
