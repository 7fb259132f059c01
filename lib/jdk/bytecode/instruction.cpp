#include "jdk/bytecode/instruction.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "base/target.h"

namespace jddr::bytecode {
namespace {

class InstructionDecoder {
 public:
  InstructionDecoder(const Code& code, uint32_t bci) : code_(code) {
    result_.bci = result_.next = bci;
  }

  Instruction decode() {
    takeOpcode();
    takeOperand();
    for (unsigned left = result_.opcode->unusedBytes; left != 0; --left) take<uint8_t>();
    return std::move(result_);
  }

 private:
  void takeOpcode() {
    const auto value = take<uint8_t>();
    result_.opcode = &code_.opcodes[value];
    if (result_.opcode->name.empty()) fail(fmt::format("{} is no opcode", value));
  }

  void takeOperand() {
    switch (result_.opcode->operand) {
      case Operand::none: result_.index = result_.opcode->impliedLocal; break;
      case Operand::byte: result_.immediate = takeSignedByte(); break;
      case Operand::shortInteger: result_.immediate = take<int16_t>(); break;
      case Operand::local:
      case Operand::narrowConstant: result_.index = take<uint8_t>(); break;
      case Operand::constant:
      case Operand::staticSplit:
      case Operand::specialSplit:
      case Operand::callSite:
      case Operand::wideLocal: result_.index = take<uint16_t>(); break;
      case Operand::increment:
        result_.index = take<uint8_t>();
        result_.immediate = takeSignedByte();
        break;
      case Operand::wideIncrement:
        result_.index = take<uint16_t>();
        result_.immediate = take<int16_t>();
        break;
      case Operand::dimensions:
        result_.index = take<uint16_t>();
        result_.immediate = take<uint8_t>();
        break;
      case Operand::branch: addTarget(take<int16_t>()); break;
      case Operand::wideBranch: addTarget(take<int32_t>()); break;
      case Operand::table:
      case Operand::lookup: takeSwitch(); break;
      case Operand::padding: take<uint8_t>(); break;
      case Operand::widened: takeWidened(); break;
    }
  }

  void takeWidened() {
    takeOpcode();
    const Operand operand = result_.opcode->operand;
    if (operand != Operand::local && operand != Operand::increment) fail("a wide has no local");
    result_.index = take<uint16_t>();
    if (operand == Operand::increment) result_.immediate = take<int16_t>();
  }

  void takeSwitch() {
    result_.next = static_cast<uint32_t>(alignUp(result_.next, sizeof(int32_t)));
    addTarget(take<int32_t>());
    const bool isTable = result_.opcode->operand == Operand::table;
    const int64_t first = isTable ? take<int32_t>() : 1;
    const int64_t last = take<int32_t>();
    for (int64_t key = first; key <= last; ++key) {
      result_.keys.push_back(isTable ? static_cast<int32_t>(key) : take<int32_t>());
      addTarget(take<int32_t>());
    }
  }

  void addTarget(int64_t distance) {
    const auto target = static_cast<uint64_t>(result_.bci + distance);
    if (target >= code_.bytes.size()) fail("a branch leaves the method");
    result_.targets.push_back(static_cast<uint32_t>(target));
  }

  int32_t takeSignedByte() { return static_cast<int32_t>(signExtend(take<uint8_t>(), 8)); }

  template <class T>
  T take() {
    const uint64_t offset = result_.next;
    if (offset + sizeof(T) > code_.bytes.size()) fail("an instruction runs past the method's end");
    result_.next += static_cast<uint32_t>(sizeof(T));
    return load<T>(&code_.bytes[offset], code_.operandOrder);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw CorruptData(code_.address + result_.bci, cause);
  }

  const Code& code_;
  Instruction result_;
};

}  // namespace

Instruction Code::decode(uint32_t bci) const { return InstructionDecoder(*this, bci).decode(); }

}  // namespace jddr::bytecode
