#include "base/parallel.h"

#include "base/errors.h"
#include "support/catch.h"

namespace jddr {

TEST_CASE("tasks finish in order until one says stop", "[base]") {
  std::vector<size_t> finished;
  parallelInOrder(
      4, 1000, [](size_t) {},
      [&](size_t index) {
        finished.push_back(index);
        return index < 3;
      });
  CHECK(finished == std::vector<size_t>{0, 1, 2, 3});
}

TEST_CASE("a task's exception reaches the caller", "[base]") {
  const auto task = [](size_t index) {
    if (index == 7) throw Interrupted();
  };
  CHECK_THROWS_AS(parallelFor(4, 100, task), Interrupted);
}

}  // namespace jddr
