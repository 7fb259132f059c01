#include <fmt/format.h>

#include "base/text.h"
#include "ddr/openj9/views.h"

namespace jddr::ddr {
namespace {

using openj9::code::ConstantPool;
using openj9::code::Operand;
using openj9::code::RomMethod;

std::string describeSwitch(const openj9::code::Instruction& instruction) {
  std::string text;
  for (size_t index = 0; index < instruction.keys.size(); ++index)
    text += fmt::format("{}: {}, ", instruction.keys[index], instruction.targets[index + 1]);
  return text + fmt::format("default: {}", instruction.targets.front());
}

std::string describeOperands(const openj9::code::Instruction& instruction,
                             const ConstantPool& constants, const Canvas& out) {
  if (ConstantPool::isNamedBy(instruction)) {
    const std::string constant = constants.describe(instruction);
    std::string text =
        fmt::format("{} {}", instruction.index,
                    constant.starts_with('"') ? out.shown(DumpText(constant)) : constant);
    if (instruction.opcode->operand == Operand::dimensions)
      text += fmt::format(", {} dimensions", instruction.immediate);
    return text;
  }
  switch (instruction.opcode->operand) {
    case Operand::byte:
    case Operand::shortInteger: return std::to_string(instruction.immediate);
    case Operand::local:
    case Operand::wideLocal: return std::to_string(instruction.index);
    case Operand::increment:
    case Operand::wideIncrement:
      return fmt::format("{} {}", instruction.index, instruction.immediate);
    case Operand::branch:
    case Operand::wideBranch: return std::to_string(instruction.targets.front());
    case Operand::table:
    case Operand::lookup: return describeSwitch(instruction);
    default: return {};
  }
}

class MethodListing {
 public:
  MethodListing(const Invocation& call, const openj9::J9ROMClassPointer& owner,
                const RomMethod& method)
      : call_(call), report_(call.report), constants_(owner), method_(method) {}

  void writeSizes() const {
    report_.print("  Modifiers {}, max stack {}, {}, {}", hex(method_.modifiers()),
                  method_.pointer().maxStack().value(),
                  countOf(method_.argumentSlots(), "argument slot"),
                  countOf(method_.pointer().tempCount().value(), "temporary slot"));
    for (const std::string_view name : method_.thrownClasses())
      report_.line("  Throws " + utf8FromModified(name));
  }

  Value writeBytecodes(bool withMaps) const {
    Value::List list;
    if (method_.isNative()) return list;  // In place of bytecodes it has its signature's types.
    const auto lines = openj9::code::readLineTable(method_);
    std::optional<int> lastLine;
    for (uint32_t bci = 0; bci < method_.bytecodes().size();) {
      const auto instruction = method_.code().decode(bci);
      const std::string operands = describeOperands(instruction, constants_, call_.canvas());
      const std::optional<int> line = openj9::code::lineAt(lines, static_cast<int>(bci));
      if (line && line != lastLine) report_.print<Style::faint>("  line {}", *line);
      report_.print("  {:5} {}{}{}{}", bci, instruction.opcode->name, operands.empty() ? "" : " ",
                    operands, withMaps ? mapsAt(bci) : "");
      list.emplace_back(Value::Record{{"bci", bci},
                                      {"opcode", instruction.opcode->name},
                                      {"operands", Value::textOrNull(operands)},
                                      {"line", line}});
      lastLine = line;
      bci = instruction.next;
    }
    return list;
  }

  Value writeHandlers() const {
    return Value::listOf(method_.handlers(), [&](const openj9::code::ExceptionHandler& each) {
      const std::string type = each.classIndex == 0 ? "any" : constants_.describe(each.classIndex);
      report_.print("  From {} to {}, catch {} at {}", each.start, each.end, type, each.handler);
      return Value::Record{
          {"start", each.start}, {"end", each.end}, {"handler", each.handler}, {"class", type}};
    });
  }

  Value writeVariables() const {
    return Value::listOf(openj9::code::readLocalVariables(method_), [&](const auto& each) {
      const std::string name = utf8FromModified(each.name);
      const std::string descriptor = utf8FromModified(each.descriptor);
      report_.print("  From {} to {}, local {} is {} {}", each.start, each.start + each.length,
                    each.slot, name, descriptor);
      return Value::Record{{"slot", each.slot},
                           {"name", name},
                           {"descriptor", descriptor},
                           {"start", each.start},
                           {"length", each.length}};
    });
  }

 private:
  std::string mapsAt(uint32_t bci) const {
    std::string operands = "?";  // Dead code has no map.
    Diagnostics().attempt(
        "", [&] { operands = bitsOf(openj9::code::mapOperands(method_, constants_, bci)); });
    return fmt::format("    // locals [{}] stack [{}]",
                       bitsOf(openj9::code::mapLocals(
                           method_, bci, openj9::code::localsKeptBy(openj9::javaVm(call_.jvm())))),
                       operands);
  }

  const Invocation& call_;
  Report& report_;
  ConstantPool constants_;
  const RomMethod& method_;
};

}  // namespace

std::string bitsOf(const openj9::code::SlotMap& map) {
  std::string bits;
  for (auto slot = map.rbegin(); slot != map.rend(); ++slot) bits += *slot ? '1' : '0';
  return bits;
}

Value writeRomMethod(const Invocation& call, const openj9::J9ROMClassPointer& owner,
                     const RomMethod& method, bool withMaps) {
  const std::string name = openj9::code::fullNameOf(owner, method);
  call.report.line(name + "  " + method.pointer().formatShort(), Style::heading);
  Value::Record record{{"name", name},
                       {"rom_method", Value::Hex{method.pointer().address()}},
                       {"modifiers", Value::Hex{method.modifiers()}}};
  call.work.diagnostics.attempt("the listing of " + name, [&] {
    const MethodListing listing(call, owner, method);
    listing.writeSizes();
    record.emplace_back("bytecodes", listing.writeBytecodes(withMaps));
    record.emplace_back("handlers", listing.writeHandlers());
    record.emplace_back("variables", listing.writeVariables());
  });
  call.report.line();
  return record;
}

}  // namespace jddr::ddr
