#include "analysis/class_selection.h"

#include "support/catch.h"
#include "support/fake_jvm.h"

namespace jddr {

TEST_CASE("a class is found as users type it, and its exact name wins", "[analysis]") {
  test::FakeJvm fake;
  for (const char* name : {"app.Cache$Entry", "app.Id", "app.ID"}) fake.defineClass(name);
  const auto session = fake.open();
  const Classes& classes = session->jvm().classes();
  const auto namesOf = [&](std::string_view pattern) {
    std::string names;
    for (const Class* klass : selectClasses(classes, pattern)) names += klass->name + " ";
    return names;
  };

  for (const char* typed : {"app/Cache$Entry", "APP.cache.entry", "Cache$Entry", "*$E*"})
    CHECK(namesOf(typed) == "app.Cache$Entry ");
  CHECK(namesOf("[B") == "byte[] ");
  CHECK(namesOf("app.ID") == "app.ID ");
  CHECK(namesOf("[").empty());
  CHECK_THAT(noSuchClass(classes, "app.Cahce$Entry"),
             test::containing("did you mean 'app.Cache$Entry'?"));
}

}  // namespace jddr
