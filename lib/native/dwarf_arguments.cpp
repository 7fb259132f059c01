#include "native/dwarf_arguments.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <bit>

#include "base/text.h"
#include "memory/probing.h"

namespace jddr {
namespace {

constexpr size_t kMaxArguments = 64;
constexpr size_t kMaxShownTextBytes = 200;

/// A value, or the address at which it is.
struct Location {
  uint64_t bits = 0;
  bool isValue = false;
};

class LocationEvaluator {
 public:
  explicit LocationEvaluator(const DwarfFrame& context) : context_(context) {}

  /// Nothing if the compiler kept no value here, or describes it in a way that we do not follow.
  std::optional<Location> locate(Dwarf_Die die, unsigned attributeName) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_getlocation_addr(dwarf_attr(&die, attributeName, &attribute),
                               context_.frame.place() - context_.bias, &operations, &count, 1) != 1)
      return std::nullopt;
    inFrameBase_ = attributeName == DW_AT_frame_base;
    for (const Dwarf_Op& operation : std::span(operations, count))
      if (!apply(operation)) return std::nullopt;
    return stack_.empty() ? std::nullopt : std::optional(Location{stack_.back(), isValue_});
  }

 private:
  bool push(std::optional<uint64_t> value, uint64_t offset = 0) {
    if (value) stack_.push_back(*value + offset);
    return value.has_value();
  }

  std::optional<uint64_t> pop() {
    if (stack_.empty()) return std::nullopt;
    const uint64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  std::optional<uint64_t> registerAt(uint64_t number) const {
    return context_.debugger.registerOf(context_.frame.registers, static_cast<unsigned>(number));
  }

  std::optional<uint64_t> frameBase() const {
    if (inFrameBase_) return std::nullopt;
    const auto base = LocationEvaluator(context_).locate(context_.function, DW_AT_frame_base);
    return base ? std::optional(base->bits) : std::nullopt;
  }

  std::optional<uint64_t> callFrameAddress() const {
    constexpr uint64_t kS390SaveArea = 160;
    if (context_.callerSp == 0) return std::nullopt;
    const bool isS390 = context_.memory.target().architecture == Architecture::s390x;
    return context_.callerSp + (isS390 ? kS390SaveArea : 0);
  }

  bool apply(const Dwarf_Op& operation) {
    const unsigned code = operation.atom;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return push(code - DW_OP_lit0);
    if (code >= DW_OP_reg0 && code <= DW_OP_reg31)
      return isValue_ = push(registerAt(code - DW_OP_reg0));
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
      return push(registerAt(code - DW_OP_breg0), operation.number);
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return push(operation.number);
    switch (code) {
      case DW_OP_addr: return push(operation.number, context_.bias);
      case DW_OP_regx: return isValue_ = push(registerAt(operation.number));
      case DW_OP_bregx: return push(registerAt(operation.number), operation.number2);
      case DW_OP_fbreg: return push(frameBase(), operation.number);
      case DW_OP_call_frame_cfa: return push(callFrameAddress());
      case DW_OP_plus_uconst: return push(pop(), operation.number);
      case DW_OP_deref: return push(context_.memory.tryReadWord(pop().value_or(0)));
      case DW_OP_stack_value: return isValue_ = true;
      default: return false;
    }
  }

  const DwarfFrame& context_;
  std::vector<uint64_t> stack_;
  bool isValue_ = false;
  bool inFrameBase_ = false;
};

/// Past typedefs and qualifiers.
std::optional<Dwarf_Die> plainTypeOf(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &die) == nullptr ||
      dwarf_peel_type(&die, &die) != 0)
    return std::nullopt;
  return die;
}

std::optional<uint64_t> numberIn(Dwarf_Die die, unsigned attributeName) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr(&die, attributeName, &attribute), &number) != 0)
    return std::nullopt;
  return number;
}

DumpText describePointer(const AddressSpace& memory, Dwarf_Die type, Address address) {
  auto target = plainTypeOf(type);
  const bool isText = target && dwarf_tag(&type) == DW_TAG_pointer_type &&
                      dwarf_bytesize(&*target) == 1 && dwarf_tag(&*target) == DW_TAG_base_type;
  const std::string_view text = isText ? probeText(memory, address) : std::string_view();
  if (text.empty()) return DumpText::plain(hex(address));
  return {fmt::format("{} \"{}\"{}", hex(address), text.substr(0, kMaxShownTextBytes),
                      text.size() > kMaxShownTextBytes ? "..." : ""),
          hex(address)};
}

std::string describeNumber(Dwarf_Die type, uint64_t bits, unsigned bytes) {
  Dwarf_Die member;
  if (dwarf_tag(&type) == DW_TAG_enumeration_type && dwarf_child(&type, &member) == 0) {
    do {
      const auto value = numberIn(member, DW_AT_const_value);
      if (value && lowBits(*value, 8 * bytes) == bits && dwarf_diename(&member) != nullptr)
        return dwarf_diename(&member);
    } while (dwarf_siblingof(&member, &member) == 0);
  }
  switch (numberIn(type, DW_AT_encoding).value_or(DW_ATE_unsigned)) {
    case DW_ATE_boolean: return bits != 0 ? "true" : "false";
    case DW_ATE_signed:
    case DW_ATE_signed_char: return fmt::to_string(signExtend(bits, 8 * bytes));
    case DW_ATE_float:
      return bytes == 4 ? fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                        : fmt::to_string(std::bit_cast<double>(bits));
    default: return fmt::to_string(bits);
  }
}

DumpText valueOfParameter(const DwarfFrame& context, Dwarf_Die parameter) {
  auto type = plainTypeOf(parameter);
  if (!type) return {};
  const int tag = dwarf_tag(&*type);
  const bool isPointer = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
                         tag == DW_TAG_rvalue_reference_type;
  const unsigned bytes = isPointer ? context.memory.target().pointerSize
                                   : static_cast<unsigned>(dwarf_bytesize(&*type));
  const bool isScalar = isPointer || tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type;
  if (!isScalar || !std::has_single_bit(bytes) || bytes > 8) return DumpText::plain("...");

  std::optional<uint64_t> bits = numberIn(parameter, DW_AT_const_value);
  if (const auto location = LocationEvaluator(context).locate(parameter, DW_AT_location)) {
    if (location->isValue) {
      bits = location->bits;
    } else if (context.memory.has(location->bits, bytes)) {
      bits = context.memory.readUnsigned(location->bits, bytes);
    }
  }
  if (!bits) return {};
  return isPointer ? describePointer(context.memory, *type, lowBits(*bits, 8 * bytes))
                   : DumpText::plain(describeNumber(*type, lowBits(*bits, 8 * bytes), bytes));
}

/// Where the parameter is declared: an inlined copy may list its parameters in another order.
Dwarf_Off declarationOf(Dwarf_Die parameter) {
  Dwarf_Attribute attribute;
  dwarf_formref_die(dwarf_attr(&parameter, DW_AT_abstract_origin, &attribute), &parameter);
  return dwarf_dieoffset(&parameter);
}

}  // namespace

std::vector<NativeArgument> readArguments(const DwarfFrame& context, Dwarf_Die function) {
  std::vector<Dwarf_Die> parameters;
  Dwarf_Die die;
  if (dwarf_child(&function, &die) != 0) return {};
  do {
    if (dwarf_tag(&die) == DW_TAG_formal_parameter && dwarf_diename(&die) != nullptr)
      parameters.push_back(die);
  } while (parameters.size() < kMaxArguments && dwarf_siblingof(&die, &die) == 0);
  std::ranges::stable_sort(parameters, {}, declarationOf);

  std::vector<NativeArgument> arguments;
  arguments.reserve(parameters.size());
  for (Dwarf_Die& parameter : parameters)
    arguments.push_back({dwarf_diename(&parameter), valueOfParameter(context, parameter)});
  return arguments;
}

}  // namespace jddr
