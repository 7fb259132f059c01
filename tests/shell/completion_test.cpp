#include "shell/program.h"
#include "support/catch.h"
#include "support/dump_files.h"
#include "support/openj9/j9_vm.h"

namespace jddr::test {

TEST_CASE("Tab completes commands, options, structures, fields, classes and files", "[shell]") {
  J9Vm vm;
  vm.addClass({.name = "shop/Order", .fields = {{"count", "I", true}}});
  vm.addClass({.name = "shop/OrderLine"});
  const auto session = vm.open();
  Workspace workspace(*session);
  const auto completed = [&](const std::string& line) {
    const Completion completion = complete(workspace, line);
    return line.substr(0, line.size() - completion.typed.size()) + completion.replacement();
  };

  CHECK(completed("HEXD") == "hexdump ");
  CHECK(completed("info cl") == "info class ");
  CHECK(completed("help hexd") == "help hexdump ");
  CHECK(completed("histo --lim") == "histo --limit ");
  CHECK(completed("histo --js") == "histo --json ");
  CHECK(completed("histo |tok") == "histo |tokens ");
  CHECK(completed("!j9javav") == "!j9javavm ");
  CHECK(completed("struct j9javav") == "struct J9JavaVM ");
  CHECK(completed("print vm->mainThread->linkN") == "print vm->mainThread->linkNext");
  CHECK(completed("print shop.Order::c") == "print shop.Order::count");
  CHECK(completed("class shop.") == "class shop.Order");
  CHECK(complete(workspace, "class shop.Order").candidates ==
        Words{"shop.Order", "shop.OrderLine"});
  CHECK(completed("objects --class shop/OrderL") == "objects --class shop/OrderLine ");

  const TestFolder folder;
  const std::string path = folder.write("notes.txt", "");
  CHECK(completed("run " + folder.path() + "/no") == "run " + path + " ");
  CHECK(completed("info > " + folder.path() + "/no") == "info > " + path + " ");
}

TEST_CASE("a faulty line or a missing dump completes to nothing", "[shell]") {
  Workspace workspace("", {});
  const std::string line =
      GENERATE("print vm->x", "class j", "find 'a b", "run /no/such/f", "zzz ");
  CHECK(complete(workspace, line).candidates.empty());
}

}  // namespace jddr::test
