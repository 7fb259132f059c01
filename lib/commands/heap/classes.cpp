#include <fmt/format.h>

#include "base/text.h"
#include "commands/heap/census.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"

namespace jddr {
namespace {

constexpr size_t kClassesTextRows = 100;

std::string_view nameOfState(ClassState state) {
  switch (state) {
    case ClassState::loaded: return "loaded";
    case ClassState::unloading: return "unloading";
    case ClassState::replaced: return "replaced";
    default: return "archived";
  }
}

void runClasses(Invocation& invocation) {
  std::vector<const Class*> selected = filterClasses(invocation, "CLASS");
  std::erase_if(selected, [](const Class* klass) { return klass->state == ClassState::archived; });
  std::ranges::stable_sort(selected, {}, &Class::name);
  invocation.report.table(
      "classes", invocation.limited(
                     Table::of({"address", "loader", "state", "name"}, std::move(selected),
                               [](const Class* klass) -> Table::Row {
                                 return {Value::Hex{klass->address}, Value::address(klass->loader),
                                         nameOfState(klass->state), klass->name};
                               }),
                     kClassesTextRows));
}

Value::List printInstanceFields(Report& report, const std::vector<Field>& fields) {
  if (!fields.empty()) report.line("Fields", Style::heading);
  Value::List records;
  for (const Field& field : fields) {
    report.line(fmt::format("  +{:<4}{} {}", field.offset, typeNameOf(field), field.name));
    records.emplace_back(Value::Record{{"name", field.name},
                                       {"type", typeNameOf(field)},
                                       {"offset", field.offset},
                                       {"declared_by", field.declarer->name}});
  }
  return records;
}

Value::List printStatics(const Invocation& invocation, const std::vector<Field>& fields) {
  const ObjectReader reader(invocation.jvm());
  const Summarizer summarize(invocation.jvm(), invocation.redact);
  if (!fields.empty()) invocation.report.line("Static fields", Style::heading);
  Value::List records;
  for (const Field& field : fields) {
    invocation.work.diagnostics.attempt("the static field " + field.name, [&] {
      const JavaValue value = reader.read(0, field);
      const std::string summary = summarize(value);
      const bool isObject = value.type == JavaType::reference && value.address() != 0;
      invocation.report.line(fmt::format("  {} {} = {}{}", typeNameOf(field), field.name,
                                         isObject ? hex(value.address()) + " " : "", summary));
      records.emplace_back(Value::Record{{"name", field.name},
                                         {"type", typeNameOf(field)},
                                         {"value", valueOf(value)},
                                         {"summary", Value::textOrNull(summary)}});
    });
  }
  return records;
}

Value printClass(const Invocation& invocation, const Class& klass) {
  const Jvm& jvm = invocation.jvm();
  const Classes& classes = jvm.classes();
  const ClassDetails details = classes.details(klass);
  const auto loader = std::ranges::find(classes.loaders(), klass.loader, &Loader::address);
  const Tally tally = censusOf(invocation).byClass[klass.index];
  Value::Record record{
      {"address", Value::Hex{klass.address}},
      {"state", nameOfState(klass.state)},
      {"superclass", klass.super != nullptr ? Value(klass.super->name) : Value()},
      {"interfaces", Value::listOf(details.interfaces, std::identity())},
      {"modifiers", Value::Hex{details.modifiers}},
      {"module", Value::textOrNull(details.module)},
      {"source_file", Value::textOrNull(details.sourceFile)},
      {"loader", Value::address(klass.loader)},
      {"loader_name", loader == classes.loaders().end()
                          ? Value()
                          : describeLoader(jvm, *loader, invocation.work.diagnostics)},
      {"class_object", Value::address(klass.mirror)},
      {"instance_bytes", klass.isArray() ? Value() : Value(klass.instanceBytes)},
      {"instances", tally.instances},
      {"bytes", tally.bytes}};
  Report& report = invocation.report;
  report.line(klass.name, Style::heading);
  for (const auto& [key, value] : record)
    if (!value.isNull() && !value.toText().empty()) report.fact("  " + labelOfKey(key), value);

  record.insert(record.begin(), {"name", klass.name});
  record.emplace_back("fields", printInstanceFields(report, classes.fields(klass).instance));
  record.emplace_back("statics", printStatics(invocation, classes.fields(klass).statics));
  if (!details.methods.empty()) report.line("Methods", Style::heading);
  for (const std::string& method : details.methods) report.line("  " + method);
  record.emplace_back("methods", Value::listOf(details.methods, std::identity()));
  return record;
}

void runClass(Invocation& invocation) {
  Value::List records;
  for (const Class* klass : requireClasses(invocation, "CLASS")) {
    if (!records.empty()) invocation.report.line();
    invocation.work.diagnostics.attempt(klass->name,
                                        [&] { records.push_back(printClass(invocation, *klass)); });
  }
  invocation.report.set("classes", std::move(records));
}

}  // namespace

Command classesCommand() {
  return {"classes",
          "List the loaded classes, and those being unloaded or replaced",
          {{"CLASS", "", "Only these classes; * is a wildcard"}, kLimitOption},
          "classes java.util.concurrent.*",
          runClasses};
}

Command classCommand() {
  return {"class",
          "Show a class: its loader, fields, static values and methods",
          {{"CLASS", "", "Each class of this name is shown", Parameter::Count::required}},
          "class java.lang.Thread",
          runClass};
}

}  // namespace jddr
