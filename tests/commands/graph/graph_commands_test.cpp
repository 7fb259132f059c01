#include <fmt/format.h>

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_graph.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

/// `target` is at the end of a chain from a static field, and in an array on a stack.
struct ChainedJvm : FakeJvm {
  ChainedJvm() {
    defineClass("java.lang.ref.Reference", {{"referent"}}).strength = ReferenceStrength::weak;
    defineClass("Link", {{"next"}});
    head = target = newString("secret");
    for (int i = 0; i < 50; ++i) {
      const Address link = newObject("Link");
      set(link, "next", std::exchange(head, link));
    }
    holdInStatic(*this, "Main", "chain", head);
    threads.push_back({.name = "worker", .address = 0x7000});
    frames[0x7000] = {{.className = "Main", .method = "run", .file = "Main.java", .line = 12}};
    array = newHolder(*this, {0, target, newString("secret")});
    roots.push_back({RootKind::stack, array, 0, threads.data(), 0});
    weaklyHeld = newObject("java.lang.Object");
    const Address reference = newObject("java.lang.ref.Reference");
    set(reference, "referent", weaklyHeld);
    addRoot(reference);
  }

  CommandResult run(const std::string& command, Address address = 0, std::string_view more = "") {
    return runCommand(*open(), fmt::format("{} {} {}", command, address ? hex(address) : "", more));
  }

  Address head;
  Address target;
  Address array;
  Address weaklyHeld;
};

}  // namespace

TEST_CASE_METHOD(ChainedJvm, "path gives the shortest path, with its thread", "[graph]") {
  CHECK(run("path", target).out ==
        fmt::format("Root: stack of thread \"worker\", in Main.run (Main.java:12)\n"
                    "  {}  java.lang.Object[] [1]\n  {}  java.lang.String\n",
                    hex(array), hex(target)));
  CHECK_THAT(run("path", target, "--json").out, containing(R"("thread":"worker")"));
  CHECK_THAT(run("path", head, "--json").out,
             containing(R"("class":"Main","field":"chain","static":true)"));
}

TEST_CASE_METHOD(ChainedJvm, "path --all gives a path for each holder, folded in text", "[graph]") {
  const std::string text = run("path", target, "--all").out;

  CHECK_THAT(text, containing("Object[] [1]"));
  CHECK_THAT(text, containing(fmt::format(
                       "static Main.chain\n  {}  Link .next\n  ... 49 steps more like this\n",
                       hex(head))));
  CHECK_THAT(run("path", target, "--all --limit 1").out, containing("(1 of 2 paths;"));
}

TEST_CASE_METHOD(ChainedJvm, "a dead object has no path, unless weak ones count", "[graph]") {
  const CommandResult result = run("path", weaklyHeld, "--json");

  CHECK(result.status == 0);
  CHECK_THAT(result.out, containing(R"("root":null,"path":null)"));
  CHECK_THAT(run("path", weaklyHeld, "--weak").out, containing(".referent (not strong)"));
  CHECK_THAT(run("referrers", weaklyHeld, "--json").out,
             containing(R"("field":"referent","static":false,"strong":false,"live":true)"));
  CHECK_THAT(run("dominators", weaklyHeld, "--json").out, containing(R"("objects":[])"));
}

TEST_CASE_METHOD(ChainedJvm, "an address that is no object is refused, with a hint", "[graph]") {
  const std::string command = GENERATE("path", "referrers", "dominators");

  CHECK(run(command, 0x1234).status == 3);
  CHECK_THAT(run(command, target + 8).errors,
             containing("inside the java.lang.String at " + hex(target)));
}

TEST_CASE_METHOD(ChainedJvm, "roots filters by kind, however it is typed", "[graph]") {
  const std::string json = run("roots --json --kind JNI-Global").out;

  CHECK_THAT(json, containing(R"("kinds":{"jni_global":1})"));
  CHECK_THAT(json, !containing("worker"));
  CHECK(run("roots --kind heap").status == 2);
}

TEST_CASE_METHOD(ChainedJvm, "dominators lists the top level or an object's children", "[graph]") {
  const auto row = [](Address address, uint64_t retained) {
    return fmt::format(
        R"("objects":[{{"address":"{}","class":"Link","bytes":16,"retained_bytes":{},)",
        hex(address), retained);
  };

  CHECK_THAT(run("dominators", klass("Main").mirror, "--json").out, containing(row(head, 808)));
  CHECK_THAT(run("dominators --limit 1").out, containing("class Main"));
}

TEST_CASE_METHOD(ChainedJvm, "leaks takes a share with or without its sign", "[graph]") {
  CHECK_THAT(run("leaks --min-share 50%").out, containing("Suspect 1: One Link retains 808 bytes"));
  CHECK_THAT(run("leaks --min-share 99 --json").out, containing(R"("suspects":[])"));
  CHECK(run("leaks --min-share 0").status == 2);
}

TEST_CASE_METHOD(ChainedJvm, "no text of a string is shown when it is redacted", "[graph]") {
  const std::string command = GENERATE("waste", "waste --json", "dominators", "dominators --json");

  CHECK_THAT(run(command).out, containing("secret"));
  CHECK_THAT(run(command + " --redact").out, !containing("secret"));
}

}  // namespace jddr::test
