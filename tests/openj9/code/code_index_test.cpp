#include "openj9/code/code_index.h"

#include "support/catch.h"
#include "support/openj9/j9_stack.h"

namespace jddr::test {

TEST_CASE("each pc finds its own body, even in a shared bucket", "[openj9][code]") {
  J9Program program(GENERATE(from_range(kJitMachines)));
  const J9Method method = program.addMethod({.name = "Demo.run()V"});
  std::vector<J9Body> bodies;
  while (bodies.size() < 4) bodies.push_back(program.compile({.method = method.ram}));
  const auto session = program.open();
  const openj9::code::CodeIndex code(openj9::javaVm(session->jvm()));
  Diagnostics diagnostics;

  for (const J9Body& body : bodies)
    for (const Address pc : {body.start, body.start + J9BodySpec::kCodeBytes - 1})
      CHECK(code.compiledAt(pc)->metadata().address() == body.metadata.address());
  CHECK(code.compiledAt(bodies.back().start + J9BodySpec::kCodeBytes) == nullptr);
  CHECK(code.compiledBodies(diagnostics).size() == 4);
  CHECK(diagnostics.empty());
}

TEST_CASE("methods, bytecodes and compiled code are located", "[openj9][code]") {
  J9Program program;
  const J9Method method = program.addMethod({.name = "a/Demo.run()V"});
  const J9Body body = program.compile({.method = method.ram});
  const auto session = program.open();
  const auto describe = [&](Address address) {
    const auto place = session->jvm().threads().locateCode(address);
    return place ? place->kind + " " + place->name : "nothing";
  };

  CHECK(describe(method.ram + 8) == "method a.Demo.run()V");
  CHECK(describe(method.bytecodes + 31) == "bytecode a.Demo.run()V");
  CHECK(describe(body.start + 5) == "compiled code a.Demo.run()V");
  CHECK(describe(J9Program::kBase) == "nothing");
}

}  // namespace jddr::test
