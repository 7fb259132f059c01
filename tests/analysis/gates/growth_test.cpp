#include "analysis/gates/baseline.h"
#include "support/catch.h"

namespace jddr {
namespace {

TEST_CASE("a hidden class's name loses its address", "[gates]") {
  CHECK(stableClassName("Main$$Lambda$1/0x0000000800c00a00") == "Main$$Lambda$1");
  CHECK(stableClassName("Main$$Lambda$1/1831932724[]") == "Main$$Lambda$1[]");
  CHECK(stableClassName("Main$$Lambda+0x00007f00") == "Main$$Lambda");
  CHECK(stableClassName("java.util.Map$Entry[][]") == "java.util.Map$Entry[][]");
}

TEST_CASE("histograms are compared by name, with classes that came and went", "[gates]") {
  const Histogram before{{{"Gone", {1, 16}}, {"Grown", {1, 24}}, {"A$$Lambda/0x1", {1, 8}}}};
  const Histogram after{{{"Grown", {3, 72}}, {"New", {4, 64}}, {"A$$Lambda/0x2", {1, 8}}}};

  std::vector<std::tuple<std::string, int64_t, int64_t>> deltas;
  for (const ClassGrowth& row : compareHistograms(before, after))
    deltas.emplace_back(row.name, row.instancesDelta(), row.bytesDelta());

  CHECK(deltas ==
        decltype(deltas){{"New", 4, 64}, {"Grown", 2, 48}, {"A$$Lambda", 0, 0}, {"Gone", -1, -16}});
}

}  // namespace
}  // namespace jddr
