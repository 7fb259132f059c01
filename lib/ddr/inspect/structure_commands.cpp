#include <fmt/format.h>

#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/parsing.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"

namespace jddr {
namespace {

FieldText describeField(const Invocation& call, const Structure& owner, const StructureField& field,
                        Address base) {
  const Context& context = call.jvm().context();
  FieldText shown{"<FAULT>"};
  call.work.diagnostics.attempt(fmt::format("{}::{}", owner.name, field.name), [&] {
    const CValue read = readCValue(context, base, field);
    shown = describeCValue(call, read);
    if (!read.isAddress()) shown.note = constantNames(context, owner, field, read);
    if (read.type.kind == FieldType::Kind::pointer && read.stored != read.value)
      shown.note = "flags " + hex(read.stored ^ read.value);
  });
  return shown;
}

/// With no `base`, only static fields have values.
Value showField(const Invocation& call, const Structure& owner, const StructureField& field,
                std::optional<Address> base) {
  std::string line = fmt::format("\t{}: {} {}", field.staticAddress ? "static" : hex(field.offset),
                                 field.type, field.name);
  Value::Record record{{"name", field.name},
                       {"type", field.type},
                       {"structure", owner.name},
                       {"offset", field.staticAddress ? Value() : Value(field.offset)}};
  if (field.staticAddress) record.emplace_back("address", Value::Hex{*field.staticAddress});
  if (field.bitWidth != 0)
    record.emplace_back("bits",
                        Value::Record{{"shift", field.bitShift}, {"width", field.bitWidth}});
  if (base || field.staticAddress) {
    const FieldText shown = describeField(call, owner, field, base.value_or(0));
    line += " = " + shown.withNote();
    record.insert(
        record.end(),
        {{"value", shown.value}, {"text", shown.text}, {"note", Value::textOrNull(shown.note)}});
  }
  call.report.line(line);
  return record;
}

void showFields(const Invocation& call, const Structure& structure, std::optional<Address> base) {
  std::vector<const Structure*> lineage = call.jvm().context().structures().lineage(structure);
  std::ranges::reverse(lineage);
  Value::List fields;
  for (const Structure* owner : lineage) {
    call.report.print<Style::faint>("  Fields for {}:", owner->name);
    for (const StructureField& field : owner->fields)
      if (!base || !field.staticAddress) fields.push_back(showField(call, *owner, field, base));
  }
  call.report.set("type", structure.name);
  call.report.set("address", Value::address(base.value_or(0)));
  call.report.set("bytes", structure.bytes);
  call.report.set("fields", std::move(fields));
}

void showLayout(const Invocation& call, const Structure& structure) {
  call.report.print<Style::heading>("{}, {} {{", structure.name, countOf(structure.bytes, "byte"));
  showFields(call, structure, std::nullopt);
  if (!structure.constants.empty()) call.report.line("  Constants:", Style::faint);
  const auto showConstant = [&](const StructureConstant& constant) {
    const auto value = static_cast<int64_t>(constant.value);
    call.report.print("\t{} = {:#x} ({})", constant.name, constant.value, value);
    return Value::Record{{"name", constant.name}, {"value", value}};
  };
  call.report.list("constants", structure.constants, showConstant);
  call.report.line("}", Style::heading);
}

void showStructure(const Invocation& call, const Structure& structure) {
  if (!call.has("ADDRESS")) return showLayout(call, structure);
  showStructureAt(call, structure, call.address("ADDRESS"));
}

void listStructures(const Invocation& call, const std::string& pattern) {
  std::vector<const Structure*> matching;
  for (const Structure& structure : call.jvm().context().structures().all())
    if (matchesWildcard(toLower(pattern), toLower(structure.name))) matching.push_back(&structure);
  std::ranges::sort(matching, {}, &Structure::name);
  call.report.table("structures", Table::of({"bytes", "fields", "constants", "name", "extends"},
                                            matching, [](const Structure* each) -> Table::Row {
                                              return {each->bytes, each->fields.size(),
                                                      each->constants.size(), each->name,
                                                      Value::textOrNull(each->superName)};
                                            }));
}

void runStruct(Invocation& call) {
  const std::string type = call.text("TYPE", "*");
  if (const Structure* structure = structureCalled(call.jvm().context(), type))
    return showStructure(call, *structure);
  if (type.find('*') != std::string::npos && !call.has("ADDRESS"))
    return listStructures(call, type);
  const std::string advice = didYouMean(type, structureNames(call.jvm()));
  throw UsageError("this VM describes no structure '{}'{}", type,
                   advice.empty() ? "; 'struct' lists them" : advice);
}

void runBangStructure(Invocation& call) {
  const std::string type = call.text("--type", "<structure>");
  if (const Structure* structure = structureCalled(call.jvm().context(), type))
    return showStructure(call, *structure);
  Words known = structureCommands(call.jvm());
  std::ranges::copy(ddrSpellings(), std::back_inserter(known));
  const std::string advice = didYouMean("!" + type, known);
  throw UsageError("!{} is no command, and no structure of this VM{}", type,
                   advice.empty() ? "; 'help' and 'struct' list them" : advice);
}

void runPrint(Invocation& call) {
  const std::string expression = fmt::to_string(fmt::join(call.arguments.all("EXPRESSION"), " "));
  const CValue result = evaluate(call.session, expression);
  const FieldText shown = describeCValue(call, result);
  call.report.line(shown.withNote());
  call.report.set("value", shown.value);
  call.report.set("text", shown.text);
  call.report.set("note", Value::textOrNull(shown.note));
}

}  // namespace

void showStructureAt(const Invocation& call, const Structure& structure, Address base) {
  call.session.memory().bytes(base, 1);  // One reason, rather than one for each field.
  call.report.print<Style::heading>("{} at {:#x} {{", structure.name, base);
  showFields(call, structure, base);
  call.report.line("}", Style::heading);

  const std::string name = nameOfPointee(call, structure.name, base);
  if (name.empty()) return;
  call.report.set("name", name);
  call.report.line((structure.name == "J9Class" ? "Class name: " : "Name: ") + name);
  const std::string where = paddedAddress(call.jvm().context(), base);
  if (structure.name == "J9Method") call.report.line("To view bytecodes, use !bytecodes " + where);
  if (structure.name != "J9Class") return;
  call.report.line("To view static fields, use !j9statics " + where);
  call.report.line("To view instance shape, use !j9classshape " + where);
}

Commands structureViewCommands() {
  constexpr Parameter kWhere{"ADDRESS", "",
                             "Without it, show the layout, the static fields and the constants"};
  return {
      newCommand(
          "struct", "Show one of the VM's own structures, or list them",
          {{"TYPE", "", "In any letter case; a pattern with * lists the names that match"}, kWhere},
          "struct J9VMThread vm->mainThread", runStruct),
      newCommand(kStructureCommand, "DDR's spelling of 'struct', for every structure in the dump",
                 {kWhere, {"--type", "TYPE"}}, "!j9javavm vm", runBangStructure),
      newCommand("print", "Show the value of an address expression or a field path",
                 {{"EXPRESSION", "",
                   "As vm->mainThread->sp+8, Universe::_collectedHeap or Main::cache->size",
                   Parameter::Count::any}},
                 "print java.lang.System::out->charOut", runPrint, {}, {"p"}),
  };
}

}  // namespace jddr
