#include "base/diagnostics.h"

#include "support/catch.h"

namespace jddr {

TEST_CASE("a warning leaves the answer complete, and damage does not", "[base]") {
  Diagnostics diagnostics;
  diagnostics.warn("a library does not match");
  CHECK(diagnostics.complete());

  CHECK_FALSE(diagnostics.attempt("thread main", [] { throw CorruptData(0x10, "no frame"); }));

  CHECK_FALSE(diagnostics.complete());
  CHECK(diagnostics[1] == Diagnostic{0x10, "thread main: no frame"});
}

TEST_CASE("repeats are dropped, and a flood is counted", "[base]") {
  Diagnostics diagnostics;
  diagnostics.add(0, "damaged");
  for (Address address = 0; address < Diagnostics::kMaxEntries + 5; ++address)
    diagnostics.add(address, "damaged");

  CHECK(diagnostics.size() == Diagnostics::kMaxEntries);
  CHECK(diagnostics.unlisted() == 5);
}

}  // namespace jddr
