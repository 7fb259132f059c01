#include "dump/faults.h"
#include "openj9/openj9.h"
#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {
namespace {

/// Like every dump that the VM writes on Linux, it comes from a child that died of SIGSEGV.
struct ForkedDump {
  ForkedDump() { thread = J9Stack(program).giveToNewThread("culprit"); }

  void trigger(uint64_t event, Address exception = 0) {
    program.ras().set("tid", 77);
    const Address handle = program.makeWords({exception});
    // The VM's address is all over a real stack.
    program.at("J9RASdumpContext", cStack).set({{"javaVM", program.javaVm()}, {"eventFlags", 4}});
    program.at("J9RASdumpContext", cStack + 64)
        .set({{"javaVM", program.javaVm()},
              {"onThread", thread},
              {"eventFlags", event},
              {"eventData", program.make("J9RASdumpEventData", {{"exceptionRef", handle}})}});
  }

  DumpCause read() {
    Dump dump = program.finish();
    dump.threads = {{999, Registers{.sp = cStack}}};
    dump.fault = linuxFault(11, 0, std::nullopt);
    Session session(std::move(dump), [](const auto& memory) { return openj9::findJvm(memory); });
    return session.jvm().threads().dumpCause(diagnostics);
  }

  J9Program program;
  Address thread = 0;
  Address cStack = program.allocate(256);
  Diagnostics diagnostics;
};

}  // namespace

TEST_CASE_METHOD(ForkedDump, "a crash has the signal and registers that the VM recorded",
                 "[openj9][cause]") {
  const Address text = program.allocateText(
      "J9Generic_Signal_Number=00000028 Signal_Number=00000007 Signal_Code=00000002\n"
      "Handler1=00007F2233C3E0A5 InaccessibleAddress=0000000000001230\n"
      "RDI=0000000000001230 R8=000000000000002A\nRIP=00007F2233D4A2B4 RSP=00007F2212345678\n"
      "xmm0=0000000000000000 (f: 0.000000, d: 0.000000e+00)\nModule=/a b/libj9vm29.so\n");
  program.ras().set("crashInfo",
                    program.make("J9RASCrashInfo", {{"failingThreadID", 77}, {"gpInfo", text}}));

  const DumpCause cause = read();

  CHECK(cause.kind == DumpCause::Kind::crash);
  CHECK(cause.nativeThreadId == 77);
  const Fault fault = cause.fault.value_or(Fault());
  CHECK(fault.signal == "SIGBUS");
  CHECK(fault.address == 0x1230);
  const Registers registers = fault.registers.value_or(Registers());
  CHECK(registers.pc == 0x7F2233D4A2B4);
  CHECK(registers.sp == 0x7F2212345678);
  CHECK(registers.named("r8") == 42);
}

TEST_CASE_METHOD(ForkedDump, "an abort has its registers where the handler took no siginfo",
                 "[openj9][cause][releases]") {
  cStack = program.allocate(2048);
  trigger(0x20000);
  const Address frame = cStack + 256, pc = 0x7F00'1234;
  const uint64_t argument = GENERATE(6U, 7U);
  // rdi, rsi, rdx, rcx, rsp, rip, the code segment, and the pointer to the floating-point state.
  for (const auto& [index, value] : std::map<uint64_t, uint64_t>{{8, 70},
                                                                 {9, 77},
                                                                 {12, argument},
                                                                 {14, pc},
                                                                 {15, cStack + 2040},
                                                                 {16, pc},
                                                                 {18, 0x33},
                                                                 {23, frame + 448}})
    program.writeWord(frame + 40 + 8 * index, value);
  if (argument == 6) program.writeWord(frame + 304, GENERATE(0U, 8U));  // Stale, and like SIGFPE.

  const Fault fault = read().fault.value_or(Fault());

  CHECK(fault.signal == "SIGABRT");
  CHECK(fault.registers.value_or(Registers()).pc == (argument == 6 ? pc : 0));
}

TEST_CASE_METHOD(ForkedDump, "a dump on request is no crash, whatever the file says",
                 "[openj9][cause]") {
  trigger(0x100000);

  const DumpCause cause = read();

  CHECK(cause.kind == DumpCause::Kind::requested);
  CHECK_FALSE(cause.fault);
  CHECK(diagnostics.empty());
}

TEST_CASE_METHOD(ForkedDump, "the event that triggered a dump is found on the dumping stack",
                 "[openj9][cause]") {
  const auto throwing = [&](const std::string& name) {
    const Record base = program.addSmallClass("java/lang/Throwable", "detailMessage");
    const J9ClassSpec thrown{.name = name, .bytes = 8, .referenceOffsets = {4}, .super = base};
    trigger(0x40000, program.newObject(program.addClass(thrown)));
    return read();
  };
  SECTION("an OutOfMemoryError") {
    const DumpCause cause = throwing("java/lang/OutOfMemoryError");
    CHECK(cause.kind == DumpCause::Kind::outOfMemory);
    CHECK(cause.nativeThreadId == 77);
  }
  SECTION("another exception") {
    const DumpCause cause = throwing("java/lang/StackOverflowError");
    CHECK(cause.kind == DumpCause::Kind::requested);
    CHECK(cause.message.redacted() == "java.lang.StackOverflowError");
  }
  SECTION("an abort") {
    trigger(0x20000);
    CHECK(read().fault.value_or(Fault()).signal == "SIGABRT");
  }
  SECTION("a failed assertion") {
    trigger(0x80000);
    CHECK(read().kind == DumpCause::Kind::crash);
  }
}

TEST_CASE_METHOD(ForkedDump, "a reason that cannot be found is reported", "[openj9][cause]") {
  program.ras().set("tid", 77);

  CHECK_FALSE(read().fault);
  CHECK_FALSE(diagnostics.complete());
}

TEST_CASE_METHOD(ForkedDump, "the file's own signal counts if the VM did not write the dump",
                 "[openj9][cause]") {
  CHECK(read().fault.value_or(Fault()).signal == "SIGSEGV");
}

}  // namespace jddr::test
