#include "openj9/code/method.h"
#include "support/catch.h"
#include "support/openj9/j9_program.h"

namespace jddr::test {
namespace {

enum : int {
  kIconst0 = 3,
  kLconst0 = 9,
  kLdc = 18,
  kAload = 25,
  kIload0 = 26,
  kAload0 = 42,
  kLstore = 55,
  kAstore = 58,
  kPop = 87,
  kDupX2 = 91,
  kIfeq = 153,
  kGoto = 167,
  kLookupSwitch = 171,
  kReturn = 172,
  kGetStatic = 178,
  kInvokeVirtual = 182,
  kWideAload = 221,
};

/// A method with those bytecodes, and its maps as "101".
class MappedMethod {
 public:
  explicit MappedMethod(J9MethodSpec spec, J9Machine machine = {}) {
    J9Program program(machine);
    spec.name = "Demo.run()V";
    const Address address = program.addMethod(spec).ram;
    session_ = program.open();
    method_ = std::make_unique<openj9::code::Method>(
        openj9::J9MethodPointer(session_->jvm().context(), address));
  }

  std::string locals(uint32_t bci) const { return spell(method_->localsAt(bci)); }
  std::string debuggedLocals(uint32_t bci) const {
    return spell(mapLocals(method_->rom(), bci, openj9::code::LocalsKept::assigned));
  }
  std::string operands(uint32_t bci) const { return spell(method_->operandsAt(bci)); }

 private:
  static std::string spell(const openj9::code::SlotMap& map) {
    std::string bits;
    for (const bool isReference : map) bits += isReference ? '1' : '0';
    return bits;
  }

  std::unique_ptr<Session> session_;
  std::unique_ptr<openj9::code::Method> method_;
};

}  // namespace

TEST_CASE("a local is a reference only while some path will read it as one", "[openj9][code]") {
  const MappedMethod method({.temporaries = 4,
                             .bytecodes = {kIload0,                // 0
                                           kIfeq, u16(6),          // 1
                                           kAload, 1, kPop,        // 4
                                           kLconst0,               // 7
                                           kLstore, 1,             // 8
                                           kAload, 3, kAstore, 2,  // 10
                                           kAload, 2, kPop,        // 14
                                           kGoto, u16(-10)}},      // 17
                            GENERATE(from_range(kAllJ9Machines)));

  CHECK(method.locals(0) == "0101");
  CHECK(method.locals(7) == "0001");
  CHECK(method.locals(14) == "0011");
}

TEST_CASE("under a debugger a local is a reference if every path assigned one", "[openj9][code]") {
  const MappedMethod method({.temporaries = 3,
                             .bytecodes = {kAload0, kAstore, 1,      // 0
                                           kAload0, kAstore, 2,      // 3
                                           kIconst0, kIfeq, u16(6),  // 6
                                           kLconst0, kLstore, 0,     // 10
                                           kReturn}});               // 13

  CHECK(method.debuggedLocals(0) == "000");
  CHECK(method.debuggedLocals(10) == "011");
  CHECK(method.debuggedLocals(13) == "001");
  CHECK(method.locals(13) == "000");
}

TEST_CASE("a local that only a handler reads is live inside its range", "[openj9][code]") {
  const MappedMethod method({.temporaries = 1,
                             .bytecodes = {0, 0, kReturn, kPop, kAload0, kReturn},
                             .handlers = {{1, 2, 3}}});

  CHECK(method.locals(0) == "1");
  CHECK(method.locals(2) == "0");
  CHECK(method.operands(3) == "1");
}

TEST_CASE("every arm of a switch is followed, to locals past the 64th", "[openj9][code]") {
  const MappedMethod method({.temporaries = 70,
                             .bytecodes = {kIconst0, kLookupSwitch, 0, 0,      // 0
                                           u32(19), u32(1), u32(42), u32(20),  // 4
                                           kReturn,                            // 20
                                           kWideAload, u16(68), 0, kReturn}},  // 21
                            GENERATE(from_range(kAllJ9Machines)));

  CHECK(method.locals(0) == std::string(68, '0') + "10");
}

TEST_CASE("operands take their types from constants, calls and shuffles", "[openj9][code]") {
  const MappedMethod method({.bytecodes = {kGetStatic, u16(2),          // 0
                                           kLdc, 3,                     // 3
                                           kDupX2, kIconst0, kLconst0,  // 5
                                           kInvokeVirtual, u16(4),      // 8
                                           kReturn},                    // 11
                             .constants = {"wide D", "\"text\"", "call (IJ)[I"}},
                            GENERATE(from_range(kAllJ9Machines)));

  CHECK(method.operands(5) == "001");
  CHECK(method.operands(8) == "1001000");
  CHECK(method.operands(11) == "1001");
}

TEST_CASE("arguments are mapped from a descriptor", "[openj9][code]") {
  using openj9::code::SlotMap;
  CHECK(openj9::code::mapArguments("(J[[DLa/B;Z[La;)V", true) ==
        SlotMap{true, false, false, true, true, false, true});
  CHECK(openj9::code::mapArguments("(La/B", false) == SlotMap{true});
}

TEST_CASE("bytecodes that make no sense are damage", "[openj9][code]") {
  CHECK_THROWS_WITH(MappedMethod({.temporaries = 1, .bytecodes = {kGoto, u16(99)}}).locals(0),
                    containing("leaves the method"));
  CHECK_THROWS_WITH(MappedMethod({.temporaries = 1, .bytecodes = {203}}).locals(0),
                    containing("203 is no opcode"));
  CHECK_THROWS_WITH(MappedMethod({.bytecodes = {kPop, kReturn}}).operands(1),
                    containing("underflows"));
}

}  // namespace jddr::test
