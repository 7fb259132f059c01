#include <random>

#include "hotspot/code/bytecodes.h"
#include "hotspot/code/method.h"
#include "support/catch.h"

namespace jddr::hotspot::execution {
namespace {

constexpr uint8_t kNop = 0, kAconstNull = 1, kIconst0 = 3, kLconst0 = 9, kPop = 87;

/// A static method with three locals. An operand's first byte picks its descriptor.
MethodCode codeOf(std::vector<uint8_t> bytecodes, std::string_view descriptor = "()V") {
  return {std::move(bytecodes), {}, descriptor, true, 3, [](uint8_t, const uint8_t* operands) {
            constexpr std::array<std::string_view, 3> kDescriptors = {
                "J", "[I", "(JLjava/lang/String;)Ljava/lang/Object;"};
            return kDescriptors[*operands % kDescriptors.size()];
          }};
}

/// "r.. / .r": the locals, then the operands.
std::string mapAt(const MethodCode& code, unsigned bci) {
  const ReferenceMap map = analyzeReferences(code, bci);
  std::string text;
  for (const bool isReference : map.locals) text += isReference ? 'r' : '.';
  text += " / ";
  for (const bool isReference : map.stack) text += isReference ? 'r' : '.';
  return text;
}

TEST_CASE("parameters are the first locals", "[hotspot][code]") {
  CHECK(mapAt(codeOf({op::returnVoid}, "(J[[D)V"), 0) == "..r / ");
  MethodCode native = codeOf({}, "(ILjava/lang/String;)V");
  native.isStatic = false;
  CHECK(mapAt(native, 0) == "r.r / ");
}

TEST_CASE("a store decides what a local holds", "[hotspot][code]") {
  const MethodCode code =
      codeOf({kAconstNull, op::astore, 1, kLconst0, 55 /* lstore */, 0, op::returnVoid});
  CHECK(mapAt(code, 1) == "... / r");
  CHECK(mapAt(code, 4) == ".r. / ..");
  CHECK(mapAt(code, 6) == "... / ");
}

TEST_CASE("a wide store has an index of two bytes", "[hotspot][code]") {
  CHECK(mapAt(codeOf({kAconstNull, op::wide, op::astore, 0, 2, op::returnVoid}), 5) == "..r / ");
}

TEST_CASE("a local is a reference only if it is one on every path", "[hotspot][code]") {
  const MethodCode skipped =
      codeOf({kIconst0, op::ifeq, 0, 6, kAconstNull, op::astore, 0, op::returnVoid});
  CHECK(mapAt(skipped, 7) == "... / ");

  const MethodCode loop =
      codeOf({kNop, kNop, kIconst0, op::istore, 0, op::jump, 0xff, 0xfb}, "([I[I)V");
  CHECK(mapAt(loop, 1) == ".r. / ");
}

TEST_CASE("a handler starts with the exception and its range's locals", "[hotspot][code]") {
  MethodCode code = codeOf({kIconst0, op::istore, 0, op::returnVoid, op::athrow}, "([I[I)V");
  code.handlers = {{0, 4, 4}};
  CHECK(mapAt(code, 4) == ".r. / r");
}

TEST_CASE("the operands are copied and swapped with their kinds", "[hotspot][code]") {
  const auto [opcode, expected] = GENERATE(table<int, std::string>({{89, "...rr"},
                                                                    {90, "..r.r"},
                                                                    {91, ".r..r"},
                                                                    {92, "...r.r"},
                                                                    {93, "..r..r"},
                                                                    {94, ".r...r"},
                                                                    {95, "..r."}}));
  const MethodCode code =
      codeOf({kLconst0, kIconst0, kAconstNull, static_cast<uint8_t>(opcode), op::returnVoid});
  CHECK(mapAt(code, 4) == "... / " + expected);
}

TEST_CASE("fields and calls take their operands by descriptor", "[hotspot][code]") {
  const MethodCode code = codeOf({kAconstNull, op::getStatic, 0, 0, op::getStatic, 1, 0,
                                  op::invokeVirtual, 2, 0, op::returnVoid});
  CHECK(mapAt(code, 7) == "... / r..r");
  CHECK(analyzeReferences(code, 7).argumentSlots == 4);
  CHECK(mapAt(code, 10) == "... / r");
}

TEST_CASE("rewritten bytecodes act as the originals", "[hotspot][code]") {
  constexpr uint8_t kFastLongGetField = 209, kFastAccess0 = 222;
  const MethodCode code =
      codeOf({kFastAccess0, kFastLongGetField, 0, 0, op::fastAldc, 0, op::returnVoid}, "([I)V");
  CHECK(mapAt(code, 6) == "r.. / ..r");
}

TEST_CASE("a subroutine's return address is no reference", "[hotspot][code]") {
  const MethodCode code =
      codeOf({op::jsr, 0, 4, op::returnVoid, op::astore, 1, op::ret, 1}, "([I)V");
  CHECK(mapAt(code, 6) == "r.. / ");
  CHECK(mapAt(code, 3) == "r.. / ");
}

TEST_CASE("a switch is padded to four bytes, and has every target", "[hotspot][code]") {
  std::vector<uint8_t> bytes = {kIconst0, op::tableSwitch, 0, 0};
  for (const int value : {23, 5, 6, 24, 25}) bytes.insert(bytes.end(), {0, 0, 0, uint8_t(value)});
  bytes.insert(bytes.end(), 3, op::returnVoid);

  const Instruction instruction = decodeInstruction(bytes, 1);

  CHECK(instruction.length == 23);
  CHECK(instruction.targets == std::vector<unsigned>{24, 25, 26});
  CHECK_FALSE(instruction.fallsThrough);
}

TEST_CASE("bytecodes that make no sense are damage", "[hotspot][code]") {
  CHECK_THROWS_WITH(mapAt(codeOf({kPop, op::returnVoid}), 1), "the operand stack underflows");
  CHECK_THROWS_WITH(mapAt(codeOf({op::jump, 0, 9}), 0), "a branch leaves the method");
  CHECK_THROWS_WITH(mapAt(codeOf({250}), 0), "250 is no opcode");
  CHECK_THROWS_WITH(mapAt(codeOf({op::returnVoid, kNop}), 1), "no path reaches bytecode 1");
  CHECK_THROWS_WITH(mapAt(codeOf({kIconst0, op::jump, 0xff, 0xff}), 0),
                    "paths reach bytecode 0 with different stacks");
}

TEST_CASE("random bytes give a map or damage, and nothing else", "[hotspot][code]") {
  std::mt19937 random(1);
  int mapped = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<uint8_t> bytes(4, kAconstNull);
    for (int i = 0; i < 3; ++i) bytes.push_back(static_cast<uint8_t>(random() % 240));
    bytes.push_back(op::returnVoid);
    try {
      mapped += analyzeReferences(codeOf(bytes), 7).locals.size() == 3 ? 1 : 0;
    } catch (const CorruptData&) {
      continue;
    }
  }
  CHECK(mapped > 0);
}

}  // namespace
}  // namespace jddr::hotspot::execution
