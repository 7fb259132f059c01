#include "commands/inspect/expression.h"

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/openj9/j9_vm.h"

namespace jddr::test {

TEST_CASE("an address is hexadecimal, and what is added to it is decimal", "[expression]") {
  const auto session = J9Vm().open();
  const auto valueOfText = [&](std::string_view text) { return evaluate(*session, text).value; };
  CHECK(valueOfText("FfE0") == 0xffe0);
  CHECK(valueOfText("0XFFE0") == 0xffe0);
  CHECK(valueOfText("100+10") == 0x10a);
  CHECK(valueOfText(" 0x100 + (0x10 - 2) * 4 ") == 0x138);
  CHECK(valueOfText("java.lang.Object@0xffe0") == 0xffe0);
}

TEST_CASE("sums wrap at the target's word", "[expression]") {
  CHECK(evaluate(*J9Vm({kLittle32, false}).open(), "0-1").value == 0xffff'ffff);
  CHECK(evaluate(*J9Vm({kLittle32, false}).open(), "fffffff0+32").value == 0x10);
  CHECK(evaluate(*J9Vm().open(), "fffffff0+32").value == 0x1'0000'0010);
  CHECK_THROWS_WITH(evaluate(*J9Vm({kBig32, false}).open(), "100000000"), containing("32-bit"));
}

TEST_CASE("a field path follows the VM's structures on every machine", "[expression]") {
  J9Vm vm(GENERATE(from_range(kAllJ9Machines)));
  vm.define("Pair", "U32 first; I16 second");
  vm.define("J9VMThread", "Pair pair; Pair* pairs; J9SRP(Pair) near; U8 inner.flag");
  const Record pairs = vm.make("Pair", {}, 3);
  pairs[2].set("first", 77);
  const Record thread =
      vm.mainThread().set({{"pairs", pairs}, {"near", pairs[2]}, {"inner.flag", 9}});
  thread.embedded("pair").set("second", 0xFFFE);
  const auto session = vm.open();
  const auto valueOfText = [&](const std::string& text) { return evaluate(*session, text).value; };

  CHECK(valueOfText("vm") == vm.javaVm().address());
  CHECK(valueOfText("VM->mainthread->linkNext+8") == thread + 8);
  CHECK(valueOfText("vm->mainThread->pair.second") == static_cast<uint64_t>(-2));
  CHECK(valueOfText("vm->mainThread->pairs[2].first") == 77);
  CHECK(valueOfText("vm->mainThread->near->first") == 77);
  CHECK(valueOfText("vm.mainThread.inner.flag") == 9);
  CHECK(valueOfText("&vm->mainThread->pairs") == thread.addressOf("pairs"));
  CHECK(valueOfText("*" + hex(thread.addressOf("pairs"))) == pairs.address());
  CHECK(valueOfText("((pair*)" + hex(pairs[2]) + ")->first") == 77);
  CHECK(valueOfText("*(U32*)" + hex(pairs[2])) == 77);
  CHECK(valueOfText("J9MemorySegment::MEMORY_TYPE_NEW") == 2);
}

TEST_CASE("a field path follows Java objects from a static field", "[expression]") {
  FakeJvm vm;
  vm.defineClass("shop.Cart", {{"current", "Lshop/Cart;", true}, {"items"}, {"count", "I"}});
  const Address cart = vm.newObject("shop.Cart");
  const Address items = vm.newArray("java.lang.Object[]", 2);
  vm.setStatic("shop.Cart", "current", cart);
  vm.set(cart, "items", items);
  vm.set(cart, "count", 5);
  vm.setElement(items, 1, cart);
  const auto session = vm.open();

  CHECK(evaluate(*session, "shop.Cart::current->items[1]->count").value == 5);
  CHECK(evaluate(*session, "shop/Cart::current.items").value == items);
  CHECK(evaluate(*session, hex(cart) + "->count").value == 5);
  CHECK_THROWS_WITH(evaluate(*session, "Cart::current->items[2]"), containing("only 2 elements"));
  CHECK_THROWS_WITH(evaluate(*session, "Cart::current->items[0]->count"), containing("is null"));
  CHECK_THROWS_WITH(evaluate(*session, "Cart::current[0]"), containing("not an array"));
  CHECK_THROWS_WITH(evaluate(*session, "Cart::curent"), containing("did you mean 'current'?"));
}

TEST_CASE("a wrong expression is a usage error", "[expression]") {
  const auto session = J9Vm().open();
  const std::string text =
      GENERATE(as<std::string>(), "", "xyz", "10+", "10+ff", "(10", "10)", "10 10", "&10", "vm->",
               "vm->nothing", "(Nothing*)10", "1ffffffffffffffff", "vm->mainThread[1",
               std::string(100'000, '('));
  CAPTURE(text.substr(0, 30));
  CHECK_THROWS_AS(evaluate(*session, text), UsageError);
}

}  // namespace jddr::test
