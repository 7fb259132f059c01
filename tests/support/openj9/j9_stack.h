#pragma once

#include "support/openj9/j9_program.h"

namespace jddr::test {

/// The machines that have a compiler: x86-64 with and without compression, x86 and s390x.
constexpr std::array<J9Machine, 4> kJitMachines{
    {{kLittle64, true}, {kLittle64, false}, {kLittle32, false}, {kBig64, true, 3}}};

/// Builds a Java stack as the VM does, from the outermost frame in. It starts as a new thread's
/// does: with an empty JNI frame and a call-in.
class J9Stack {
 public:
  using Words = std::vector<uint64_t>;

  // The kinds of resolve frame.
  static constexpr uint64_t kStaticResolve = 0x100000;
  static constexpr uint64_t kDataResolve = 0x300000;
  static constexpr uint64_t kVirtualResolve = 0x500000;
  static constexpr uint64_t kStackOverflow = 0x700000;

  explicit J9Stack(J9Program& program);

  /// Enters a method and runs it to `bci`. `locals` has all of them, a locked object last.
  J9Stack& interpret(const J9Method& method, unsigned bci, const Words& locals = {});
  /// Enters a compiled body and runs it to a call that returns to `offset`. The first of `slots`
  /// is the lowest mapped one.
  J9Stack& runCompiled(const J9Body& body, uint64_t offset, const Words& slots = {},
                       const Words& arguments = {});
  /// A JNI method that the interpreter called, or an internal one that compiled code called.
  J9Stack& callNative(const J9Method& method, const Words& arguments = {},
                      const Words& references = {});
  J9Stack& callJniDirectly(const J9Method& method);
  /// Compiled code calls a helper, with `glue` pushed in between.
  J9Stack& resolve(uint64_t kind, const Words& glue = {}, const Words& parameters = {});
  J9Stack& callIn();
  J9Stack& push(const Words& words);
  J9Stack& pop(unsigned slots);
  /// The innermost bytecode frame has run monitorenter.
  J9Stack& lock(Address object);

  /// Where the last call out of compiled code saved a register.
  Address savedRegister(unsigned number) const;
  Address sp() const { return sp_; }
  Address base() const { return base_; }
  Address compiledPc() const { return compiledPc_; }

  /// Makes this the stack of a J9VMThread, or of a new one of that name, whose id is `nativeId`.
  Record giveTo(const Record& thread);
  Record giveToNewThread(const std::string& name, uint64_t nativeId = 77);
  Record toContinuation();

 private:
  struct I2jState {
    Address returnSp = 0;
    Address arg0 = 0;
    Address literals = 0;
    Address pc = 0;
  };

  void pushSaved(uint64_t tag = 0);
  void enterSpecial(uint64_t type, Address arg0);
  void writeI2jState(const Record& record) const;
  FieldValues registers() const;
  uint64_t word() const { return program_.wordBytes(); }

  J9Program& program_;
  AddressRange range_;
  Address sp_;
  Address pc_ = 0;
  Address literals_ = 0;
  Address arg0_ = 0;
  Address base_ = 0;
  Address compiledPc_ = 0;  ///< Not 0 while the innermost frame is compiled.
  Address j2iFrame_ = 0;
  Address storage_ = 0;
  Address olderStorage_ = 0;
  Address savedRegisters_ = 0;
  Address monitorRecords_ = 0;
  I2jState i2j_;
};

/// "Demo.run:103 compiled" for each frame of the thread of that name, with " guessed" and "
/// hidden".
std::vector<std::string> describeFrames(const Jvm& jvm, const Thread& thread,
                                        Diagnostics& diagnostics);
const Thread& threadNamed(const Jvm& jvm, std::string_view name);
/// The objects that each frame's slots refer to, by role.
std::vector<std::multimap<std::string, Address>> referencesOf(const Jvm& jvm, const Thread& thread);

}  // namespace jddr::test
