#include "base/text.h"
#include "ddr/groups.h"
#include "jdk/object_reader.h"
#include "openj9/classes/ram_class.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/tables.h"

namespace jddr {
namespace {

using openj9::gc::TableEntry;

constexpr size_t kEntryTextRows = 40;
constexpr Parameter kOnlyObject{"ADDRESS", "", "Show only this object's entry"};

/// What `walk` visits, by object, and only for the object that was asked for.
template <class Entry, class Walk>
std::vector<Entry> collectEntries(Invocation& call, const std::string& table, Walk walk) {
  const Jvm& jvm = requireOpenJ9(call);
  const bool wantsAll = !call.has("ADDRESS");
  const Address wanted = wantsAll ? 0 : call.address("ADDRESS");
  std::vector<Entry> entries;
  call.work.diagnostics.attempt("the " + table + " ends early", [&] {
    walk(jvm, [&](const Entry& entry) {
      if (wantsAll || entry.object == wanted) entries.push_back(entry);
    });
  });
  std::ranges::stable_sort(entries, {}, &Entry::object);
  return entries;
}

void showEntries(Invocation& call, const std::string& key, Table table) {
  const size_t count = table.rowCount;
  call.report.table(key, call.limited(std::move(table), kEntryTextRows));
  call.report.facts("total", {{"entries", count}});
}

Table objectEntries(const Jvm& jvm, const std::string& entryColumn,
                    std::vector<TableEntry> entries) {
  return Table::of(
      {entryColumn, "address", "class"}, std::move(entries),
      [&jvm](const TableEntry& each) -> Table::Row {
        return {Value::Hex{each.entry}, Value::Hex{each.object}, classNameAt(jvm, each.object)};
      });
}

void runRemembered(Invocation& call) {
  const Jvm& jvm = requireOpenJ9(call);
  if (!openj9::gc::hasNursery(jvm))
    throw Unanswerable("only gencon keeps a remembered set of objects, and this VM ran " +
                       jvm.info().collector);
  auto entries = collectEntries<TableEntry>(call, "remembered set", openj9::gc::forEachRemembered);
  showEntries(call, "entries", objectEntries(jvm, "slot", std::move(entries)));
  const bool overflowed = openj9::gc::hasRememberedSetOverflowed(jvm);
  call.report.set("overflowed", overflowed);
  if (overflowed)
    call.report.line("The set had overflowed: more objects are remembered than it lists.",
                     Style::alert);
}

void runMonitorTable(Invocation& call) {
  auto entries = collectEntries<TableEntry>(call, "monitor table", openj9::gc::forEachMonitor);
  showEntries(call, "monitors", objectEntries(call.jvm(), "monitor", std::move(entries)));
}

void runStringTable(Invocation& call) {
  const auto entries =
      collectEntries<TableEntry>(call, "string table", openj9::gc::forEachInternedString);
  const ObjectReader reader(call.jvm());
  std::vector<Table::Row> rows;
  for (const TableEntry& entry : entries) {
    Value text;
    call.work.diagnostics.attempt("cannot read an interned string", [&] {
      text = call.canvas().value(reader.text(reader.at(entry.object)).orElse(""));
    });
    rows.push_back({Value::Hex{entry.object}, std::move(text)});
  }
  showEntries(call, "strings", Table::of({"address", "text"}, std::move(rows), std::identity()));
}

void runTags(Invocation& call) {
  using openj9::gc::ObjectTag;
  auto tags = collectEntries<ObjectTag>(call, "table of tags", openj9::gc::forEachTag);
  showEntries(call, "tags",
              Table::of({"environment", "tag", "address", "class"}, std::move(tags),
                        [&jvm = call.jvm()](const ObjectTag& each) -> Table::Row {
                          return {Value::Hex{each.environment}, each.tag, Value::Hex{each.object},
                                  classNameAt(jvm, each.object)};
                        }));
}

void runJavaModules(Invocation& call) {
  using openj9::JavaModule;
  std::vector<JavaModule> modules =
      openj9::readJavaModules(requireOpenJ9(call), call.work.diagnostics);
  const std::string pattern = toLower(call.text("NAME", "*"));
  std::erase_if(modules, [&](const JavaModule& each) {
    return !matchesWildcard(pattern, toLower(each.name));
  });
  call.canvas().table("modules", {"address", "object", "loader", "version", "name"},
                      std::move(modules), [](const JavaModule& each) -> Table::Row {
                        return {Value::Hex{each.address}, Value::address(each.object),
                                Value::Hex{each.loader}, Value::textOrNull(each.version),
                                each.name};
                      });
}

}  // namespace

Commands vmTableCommands() {
  return {
      newCommand("remembered",
                 "List the old objects that gencon remembers as referring to young ones",
                 {kOnlyObject, kLimitOption}, "remembered --limit 0", runRemembered),
      newCommand("stringtable", "List the interned strings", {kOnlyObject, kLimitOption},
                 "stringtable --limit 100", runStringTable, {},
                 {"!dumpstringtable", "!searchstringtable"}),
      newCommand("monitortable", "List the objects that have a monitor",
                 {kOnlyObject, kLimitOption}, "monitortable", runMonitorTable),
      newCommand("tags", "List the objects that JVMTI agents have tagged",
                 {kOnlyObject, kLimitOption}, "tags", runTags),
      newCommand(
          "javamodules", "List Java's named modules",
          {{"NAME", "", "Show only the modules of this name; * matches anything"}, kLimitOption},
          "javamodules java.*", runJavaModules, {}, {"!findallmodules", "!findmodulebyname"}),
  };
}

}  // namespace jddr
