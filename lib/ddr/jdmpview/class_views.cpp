#include "analysis/answers/inquiry.h"
#include "analysis/class_selection.h"
#include "base/text.h"
#include "commands/inspect/expression.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "openj9/vm.h"
#include "report/views/views.h"

namespace jddr {
namespace {

const Class& oneClassOfArgument(const Invocation& call) {
  const std::vector<const Class*> classes = classesOfArgument(call, "CLASS");
  if (classes.size() > 1)
    throw UsageError("{} classes match; '!classforname {}' gives their addresses", classes.size(),
                     call.text("CLASS"));
  return *classes.front();
}

void listInstanceCounts(const Invocation& call) {
  struct Row {
    std::string name;
    Tally tally;
  };
  const std::string order = call.text("--sort", "name");
  if (order != "name" && order != "count" && order != "size")
    throw UsageError("the order must be name, count or size");
  const std::vector<Tally>& byClass = censusOf(call).byClass;
  std::vector<Row> rows;
  Tally total;
  for (const Class& klass : call.jvm().classes().all()) {
    rows.push_back({internalNameOf(klass), byClass[klass.index]});
    total += byClass[klass.index];
  }
  std::ranges::sort(rows, {}, [&](const Row& row) {
    const uint64_t amount = order == "count" ? row.tally.instances : row.tally.bytes;
    return std::pair<uint64_t, const std::string&>(order == "name" ? 0 : amount, row.name);
  });
  Report& report = call.report;
  report.print<Style::heading>("{:>16}{:>20}  class name", "instances", "total size on heap");
  report.list("classes", rows, [&](const Row& row) {
    report.print("{:16}{:20}  {}", row.tally.instances, row.tally.bytes, row.name);
    return Value::Record{{"name", sourceNameOfClass(row.name)},
                         {"instances", row.tally.instances},
                         {"bytes", row.tally.bytes}};
  });
  report.line();
  report.print("\t Total number of objects: {}", total.instances);
  report.print("\t Total size of objects: {}", total.bytes);
  report.set("total", Value::Record{{"instances", total.instances}, {"bytes", total.bytes}});
}

void runInfoClass(Invocation& call) {
  const std::optional<std::string> given = call.arguments.text("CLASS");
  if (!given) return listInstanceCounts(call);
  const bool byAddress = toLower(*given).starts_with("0x");
  call.show(answers::classDetails(call, byAddress ? oneClassOfArgument(call).name : *given));
}

void runClassForName(Invocation& call) {
  const std::string pattern = call.text("CLASS");
  Value::List found;
  for (const Class* klass : selectClasses(call.jvm().classes(), pattern)) {
    std::string name = klass->name;
    std::ranges::replace(name, '.', '/');
    call.report.line(commandShowingClass(call.jvm(), *klass) + " named " + name);
    found.emplace_back(
        Value::Record{{"address", Value::Hex{klass->address}}, {"name", klass->name}});
  }
  call.report.set("classes", found);
  call.report.print("Found {} class(es) named {}", found.size(), pattern);
}

void runAllClasses(Invocation& call) {
  const Jvm& jvm = call.jvm();
  AddressRange wanted{0, UINT64_MAX};
  bool byRom = false;
  for (const std::string& word : call.arguments.all("WHICH")) {
    const size_t dots = word.find("..");
    if (dots != std::string::npos && parseHex(word.substr(0, dots)) &&
        parseHex(word.substr(dots + 2))) {
      wanted = {*parseHex(word.substr(0, dots)), *parseHex(word.substr(dots + 2))};
    } else if (toLower(word) == "rom" || toLower(word) == "ram") {
      byRom = toLower(word) == "rom";
    } else {
      throw UsageError("usage: !allclasses [rom|ram] [START..END]");
    }
  }
  std::vector<Table::Row> rows;
  for (const Class& klass : jvm.classes().all()) {
    const Address rom =
        isOpenJ9(jvm) ? openj9::J9ClassPointer(jvm.context(), klass.address).romClass().address()
                      : 0;
    if (wanted.contains(byRom ? rom : klass.address))
      rows.push_back({Value::Hex{klass.address}, Value::address(klass.loader), Value::address(rom),
                      internalNameOf(klass)});
  }
  call.report.table("classes", Table::of({"address", "loader", "rom_class", "internal_name"},
                                         std::move(rows), std::identity()));
}

void runClassShape(Invocation& call) {
  const Class& klass = oneClassOfArgument(call);
  const unsigned headerBytes = call.jvm().objects().layout().objectHeaderBytes;
  Report& report = call.report;
  report.print<Style::heading>("Instance fields in {}:", internalNameOf(klass));
  report.line();
  report.line("offset  name  signature  (declaring class)");
  report.list("fields", call.jvm().classes().fields(klass).instance, [&](const Field& field) {
    report.print("{:<7} {}  {}  ({}){}", field.offset - headerBytes, field.name, field.descriptor,
                 internalNameOf(*field.declarer), field.hidden ? " <hidden>" : "");
    return Value::Record{
        {"name", field.name}, {"type", typeNameOf(field)}, {"offset", field.offset}};
  });
  report.line();
  report.print("Offsets leave out the header of {} bytes. With it, an instance has {}.",
               headerBytes, klass.instanceBytes);
  report.set("instance_bytes", klass.instanceBytes);
}

}  // namespace

void showStatics(const Invocation& call, const Class& klass) {
  const Jvm& jvm = call.jvm();
  const ObjectReader reader(jvm);
  call.report.print<Style::heading>("Static fields in {}:", internalNameOf(klass));
  call.report.list("statics", jvm.classes().fields(klass).statics, [&](const Field& field) {
    const JavaValue value = reader.read(0, field);
    const FieldText shown = describeCValue(call, fromJavaValue(jvm, value, field.staticAddress));
    call.report.print("\t{} {} {} = {}", paddedAddress(jvm.context(), field.staticAddress),
                      field.name, field.descriptor, shown.withNote());
    return Value::Record{{"name", field.name},
                         {"type", typeNameOf(field)},
                         {"address", Value::Hex{field.staticAddress}},
                         {"value", valueOf(value)}};
  });
}

std::vector<const Class*> classesOfArgument(const Invocation& call, std::string_view name) {
  const Classes& classes = call.jvm().classes();
  const std::string text = call.arguments.text(name).value_or("");
  const bool isPath = text.find("->") != std::string::npos;
  if (!isPath && !(parseHex(text) && selectClasses(classes, text).empty()))
    return classesMatching(call, text);
  const Address address = call.address(name);
  if (const Class* klass = classes.byAddress(address)) return {klass};
  throw Unanswerable("no class is at {0:#x}; 'whatis {0:#x}' says what is", address);
}

Commands classViewCommands() {
  using enum Parameter::Count;
  constexpr Parameter kClass{"CLASS", "", "Its name or its address", required};
  return {
      newCommand("info class", "Count the instances of every class, or show one as 'class' does",
                 {{"CLASS", "", "Its name or its address"},
                  {"--sort", "name|count|size", "The order; -sort:size says the same"}},
                 "info class -sort:size", runInfoClass),
      newCommand("!classforname", "Find classes by name",
                 {{"CLASS", "", "A name; * is a wildcard", required}},
                 "!classforname java/util/HashMap*", runClassForName),
      newCommand(
          "!allclasses", "List every class, with its loader and ROM class",
          {{"WHICH", "", "START..END keeps those in a range: of ROM classes, after 'rom'", any}},
          "!allclasses ram", runAllClasses),
      newCommand("!j9classshape", "List a class's instance fields", {kClass},
                 "!j9classshape java/lang/Thread", runClassShape),
      newCommand("!j9statics", "Show a class's static fields", {kClass},
                 "!j9statics java/lang/System",
                 [](Invocation& call) { showStatics(call, oneClassOfArgument(call)); }),
  };
}

}  // namespace jddr
