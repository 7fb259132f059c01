#include <sstream>

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/run_command.h"

namespace jddr {
namespace {

using test::containing;

/// Three users, of whom the last is an administrator.
struct UserHeap {
  UserHeap() {
    fake.defineClass("User", {{"active", "Z"}, {"age", "I"}, {"name", "Ljava/lang/String;"}});
    fake.defineClass("Admin", {{"level", "B"}}, "User");
    for (const auto& [name, age] : {std::pair{"ann", 30U}, {"bob", 41U}, {"=eve\x1b", 52U}}) {
      const Address user = users.emplace_back(fake.newObject(age == 52 ? "Admin" : "User"));
      fake.set(user, "age", age);
      fake.set(user, "name", fake.newString(name));
    }
  }

  test::CommandResult run(const std::string& line) const {
    return test::runCommand(*fake.open(), line);
  }

  std::string agesWhere(const std::string& options) const {
    std::string ages;
    std::istringstream rows(run("objects --class User --fields age --csv " + options).out);
    for (std::string row; std::getline(rows, row);) {
      row.erase(row.rfind(','));  // the last column is `live`
      ages += row.substr(row.rfind(',') + 1) + " ";
    }
    return ages;
  }

  test::FakeJvm fake;
  std::vector<Address> users;
};

}  // namespace

TEST_CASE_METHOD(UserHeap, "histo lists classes by their bytes", "[commands]") {
  CHECK(run("histo --class *e*r --csv").out == "instances,bytes,name\n2,48,User\n");
  CHECK_THAT(run("histo --json").out, containing(R"("total":{"instances":16,"bytes":256})"));
}

TEST_CASE_METHOD(UserHeap, "objects are chosen by their fields", "[commands]") {
  CHECK(agesWhere("") == "age 30 41 ");
  CHECK(agesWhere("--subclasses --where age>30") == "age 41 52 ");
  CHECK(agesWhere("--subclasses --where age>=30 --where age<52") == "age 30 41 ");
  CHECK(agesWhere("--where name=b*") == "age 41 ");
  CHECK(agesWhere("--subclasses --where name.value.length!=3") == "age 52 ");
  CHECK(agesWhere("--where active=FALSE --limit 1") == "age 30 ");
  CHECK(agesWhere("--where name=null") == "age ");
}

TEST_CASE_METHOD(UserHeap, "a misspelt field or value is an error, not an empty list",
                 "[commands]") {
  const std::string condition = GENERATE("agee=1", "age=old", "age");
  CHECK(run("objects --class User --where " + condition).status == 2);
}

TEST_CASE_METHOD(UserHeap, "a class that was never loaded has no objects, with a warning",
                 "[commands]") {
  const auto result = run("objects --class Usre");
  CHECK(result.status == 0);
  CHECK_THAT(result.errors, containing("did you mean 'User'?"));
}

TEST_CASE_METHOD(UserHeap, "object shows strings by their text, unless redacted", "[commands]") {
  CHECK_THAT(run("object " + hex(users[2])).out, containing("\"=eve\\u001b\""));
  for (const char* form : {"", " --json"}) {
    CHECK_THAT(run("object " + hex(users[1]) + form).out, containing("bob"));
    CHECK_THAT(run("object " + hex(users[1]) + " --depth 3 --redact" + form).out,
               !containing("bob"));
    CHECK_THAT(run(std::string("objects --class User --fields name --redact") + form).out,
               !containing("bob"));
  }
}

TEST_CASE_METHOD(UserHeap, "an address where no object starts says what is there", "[commands]") {
  const auto inside = run("object " + hex(users[0] + 8));
  CHECK(inside.status == 3);
  CHECK_THAT(inside.errors, containing("inside the User that starts at " + hex(users[0])));
  CHECK_THAT(run("object 10").errors, containing("not in the heap"));
}

TEST_CASE_METHOD(UserHeap, "layout draws gaps and padding, and adds up the loss", "[commands]") {
  CHECK(run("layout Admin --csv").out ==
        "offset,bytes,type,name\n0,8,,(header)\n8,1,boolean,active\n9,3,,(gap)\n12,4,int,age\n"
        "16,8,java.lang.String,name\n24,1,byte,level\n25,7,,(padding)\n");
  CHECK_THAT(run("layout User --json").out, containing(R"("instances":2,"total_lost_bytes":6)"));
}

TEST_CASE_METHOD(UserHeap, "freelist gives totals and fragmentation, or says that there is none",
                 "[commands]") {
  CHECK(run("freelist").status == 3);
  fake.freePools = {{.name = "old", .entries = {{0x1000, 100}, {0x2000, 300}}}};
  CHECK_THAT(run("freelist --json").out,
             containing(R"("total":{"entries":2,"bytes":400,"largest":300,"fragmentation":0.25})"));
}

TEST_CASE_METHOD(UserHeap, "flags that were set come first, and their text is redacted",
                 "[commands]") {
  fake.flags = {{"Alpha", "1", "default"}, {"ErrorFile", "/secret", "command line"}};
  CHECK(run("flags --redact --csv").out ==
        "name,origin,value\nErrorFile,command line,(redacted)\nAlpha,default,1\n");
}

}  // namespace jddr
