#include <fstream>

#include "support/catch.h"
#include "support/dump_files.h"
#include "support/fake_threads.h"

namespace jddr {

TEST_CASE("text is confidential unless it is said to be plain", "[commands]") {
  const DumpText text =
      DumpText::format("{} {} {}", "ours", DumpText("theirs"), DumpText::plain("the VM's"));
  CHECK(text.unredacted() == "ours theirs the VM's");
  CHECK(text.redacted() == "ours (redacted) the VM's");
}

TEST_CASE("the message of a dump's cause is redacted wherever it is quoted", "[commands]") {
  test::ThreadedJvm vm;
  vm.addThread("main", {test::ThreadedJvm::frameAt("Main", "run", 3)});
  vm.cause = {
      GENERATE(DumpCause::Kind::crash, DumpCause::Kind::outOfMemory, DumpCause::Kind::requested),
      "the password is swordfish", 100};
  const test::TestFolder folder;
  const std::string path = folder.path() + "/written";
  const auto quotesIt = [&](const std::string& line) {
    std::filesystem::remove(path);
    const test::CommandResult result = vm.run(line);
    std::ifstream in(path);
    return (result.out + result.errors + std::string(std::istreambuf_iterator<char>(in), {}))
               .find("swordfish") != std::string::npos;
  };

  for (const std::string& line : std::vector<std::string>{
           "crash", "crash --json", "triage", "triage --json", "check --no-crash --csv",
           "check --no-crash --junit " + path, "report -o " + path}) {
    CAPTURE(line);
    CHECK(quotesIt(line));
    CHECK_FALSE(quotesIt(line + " --redact"));
  }
}

}  // namespace jddr
