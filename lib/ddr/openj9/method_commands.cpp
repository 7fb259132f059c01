#include <fmt/format.h>

#include <set>

#include "analysis/class_selection.h"
#include "base/text.h"
#include "commands/parsing.h"
#include "ddr/groups.h"
#include "ddr/openj9/views.h"
#include "openj9/classes/ram_class.h"

namespace jddr::ddr {
namespace {

using openj9::J9ClassPointer;
using openj9::J9ROMClassPointer;
using openj9::code::Method;

/// `pattern` is METHOD or CLASS.METHOD, then perhaps a descriptor; each part may have wildcards.
std::vector<const Method*> methodsNamed(const Invocation& call, std::string_view pattern) {
  const auto& code = threadsOf(call).code();
  const size_t open = std::min(pattern.find('('), pattern.size());
  const size_t dot = pattern.rfind('.', open);
  const size_t nameStart = dot == std::string_view::npos ? 0 : dot + 1;
  const std::string_view name = pattern.substr(nameStart, open - nameStart);
  const std::string descriptor = std::string(pattern.substr(open)) + "*";

  std::vector<const Method*> methods;
  const std::string_view owners = nameStart == 0 ? "*" : pattern.substr(0, dot);
  for (const Class* owner : selectClasses(call.jvm().classes(), owners)) {
    call.work.diagnostics.attempt("the methods of " + owner->name, [&] {
      for (const auto& each : openj9::code::methodsOf({call.jvm().context(), owner->address})) {
        const openj9::code::RomMethod rom(openj9::romMethodOf(each));
        if (matchesWildcard(name, rom.name()) && matchesWildcard(descriptor, rom.descriptor()))
          methods.push_back(&code.method(each.address()));
      }
    });
  }
  return methods;
}

const Method& methodAt(const Invocation& call, Address address) {
  try {
    return threadsOf(call).code().method(address);
  } catch (const CorruptData& cause) {
    throw Unanswerable("no J9Method is at {} ({}); see !methodforname", hex(address), cause.what());
  }
}

/// Of any loaded class; `address` may be anywhere in it.
J9ROMClassPointer romClassHolding(const Invocation& call, Address address) {
  const Jvm& jvm = requireOpenJ9(call);
  J9ROMClassPointer found(jvm.context(), 0);
  openj9::forEachRamClass(openj9::javaVm(jvm), call.work.diagnostics, [&](J9ClassPointer each) {
    const J9ROMClassPointer romClass = each.romClass();
    if (found.address() != address && openj9::code::extentOf(romClass).contains(address))
      found = romClass;
  });
  if (found.isNull()) throw Unanswerable(hex(address) + " is in no loaded class's J9ROMClass");
  return found;
}

/// Cuts DDR's ",maps" off a parameter.
bool takeMapsFlag(const Invocation& call, std::string& subject) {
  Words words = splitAt(',', subject);
  subject = words.at(0);
  if (const auto second = call.arguments.text("MAPS")) words.push_back(*second);
  if (words.size() > 2 || (words.size() == 2 && !toLower(words[1]).starts_with("map")))
    throw UsageError("only \"maps\" may follow " + subject);
  return words.size() == 2;
}

void runMethodForName(Invocation& call) {
  const std::string pattern = call.text("NAME");
  const std::vector<const Method*> methods = methodsNamed(call, pattern);
  call.report.list("methods", methods, [&](const Method* method) {
    call.report.line(method->pointer().formatShort() + " --> " + method->fullName());
    return Value::Record{{"address", Value::Hex{method->pointer().address()}},
                         {"name", method->fullName()}};
  });
  call.report.print("Found {} named {}", countOf(methods.size(), "method"), pattern);
}

void runBytecodes(Invocation& call) {
  std::string subject = call.text("METHOD");
  const bool withMaps = takeMapsFlag(call, subject);
  const Method& method = methodAt(call, addressIn(call, subject));
  call.report.set("method",
                  writeRomMethod(call, method.owner().romClass(), method.rom(), withMaps));
}

void runDumpRomMethod(Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.has("-a") + arguments.has("-o") + arguments.has("NAME") != 1)
    throw UsageError("give one of -a J9METHOD, -o J9ROMMETHOD and NAME");
  Value::List list;
  const auto add = [&](const J9ROMClassPointer& owner, const openj9::code::RomMethod& method) {
    list.push_back(writeRomMethod(call, owner, method, false));
  };
  if (arguments.has("-o")) {
    const Address address = call.address("-o");
    const J9ROMClassPointer owner = romClassHolding(call, address);
    for (const openj9::code::RomMethod& each : openj9::code::romMethodsOf(owner))
      if (each.pointer().address() == address) add(owner, each);
  } else {
    for (const Method* each : arguments.has("-a")
                                  ? std::vector{&methodAt(call, call.address("-a"))}
                                  : methodsNamed(call, arguments.text("NAME").value_or("")))
      add(each->owner().romClass(), each->rom());
  }
  if (list.empty()) throw Unanswerable("there is no such method; see !methodforname");
  call.report.set("methods", std::move(list));
}

Value writeRomClass(const Invocation& call, const J9ROMClassPointer& romClass, bool withMaps) {
  Report& report = call.report;
  const auto text = [](const openj9::J9UTF8Pointer& utf8) {
    return utf8FromModified(textOf(utf8));
  };
  const auto versioned = openj9::code::J9ROMClassPointer::cast(romClass);
  const std::string version =
      fmt::format("{}.{}", versioned.majorVersion().value(), versioned.minorVersion().value());
  report.line(text(romClass.className()) + "  " + romClass.formatShort(), Style::heading);
  Value::Record record{{"name", text(romClass.className())},
                       {"address", Value::Hex{romClass.address()}}};
  const Value::Record facts{
      {"superclass", Value::textOrNull(text(romClass.superclassName()))},
      {"source_file", Value::textOrNull(utf8FromModified(openj9::sourceFileOf(romClass)))},
      {"version", version},
      {"rom_bytes", romClass.romSize().value()},
      {"modifiers", Value::Hex{romClass.modifiers().value()}}};
  for (const auto& [key, value] : facts) report.fact(labelOfKey(key), value);
  record.insert(record.end(), facts.begin(), facts.end());

  Value::List interfaces;
  for (unsigned index = 0; index < romClass.interfaceCount().as<uint16_t>(); ++index) {
    interfaces.emplace_back(text(romClass.interfaces().at(index)));
    report.fact("Implements", interfaces.back());
  }
  Value::List fields;
  openj9::forEachRomField(romClass, [&](openj9::J9ROMFieldShapePointer field) {
    const std::string name = text(field.nameAndSignature().name());
    const std::string descriptor = text(field.nameAndSignature().signature());
    report.fact("Field", fmt::format("{} {}  {}", name, descriptor, field.formatShort()));
    fields.emplace_back(Value::Record{{"name", name}, {"descriptor", descriptor}});
  });
  report.line();
  record.emplace_back("interfaces", std::move(interfaces));
  record.emplace_back("fields", std::move(fields));
  record.emplace_back("methods",
                      Value::listOf(openj9::code::romMethodsOf(romClass), [&](const auto& method) {
                        return writeRomMethod(call, romClass, method, withMaps);
                      }));
  return record;
}

void runDumpRomClass(Invocation& call) {
  const Jvm& jvm = requireOpenJ9(call);
  std::string subject = call.text("CLASS");
  const bool withMaps = takeMapsFlag(call, subject);
  constexpr std::string_view kByName = "name:";
  std::set<J9ROMClassPointer> romClasses;
  if (toLower(subject).starts_with(kByName)) {
    const std::string pattern = subject.substr(kByName.size());
    for (const Class* each : selectClasses(jvm.classes(), pattern))
      romClasses.insert(J9ClassPointer(jvm.context(), each->address).romClass());
    if (romClasses.empty()) throw Unanswerable(noSuchClass(jvm.classes(), pattern));
  } else {
    romClasses.insert(romClassHolding(call, addressIn(call, subject)));
  }
  call.report.list("classes", romClasses, [&](const J9ROMClassPointer& each) {
    return writeRomClass(call, each, withMaps);
  });
}

template <bool OfLocals>
void runSlotMap(Invocation& call) {
  const Address pc = call.address("PC");
  const auto position = threadsOf(call).code().bytecodeAt(pc, call.work.diagnostics);
  if (!position) throw Unanswerable(hex(pc) + " is in no method's bytecodes");
  const Method& method = *position->method;
  const auto& map = OfLocals ? method.localsAt(position->bci) : method.operandsAt(position->bci);
  Report& report = call.report;
  report.print("Found method {} {}", method.fullName(), method.pointer().formatShort());
  report.print("Relative PC = {}", position->bci);
  report.line(map.empty() ? "No slots to map"
              : OfLocals  ? fmt::format("Local map ({} slots mapped): local {} --> {} <-- local 0",
                                        map.size(), map.size() - 1, bitsOf(map))
                          : fmt::format("Stack map ({} slots mapped): top --> {} <-- bottom",
                                        map.size(), bitsOf(map)));
  report.set("method", method.fullName());
  report.set("bci", position->bci);
  report.list("references", map, [](bool isReference) { return isReference; });
}

}  // namespace

Commands methodViews() {
  constexpr auto kRequired = Parameter::Count::required;
  constexpr std::string_view kNameHelp =
      "METHOD or CLASS.METHOD, then perhaps a descriptor; * matches anything";
  const Parameter maps{"MAPS", "", "\"maps\" adds which slots hold references at each bytecode"};
  const Parameter pc{"PC", "", "The address of a bytecode", kRequired};
  return {newCommand("!methodforname", "Find OpenJ9's methods by name",
                     {{"NAME", "", kNameHelp, kRequired}}, "!methodforname java/lang/String.index*",
                     runMethodForName),
          newCommand("!bytecodes", "The bytecodes of a J9Method",
                     {{"METHOD", "", "Its address", kRequired}, maps}, "!bytecodes 0xed2c0,maps",
                     runBytecodes),
          newCommand("!dumprommethod", "A J9ROMMethod, with its bytecodes, handlers and variables",
                     {{"NAME", "", kNameHelp},
                      {"-a", "ADDRESS", "By its J9Method"},
                      {"-o", "ADDRESS", "By its J9ROMMethod"}},
                     "!dumprommethod java/lang/Object.toString", runDumpRomMethod),
          newCommand("!dumpromclass", "A J9ROMClass, with its fields and methods",
                     {{"CLASS", "", "Its address, or name:PATTERN", kRequired}, maps},
                     "!dumpromclass name:java/lang/Object", runDumpRomClass),
          newCommand("!localmap", "Which locals hold live references at a bytecode", {pc},
                     "!localmap 0x7f31c8a1b2c4", runSlotMap<true>),
          newCommand("!stackmap", "Which operands hold references at a bytecode", {pc},
                     "!stackmap 0x7f31c8a1b2c4", runSlotMap<false>)};
}

}  // namespace jddr::ddr
