#include "analysis/threads/incident.h"
#include "base/text.h"
#include "support/catch.h"
#include "support/fake_threads.h"

namespace jddr {
namespace {

using test::containing;
using test::ThreadedJvm;

struct CrashedJvm : ThreadedJvm {
  CrashedJvm() {
    addThread("main");
    addThread("culprit", {frameAt("sun.misc.Unsafe", "putLong", 1), frameAt("Buffer", "write", 9)});
    const Registers registers{.pc = 0x5000, .all = {{"rdi", newString("text")}}};
    cause = {DumpCause::Kind::crash, "", 101,
             Fault{"SIGSEGV", "SEGV_MAPERR", 0x18, 101, registers}};
  }
};

TEST_CASE("a crash is the VM's fault, not the dump file's", "[crash]") {
  const CrashedJvm fake;
  Dump dump = fake.image.toDump();
  dump.fault = Fault{.signal = "SIGABRT", .threadId = 100};

  const auto crash =
      nlohmann::json::parse(test::runCommand(*fake.open(dump), "crash --json").out)["crash"];

  CHECK(crash["signal"] == "SIGSEGV");
  CHECK(crash["fault_address"] == "0x18");
  CHECK(crash["thread"] == "culprit");
  CHECK(crash["frames"][1]["method"] == "write");
  CHECK(crash["signature"] == "SIGSEGV in Buffer.write");
  CHECK_THAT(test::runCommand(*fake.open(dump), "triage").out, !containing("SIGABRT"));
}

TEST_CASE("crash explains the fault address and the registers", "[crash]") {
  const std::string text = CrashedJvm().run("crash").out;

  CHECK_THAT(text, containing("0x18: likely a null pointer"));
  CHECK_THAT(text, containing("  object java.lang.String\n"));
}

TEST_CASE("a dump that was asked for has no crash", "[crash]") {
  ThreadedJvm fake;
  CHECK(fake.json("crash").at("crash").is_null());
  CHECK(fake.json("triage")["verdict"] ==
        "No crash: the dump was written on request. No deadlock or other hang was found.");

  fake.cause = {DumpCause::Kind::outOfMemory, "Java heap space"};
  CHECK(fake.json("crash").at("crash").is_null());
  CHECK(fake.json("triage")["verdict"] == "OutOfMemoryError: Java heap space.");
  CHECK(fake.json("triage")["next"][0] == "jddr leaks synthetic");
}

TEST_CASE("without a VM the dump file's own signal is the crash", "[crash]") {
  Dump dump = test::MemoryImage(test::kLittle64).toDump();
  const auto crashWith = [&](const Fault& fault) {
    dump.fault = fault;
    Session session(dump, [](const AddressSpace&) { return std::unique_ptr<Jvm>(); });
    const test::CommandResult result = test::runCommand(session, "crash --json");
    CHECK(result.status == 0);
    return nlohmann::json::parse(result.out).at("crash");
  };

  CHECK(crashWith({"SIGBUS", "BUS_ADRERR", 0x40, 7})["fault_address"] == "0x40");
  CHECK(crashWith({"SIGABRT", "SI_TKILL"})["signal"] == "SIGABRT");
  CHECK(crashWith({"SIGABRT", "SI_USER"}).is_null());
}

TEST_CASE("a signature leaves out what differs between runs and machines", "[crash]") {
  Incident incident{{.kind = DumpCause::Kind::crash, .fault = Fault{"SIGABRT"}}};
  incident.nativeFrames = {
      {.module = "libc.so.6", .moduleOffset = 0x8AEEC},
      {.module = "libjvm.so", .symbol = "VMError::report_and_die(int)"},
      {.module = "libzip.so", .symbol = "Zip::inflate(char*) (.cold)", .symbolOffset = 9}};
  incident.frames = {ThreadedJvm::frameAt("Job$$Lambda$12/0x00007f00", "run", 1)};
  CHECK(signatureOf(incident) == "SIGABRT in libzip.so!Zip::inflate from Job.run");

  incident.nativeFrames[2].guessed = true;
  CHECK(signatureOf(incident) == "SIGABRT in libc.so.6+0x8aeec from Job.run");

  incident.cause = {DumpCause::Kind::outOfMemory, "Cannot reserve 4096 bytes"};
  CHECK(signatureOf(incident) == "OutOfMemoryError: Cannot reserve # bytes");
}

TEST_CASE("triage names the deadlock, and the command to run next", "[triage]") {
  ThreadedJvm fake;
  fake.addThread("a", {fake.frameAt("Bank", "debit", 1)});
  fake.addThread("b", {fake.frameAt("Bank", "credit", 2)});
  fake.blockOnMonitor(0, 1);
  fake.parkOnLock(1, 0);
  Dump dump = fake.image.toDump();
  dump.path = "it's a core";

  const std::string text = test::runCommand(*fake.open(dump), "triage").out;

  CHECK(text.starts_with("Found 1 deadlock, of 2 threads.\n"));
  CHECK_THAT(text, containing("deadlock in Bank.credit, Bank.debit\n"));
  CHECK_THAT(text, containing("Deadlock of \"a\" -> \"b\" -> \"a\" (proved)\n"));
  CHECK_THAT(text, containing("Next: jddr deadlocks 'it'\\''s a core'\n"));
}

TEST_CASE("triage of a damaged dump still answers, and says that it is partial", "[triage]") {
  const CrashedJvm fake;
  Dump dump = fake.image.toDump();
  dump.damage.add("the file is cut short");

  const test::CommandResult result = test::runCommand(*fake.open(dump), "triage");

  CHECK(result.status == 4);
  CHECK_THAT(result.out, containing("in thread \"culprit\". Parts of the dump cannot be read"));
  CHECK_THAT(result.out, containing("the file is cut short"));
}

TEST_CASE("triage honours --redact", "[triage]") {
  CHECK_THAT(CrashedJvm().run("triage").out, containing("java Main"));
  CHECK_THAT(CrashedJvm().run("triage --redact").out, !containing("java Main"));
  CHECK_THAT(CrashedJvm().run("triage --redact --json").out, !containing("java Main"));
}

TEST_CASE("whatis names the most particular thing first", "[whatis]") {
  ThreadedJvm fake;
  fake.addThread("main");
  fake.threads[0].javaStack = {0x7000, 0x8000};
  const Address array = fake.newArray("java.lang.Object[]", 4);
  const Address hole = fake.addHole(32);
  const auto firstAt = [&](Address address) {
    const nlohmann::json place = fake.json("whatis " + hex(address))["places"].at(0);
    return std::vector<nlohmann::json>{place["kind"], place["name"], place["detail"]};
  };
  using Words = std::vector<nlohmann::json>;

  CHECK(firstAt(array) == Words{"object", "java.lang.Object[]", nullptr});
  CHECK(firstAt(array + 8 + 3 * 8) == Words{"object", "java.lang.Object[]", "element 3"});
  CHECK(firstAt(fake.threads[0].object + 8) == Words{"object", "java.lang.Thread", "field name"});
  CHECK(firstAt(hole + 8)[2] == "no object is here");
  CHECK(firstAt(fake.klass("byte[]").address) == Words{"class", "byte[]", nullptr});
  CHECK(firstAt(fake.threads[0].address) == Words{"thread", "\"main\"", nullptr});
  CHECK(firstAt(0x7800) == Words{"stack", "of \"main\"", nullptr});
  CHECK(fake.run("whatis 10").out == "0x10 is in no mapping that the dump has\n");
}

}  // namespace
}  // namespace jddr
