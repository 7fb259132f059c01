#include "analysis/verify.h"

#include "analysis/answers/inquiry.h"
#include "support/catch.h"
#include "support/fake_jvm.h"

namespace jddr {
namespace {

/// A chain of live links, and a dead one after it.
struct ChainHeap {
  ChainHeap() {
    fake.defineClass("Link", {{"next"}, {"shared", "Ljava/lang/Object;", true}});
    for (Address& link : links) link = fake.newObject("Link");
    for (size_t i = 1; i < links.size(); ++i) fake.set(links[i - 1], "next", links[i]);
    fake.addRoot(links[0]);
    dead = fake.newObject("Link");
  }

  std::vector<Problem> problems() {
    const auto session = fake.open();
    return verifyHeap(session->jvm(), work,
                      [&]() -> const Marking& { return markingOf(*session, work); })
        .problems;
  }

  test::FakeJvm fake;
  std::array<Address, 8> links{};
  Address dead = 0;
  Work work;
};

}  // namespace

TEST_CASE_METHOD(ChainHeap, "a sound heap has no problems", "[analysis]") {
  CHECK(problems().empty());
  CHECK(work.diagnostics.empty());
}

TEST_CASE_METHOD(ChainHeap, "a bad reference names its object, its slot and the object before",
                 "[analysis]") {
  fake.set(links[3], "next", links[4] + 8);

  const std::vector<Problem> found = problems();

  REQUIRE(found.size() == 1);
  CHECK(found[0].address == links[3]);
  CHECK(found[0].kind == "reference");
  CHECK(found[0].slot == links[3] + 8);
  CHECK(found[0].previousObject == links[2]);
  CHECK_THAT(found[0].message,
             test::containing("Link.next") && test::containing("not the start of an object"));
}

TEST_CASE_METHOD(ChainHeap, "a damaged object is one problem, however many refer to it",
                 "[analysis]") {
  fake.image.write(links[3], 0, 4);

  const std::vector<Problem> found = problems();

  REQUIRE(found.size() == 1);
  CHECK(found[0].address == links[3]);
  CHECK(found[0].kind == "class");
  CHECK(found[0].previousObject == links[2]);
}

TEST_CASE_METHOD(ChainHeap, "a dead object's reference may dangle, with a warning", "[analysis]") {
  fake.set(dead, "next", 0x40);

  CHECK(problems().empty());
  CHECK(work.diagnostics.complete());
  CHECK(work.diagnostics.size() == 1);
}

TEST_CASE_METHOD(ChainHeap, "statics and roots are checked too", "[analysis]") {
  fake.setStatic("Link", "shared", 0x40);
  fake.addRoot(fake.top() + 8);

  const std::vector<Problem> found = problems();

  REQUIRE(found.size() == 2);
  CHECK_THAT(found[0].message, test::containing("jni_global") && test::containing("in free space"));
  CHECK_THAT(found[1].message,
             test::containing("Link.shared") && test::containing("outside the heap"));
}

}  // namespace jddr
