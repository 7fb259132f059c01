#include <fstream>
#include <sstream>

#include "report/excerpts.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/fake_threads.h"

namespace jddr {
namespace {

using test::containing;

/// A cache of 16 bytes, which holds an array of 88 with ten entries of 16. One more entry is dead.
struct GatedJvm : test::ThreadedJvm {
  GatedJvm() {
    defineClass("app.Cache", {{"entries"}});
    defineClass("app.Entry", {{"value", "J"}});
    const Address cache = newObject("app.Cache");
    const Address entries = newArray("java.lang.Object[]", 10);
    for (uint64_t index = 0; index < 10; ++index)
      setElement(entries, index, newObject("app.Entry"));
    set(cache, "entries", entries);
    addRoot(cache);
    for (const Class& each : classes) addRoot(each.mirror, RootKind::systemClass);
    newObject("app.Entry");
  }

  int check(const std::string& options) const { return run("check " + options).status; }
  std::string saveBaseline(const std::string& options = "") const {
    return " --baseline " + folder.write("base.json", run("histo --json " + options).out);
  }
  std::string written() const {
    return (std::ostringstream() << std::ifstream(output).rdbuf()).str();
  }

  test::TestFolder folder;
  std::string output = folder.path() + "/output";
};

TEST_CASE("a limit may be reached but not passed", "[gates]") {
  const GatedJvm fake;
  const auto [rule, amount] =
      GENERATE(table<std::string, uint64_t>({{"--max-instances app.Entry=", 11},
                                             {"--live --max-instances app/Entry=", 10},
                                             {"--max-instances app.*=", 12},
                                             {"--max-bytes Entry=", 176},
                                             {"--max-retained app.Cache=", 264}}));

  CHECK(fake.check(rule + std::to_string(amount)) == 0);
  CHECK(fake.check(rule + std::to_string(amount - 1)) == 1);
}

TEST_CASE("the heap's limit is on the total that histo gives", "[gates]") {
  const GatedJvm fake;
  const auto bytes = fake.json("histo")["total"]["bytes"].get<uint64_t>();

  CHECK(fake.check("--max-heap " + std::to_string(bytes)) == 0);
  CHECK(fake.check("--max-heap " + std::to_string(bytes - 1)) == 1);
}

TEST_CASE("every broken rule is a failure that says what was found", "[gates]") {
  const nlohmann::json answer = GatedJvm().json(
      "check --max-instances app.Entry=5 --max-instances app.Cache=1 --max-heap 1 --no-deadlocks "
      "--no-crash");

  CHECK(answer["passed"] == false);
  CHECK(answer["rules"].size() == 5);
  REQUIRE(answer["failures"].size() == 2);
  CHECK(answer["failures"][0]["rule"] == "max-instances");
  CHECK(answer["failures"][0]["message"] == "app.Entry has 11 instances, over the limit of 5");
}

TEST_CASE("a rule on a class that the dump lacks fails, unless that is allowed", "[gates]") {
  const GatedJvm fake;

  CHECK(fake.check("--max-instances app.Enrty=100") == 1);
  CHECK_THAT(fake.run("check --max-instances app.Enrty=100").out,
             containing("did you mean 'app.Entry'"));
  CHECK(fake.check("--max-instances app.Enrty=100 --allow-missing") == 0);
}

TEST_CASE("a rule that is typed wrongly is wrong usage", "[gates]") {
  const std::string options =
      GENERATE("", "--live", "--max-instances app.Entry", "--max-instances =5",
               "--max-instances app.Entry=-1", "--max-instances app.Entry=5%", "--max-heap big",
               "--max-heap a=1", "--max-growth 5%");

  CHECK(GatedJvm().check(options) == 2);
}

TEST_CASE("growth is judged against a saved histogram", "[gates]") {
  GatedJvm fake;
  const std::string baseline = fake.saveBaseline();
  CHECK(fake.check("--max-growth 0%" + baseline) == 0);

  for (int count = 0; count < 11; ++count) fake.newObject("app.Entry");
  CHECK(fake.check(baseline) == 1);
  CHECK_THAT(fake.run("check" + baseline).out, containing("most of all app.Entry +176 bytes"));
  CHECK(fake.check("--max-growth 176" + baseline) == 0);
  CHECK(fake.check("--max-growth 175" + baseline) == 1);
  CHECK(fake.check("--max-growth app.Entry=100%" + baseline) == 0);
  CHECK(fake.check("--max-growth app.Entry=99.5%" + baseline) == 1);
  CHECK(fake.check("--max-growth app.Cache=0" + baseline) == 0);
}

TEST_CASE("a baseline that counts something else is refused", "[gates]") {
  const GatedJvm fake;

  CHECK(fake.check("--live" + fake.saveBaseline("--live")) == 0);
  CHECK(fake.check("--live" + fake.saveBaseline()) == 2);
  CHECK(fake.check(fake.saveBaseline("--live")) == 2);
  CHECK(fake.check(fake.saveBaseline("--class app.Entry")) == 2);
  CHECK(fake.check(fake.saveBaseline("--limit 1")) == 0);
  CHECK(fake.check("--max-growth app.Cache=0" + fake.saveBaseline("--limit 1")) == 2);
}

TEST_CASE("a partial dump never passes", "[gates]") {
  const GatedJvm fake;
  Dump dump = fake.image.toDump();
  dump.damage.add("the file is cut short");

  const auto result =
      test::runCommand(*fake.open(dump), "check --max-heap 1g --json --junit " + fake.output);

  CHECK(result.status == 4);
  CHECK(nlohmann::json::parse(result.out)["failures"][0]["rule"] == "whole-dump");
  CHECK_THAT(fake.written(), containing(R"(tests="2" failures="0" errors="1")"));
  CHECK(test::runCommand(*fake.open(dump), "check --max-heap 1").status == 1);
}

TEST_CASE("text from a dump stays text in JUnit XML", "[gates]") {
  GatedJvm fake;
  fake.addThread("<a>&\"\x01\xFF\uFFFF");
  fake.parkOnLock(0, 0);

  CHECK(fake.check("--no-deadlocks --junit " + fake.output) == 1);
  CHECK_THAT(
      fake.written(),
      containing(
          "<failure message=\"1 deadlock: &quot;&lt;a&gt;&amp;&quot;\\u0001\\xff\uFFFD&quot;"));
}

TEST_CASE("text from a dump stays text in the HTML report", "[report]") {
  GatedJvm fake;
  fake.addThread("</script><img src=x> /* SCRIPT */ \"DATA\" <!--");

  REQUIRE(fake.run("report -o " + fake.output).status == 0);

  CHECK_THAT(fake.written(),
             containing(R"(\u003c/script>\u003cimg src=x> /* SCRIPT */ \"DATA\" \u003c!--)"));
  CHECK_THAT(fake.written(), !containing("<img"));
}

TEST_CASE("objects too small for the treemap share a tile for their class", "[report]") {
  GatedJvm fake;
  fake.addRoot(fake.newArray("byte[]", 100'000));

  fake.run("report -o " + fake.output);

  CHECK_THAT(fake.written(), containing(R"("10 \u00d7 app.Entry")") && containing(R"("entries")"));
}

TEST_CASE("the page folds a recursion, and stays small with many different stacks", "[report]") {
  GatedJvm fake;
  const auto addStack = [&](const std::string& name, size_t depth, size_t period) {
    fake.addThread(name);
    std::vector<Frame>& frames = fake.frames[fake.threads.back().address];
    for (size_t index = 0; index < depth; ++index)
      frames.push_back({.className = name, .method = fmt::format("call{}", index % period)});
  };
  addStack("deep", 20'000, 2);
  addStack("unruly", 1000, 1000);
  for (int index = 0; index < 600; ++index) addStack(fmt::format("{:x<300}", index), 20, 20);

  REQUIRE(fake.run("report -o " + fake.output).status == 0);

  const std::string page = fake.written();
  CHECK(page.find("a recursion: the 2 lines above, 10,000 times") != std::string::npos);
  CHECK(page.find("600 lines left out") != std::string::npos);
  CHECK(page.size() < 1'500'000);
}

TEST_CASE("a dump's text is code in the Markdown summary", "[report]") {
  GatedJvm fake;
  fake.info.commandLine = "java ``` `x` @all\n# [link](there) <b>";

  const test::CommandResult result = fake.run("report --markdown");

  CHECK(result.status == 0);
  CHECK_THAT(result.out,
             Catch::StartsWith("## jddr: no crash or hang\n") &&
                 containing(R"(- Command line: ```` java ``` `x` @all\n# [link](there) <b> ````)"));
  CHECK(fake.run("report").status == 2);
}

TEST_CASE("diagnostics that differ only in numbers and names stand once", "[report]") {
  Diagnostics diagnostics;
  diagnostics.warn("a guess");
  diagnostics.add(0x10, R"(the stack of "a" stops at 0x7f10, after 1,024 frames)");
  diagnostics.add(0x20, R"(the stack of "b c" stops at 0xffe, after 3 frames)");
  diagnostics.add("the report lacks 'histo': no heap");
  diagnostics.add("the report lacks 'leaks': no heap");

  std::vector<std::pair<std::string, uint64_t>> folded;
  for (const CountedDiagnostic& each : foldedDiagnostics(diagnostics))
    folded.emplace_back(each.message, each.count);

  CHECK(folded == decltype(folded){{diagnostics[1].message, 2}, {"no heap", 1}, {"a guess", 1}});
}

TEST_CASE("the HTML report honours --redact", "[report]") {
  const GatedJvm fake;

  fake.run("report -o " + fake.output);
  CHECK_THAT(fake.written(), containing("java Main"));
  fake.run("report --redact -o " + fake.output);
  CHECK_THAT(fake.written(), !containing("java Main") && containing("app.Cache"));
}

}  // namespace
}  // namespace jddr
