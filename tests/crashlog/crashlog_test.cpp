#include "crashlog/crashlog.h"

#include <nlohmann/json.hpp>

#include "dump/read_dump.h"
#include "support/catch.h"
#include "support/crash_logs.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

nlohmann::json answerFrom(std::string_view text, const std::string& command) {
  Dump dump = crashlog::described(
      readDump({reinterpret_cast<const uint8_t*>(text.data()), text.size()}, "log"));
  const Source& source = dump.format == DumpFormat::hsErr ? errorLog() : javacore();
  Session session(std::move(dump), crashlog::openJvm, source);
  return nlohmann::json::parse(runCommand(session, command + " --json").out);
}

}  // namespace

TEST_CASE("an hs_err file of Windows and JDK 8 is read", "[crashlog]") {
  nlohmann::json triage = answerFrom(kWindowsErrorLog, "triage");

  CHECK(triage["complete"] == true);
  CHECK(triage["signature"] == "EXCEPTION_ACCESS_VIOLATION in shop.dll+0x1234 from shop.Till.scan");
  CHECK(triage["crash"]["fault_address"] == "0x18");
  CHECK(triage["crash"]["thread"] == "till \"3\"");
  CHECK(triage["crash"]["registers"]["r8"] == "0x2a");
  CHECK(triage["crash"]["frames"][1]["type"] == "compiled");
  CHECK(triage["dump"]["operating_system"] == "windows");
  CHECK(triage["dump"]["modules"][0]["name"] == "shop.dll");
  CHECK(triage["vm"]["java_version"] == "1.8.0_392");
  CHECK(triage["vm"]["gc"] == "parallel");
  CHECK(answerFrom(kWindowsErrorLog, "flags")["flags"][0]["value"] == "1g");
  CHECK(answerFrom(kWindowsErrorLog, "events")["events"][0]["seconds"] == 1.25);
  CHECK(answerFrom(kWindowsErrorLog, "events --redact")["events"][0]["message"] == "(redacted)");
}

TEST_CASE("an hs_err file of macOS is read, and a function's name loses its signature",
          "[crashlog]") {
  nlohmann::json triage = answerFrom(kMacErrorLog, "triage");

  CHECK(triage["signature"] ==
        "SIGBUS in libshop.dylib!shop::Till<int (*)(int)>::scan<char> from shop.Till.scan");
  CHECK(triage["crash"]["code"] == "BUS_ADRALN");
  CHECK(triage["dump"]["architecture"] == "aarch64");
  CHECK(triage["dump"]["operating_system"] == "macos");
}

TEST_CASE("a javacore has a deadlock through both kinds of lock, and events across midnight",
          "[crashlog]") {
  nlohmann::json triage = answerFrom(kDeadlockedJavacore, "triage");
  nlohmann::json threads = answerFrom(kDeadlockedJavacore, "threads")["threads"];

  CHECK(triage["signature"] == "deadlock in shop.Bank.credit, shop.Bank.debit");
  CHECK(triage["vm"]["gc"] == "balanced");
  CHECK(threads[0]["frames"][0]["line"] == 30);
  CHECK(threads[0]["id"] == 0x15);
  CHECK(threads[1]["id"].is_null());
  CHECK(answerFrom(kDeadlockedJavacore, "events")["events"][0]["seconds"] == 8.0);
}

TEST_CASE("a log that is cut anywhere is partial", "[crashlog]") {
  const std::string_view text = GENERATE(kWindowsErrorLog, kMacErrorLog, kDeadlockedJavacore);
  for (size_t length = 90; length + 150 < text.size(); length += 7)
    CHECK(answerFrom(text.substr(0, length), "triage")["complete"] == false);
}

}  // namespace jddr::test
