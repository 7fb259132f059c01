#include <bit>

#include "golden/dumps/golden_dump.h"
#include "support/fake_jvm.h"

namespace jddr::test {
namespace {

constexpr const char* kShopString = "Ljava/lang/String;";
constexpr const char* kOwnable = "java.util.concurrent.locks.AbstractOwnableSynchronizer";
constexpr const char* kQueued = "java.util.concurrent.locks.AbstractQueuedSynchronizer";
constexpr const char* kLockSync = "java.util.concurrent.locks.ReentrantLock$NonfairSync";
constexpr AddressRange kShopLibrary{0x5000'0000, 0x5000'1000};
constexpr AddressRange kShopStack{0x6000'0000, 0x6000'1000};

Frame shopFrame(const std::string& className, const std::string& method, int line,
                FrameType type = FrameType::interpreted) {
  return {.className = "shop." + className,
          .method = method,
          .descriptor = "()V",
          .file = className + ".java",
          .line = line,
          .bci = line % 7,
          .type = type};
}

class Shop : public FakeJvm {
 public:
  Shop() : FakeJvm(0x1'0000) {
    defineJdk();
    defineApplication();
    addOrders();
    addValues();
    startRegion("eden");
    addWaste();
    addSettings();
    addThreads();
    addLocks();
    addRoots();
  }

  Dump toDump() const {
    Dump dump = image.toDump();
    dump.processId = 4242;
    dump.writer = "gcore";
    dump.fileBytes = 0x2'0000;
    dump.modules = {{kShopLibrary, "/gone/libshop.so", "01ab"}};
    dump.fileMappings = {{kShopLibrary, 0, "/gone/libshop.so"}};
    dump.threads = {{100, Registers{.pc = kShopLibrary.start + 0x40, .sp = kShopStack.start}}};
    return dump;
  }

  std::map<std::string, Address> named;

 private:
  Address newWith(const std::string& className,
                  const std::vector<std::pair<std::string, uint64_t>>& fields) {
    const Address object = newObject(className);
    for (const auto& [name, value] : fields) set(object, name, value);
    return object;
  }

  Address arrayOf(const std::string& className, const std::vector<uint64_t>& elements,
                  size_t spare = 0) {
    const Address array = newArray(className, static_cast<uint32_t>(elements.size() + spare));
    for (size_t index = 0; index < elements.size(); ++index)
      setElement(array, index, elements[index]);
    return array;
  }

  Address listOf(const std::vector<uint64_t>& items, size_t spare = 0) {
    return newWith(
        "java.util.ArrayList",
        {{"elementData", arrayOf("java.lang.Object[]", items, spare)}, {"size", items.size()}});
  }

  Address tableOf(const std::vector<std::pair<Address, Address>>& entries) {
    std::vector<uint64_t> buckets(2);
    for (size_t index = 0; index < entries.size(); ++index) {
      buckets[index % 2] = newWith("java.util.HashMap$Node", {{"key", entries[index].first},
                                                              {"value", entries[index].second},
                                                              {"next", buckets[index % 2]}});
    }
    return arrayOf("java.lang.Object[]", buckets);
  }

  void defineJdk() {
    for (const char* name : {"char[]", "int[]", "double[]"}) defineClass(name);
    defineClass("java.lang.Integer", {{"value", "I"}});
    defineClass("java.lang.Enum", {{"name", kShopString}, {"ordinal", "I"}});
    defineClass("java.lang.Throwable", {{"detailMessage", kShopString}, {"cause"}});
    defineClass("java.lang.ClassLoader", {{"parent"}, {"name", kShopString}});
    defineClass("java.lang.Thread", {{"name", kShopString}});
    defineClass("java.lang.System", {{"props", "Ljava/util/Properties;", true}});
    defineClass("java.nio.Bits", {{"reservedMemory", "J", true}});
    defineClass("java.lang.ref.Reference", {{"referent"}, {"queue"}, {"next"}, {"discovered"}});
    defineClass("java.lang.ref.WeakReference", {}, "java.lang.ref.Reference").strength =
        ReferenceStrength::weak;
    defineClass("java.lang.ref.SoftReference", {}, "java.lang.ref.Reference").strength =
        ReferenceStrength::soft;
    defineClass("java.util.ArrayList", {{"elementData", "[Ljava/lang/Object;"}, {"size", "I"}});
    defineClass("java.util.HashMap", {{"table"}, {"size", "I"}});
    defineClass("java.util.HashMap$Node", {{"hash", "I"}, {"key"}, {"value"}, {"next"}});
    defineClass("java.util.HashSet", {{"map"}});
    defineClass("java.util.Hashtable", {{"table"}, {"count", "I"}});
    defineClass("java.util.Properties", {}, "java.util.Hashtable");
    defineClass(kOwnable, {{"exclusiveOwnerThread", "Ljava/lang/Thread;"}});
    defineClass(kQueued, {{"head"}, {"tail"}, {"state", "I"}}, kOwnable);
    defineClass(kLockSync, {}, kQueued);
    defineClass("jdk.internal.misc.CarrierThread", {}, "java.lang.Thread");
  }

  void defineApplication() {
    const size_t first = classes.size();
    defineClass("shop.Main", {{"orders", "Ljava/util/ArrayList;", true},
                              {"values", "Lshop/Values;", true},
                              {"sold", "J", true}});
    defineClass("shop.Order",
                {{"paid", "Z"}, {"total", "I"}, {"buyer", kShopString}, {"photo", "[B"}});
    defineClass("shop.RushOrder", {{"hours", "B"}}, "shop.Order");
    defineClass("shop.Link", {{"next", "Lshop/Link;"}});
    defineClass("shop.Colour", {}, "java.lang.Enum");
    defineClass("shop.Values", {{"letter", "C"},
                                {"small", "S"},
                                {"ratio", "F"},
                                {"price", "D"},
                                {"serial", "J"},
                                {"boxed"},
                                {"colour"},
                                {"pin", "[C"},
                                {"counts", "[I"},
                                {"rates", "[D"},
                                {"stock"},
                                {"tags"},
                                {"error"},
                                {"wide", kShopString},
                                {"type"},
                                {"nothing"}});
    named["loader"] = newWith("java.lang.ClassLoader", {{"name", newString("app")}});
    loaders.push_back({.address = 0xA990, .object = named["loader"]});
    for (size_t index = first; index < classes.size(); ++index) classes[index].loader = 0xA990;
    named["orderClass"] = klass("shop.Order").address;
    named["mainMirror"] = klass("shop.Main").mirror;
  }

  void addOrders() {
    std::vector<uint64_t> orders;
    for (const char* buyer : {"ann", "bob, \"the builder\"", "=eve\x1b[31m", "ann"}) {
      orders.push_back(newWith(orders.size() == 2 ? "shop.RushOrder" : "shop.Order",
                               {{"paid", orders.size() % 2},
                                {"total", 30 + 11 * orders.size()},
                                {"buyer", named["buyer"] = newString(buyer)},
                                {"photo", named["photo"] = newArray("byte[]", 2000)}}));
    }
    image.writeBytes(named["photo"] + kHeaderBytes, "a needle in a photo");
    named["order"] = orders[1];
    setStatic("shop.Main", "orders", named["orders"] = listOf(orders, 2));
    setStatic("shop.Main", "sold", 7);
  }

  void addValues() {
    const Address boxed = newWith("java.lang.Integer", {{"value", static_cast<uint32_t>(-5)}});
    const Address table = tableOf(
        {{newString("nails"), boxed}, {newString("glue"), 0}, {newString("top"), named["order"]}});
    named["map"] = newWith("java.util.HashMap", {{"table", table}, {"size", 3}});
    const Address wide = newString(std::string("\xE5\x65\x2C\x67", 4));
    set(wide, "coder", 1);
    named["values"] = newWith(
        "shop.Values",
        {{"letter", 0xE9},
         {"small", 0xFFFE},
         {"ratio", std::bit_cast<uint32_t>(0.5F)},
         {"price", std::bit_cast<uint64_t>(19.99)},
         {"serial", uint64_t{1} << 60},
         {"boxed", boxed},
         {"colour", newWith("shop.Colour", {{"name", newString("RED")}})},
         {"pin", named["chars"] = arrayOf("char[]", {'p', 'i', 'n', '4', '2'})},
         {"counts", named["ints"] = arrayOf("int[]", {1, 2, 3, 0xFFFF'FFFF}, 20)},
         {"rates", arrayOf("double[]", {std::bit_cast<uint64_t>(1.5), 0x7FF8ULL << 48})},
         {"stock", named["map"]},
         {"tags", newWith("java.util.HashSet", {{"map", named["map"]}})},
         {"error", newWith("java.lang.Throwable", {{"detailMessage", newString("card refused")}})},
         {"wide", wide},
         {"type", klass("shop.Order").mirror}});
    setStatic("shop.Main", "values", named["values"]);
  }

  void addWaste() {
    Address chain = named["tail"] = newString(std::string(70, 'x'));
    for (int links = 0; links < 12; ++links) chain = newWith("shop.Link", {{"next", chain}});
    named["weaklyHeld"] = newString("only weakly held");
    named["dead"] = newObject("shop.Order");
    freePools = {{.name = "eden",
                  .address = 0xF4EE,
                  .entries = {{addHole(64), 64}, {addHole(512), 512}},
                  .countedEntries = 2,
                  .countedBytes = 576}};
    named["hole"] = freePools[0].entries[0].address;
    addRoot(arrayOf("java.lang.Object[]",
                    {chain, listOf({}, 10), listOf({named["order"]}, 99), newString("twice over"),
                     newString("twice over"),
                     newWith("java.lang.ref.WeakReference", {{"referent", named["weaklyHeld"]}}),
                     newWith("java.lang.ref.SoftReference", {{"referent", newString("soft")}})}));
    hiddenEdges = {
        {named["mainMirror"], named["constant"] = newString("a constant"), "<constant pool>"}};
  }

  void addSettings() {
    info.build = "21.0.1+12";
    info.commandLine = std::string("java -Xmx64m -Dshop.password=hunter2 shop.Main");
    info.maxHeapBytes = 64 << 20;
    flags.push_back({"UseTLAB", "true", "default"});
    flags.push_back({"MaxHeapSize", "67108864", "command line"});
    flags.push_back({"ErrorFile", "/private/errors.log", "command line"});
    flags.push_back({"NewSize", "1048576", "ergonomic"});
    const Address table = tableOf({{newString("java.version"), newString("21.0.1")},
                                   {newString("shop.password"), newString("hunter2")},
                                   {newString("line.separator"), newString("\n")}});
    setStatic("java.lang.System", "props",
              newWith("java.util.Properties", {{"table", table}, {"count", 3}}));
    setStatic("java.nio.Bits", "reservedMemory", 300);
    nativeMemory = {100, 200, {{"Total", 9450, 3, {{"Java Heap", 9000, 1}, {"GC", 400, 2}}}}};
    image.map(kShopLibrary);
    image.map(kShopStack);
    image.writeWord(named["stack"] = kShopStack.start + 0x100, named["order"]);
  }

  Thread newThread(const std::string& name, std::vector<Frame> stack) {
    const size_t index = frames.size();
    Thread thread{.name = name,
                  .javaId = static_cast<int64_t>(index + 1),
                  .nativeId = 100 + index,
                  .daemon = index > 2,
                  .priority = 5,
                  .address = 0x9000'0000 + 0x100 * index,
                  .object = newWith("java.lang.Thread", {{"name", newString(name)}})};
    frames[thread.address] = std::move(stack);
    return thread;
  }

  void addThreads() {
    Frame adapter = shopFrame("Main$$Lambda$1/0x0800", "run", 1);
    adapter.hidden = true;
    Frame spin = shopFrame("Worker", "spin", 41, FrameType::compiled);
    spin.guessed = true;
    const Frame wait{.className = "java.lang.Object",
                     .method = "wait",
                     .descriptor = "(J)V",
                     .type = FrameType::native};
    threads = {newThread("main", {shopFrame("Till", "add", 12, FrameType::inlined),
                                  shopFrame("Till", "serve", 20, FrameType::compiled), adapter,
                                  shopFrame("Main", "main", 4)}),
               newThread("debit", {shopFrame("Bank", "debit", 30), shopFrame("Bank", "run", 8)}),
               newThread("credit", {shopFrame("Bank", "credit", 50), shopFrame("Bank", "run", 9)}),
               newThread("worker-1", {spin}),
               newThread("worker-2", {spin}),
               newThread("cleaner", {wait, shopFrame("Cleaner", "run", 17)})};
    threads[0].nativeStack = threads[0].javaStack = kShopStack;
    virtualThreads = {newThread("fibre", {shopFrame("Fibre", "nap", 5)})};
    virtualThreads[0].isVirtual = true;
    virtualThreads[0].nativeId = 0;
    await(virtualThreads[0], ThreadState::timedWaiting, WaitKind::sleeping, 0);
    named["local"] = newString("hunter2");
    slots[threads[0].address] = {{},
                                 {{"local 0", "password", named["stack"] + 8, named["local"], true},
                                  {"local 1", "port", named["stack"] + 16, 8080},
                                  {"stack 0", "", named["stack"], named["order"], true, true}},
                                 {},
                                 {{"local 0", "args", named["stack"] + 32, 0, true}}};
  }

  static void await(Thread& thread, ThreadState state, WaitKind kind, Address object) {
    thread.state = state;
    thread.waitKind = kind;
    thread.waitObject = object;
  }

  // "debit" and "credit" are deadlocked, through a monitor and a ReentrantLock.
  void addLocks() {
    const Address account = named["account"] = newObject("java.lang.Object");
    const Address signal = newObject("java.lang.Object");
    const auto heldBy = [&](const Thread& owner) {
      return newWith(kLockSync, {{"exclusiveOwnerThread", owner.object}, {"state", 2}});
    };
    await(threads[1], ThreadState::blocked, WaitKind::monitorEnter, account);
    await(threads[2], ThreadState::waiting, WaitKind::parked, heldBy(threads[1]));
    await(threads[5], ThreadState::timedWaiting, WaitKind::objectWait, signal);
    addRoot(heldBy(threads[0]));
    frames[threads[2].address][1].lockedObjects = {account};
    frames[threads[0].address][1].lockedObjects = {named["order"]};
    monitors = {{account, "inflated", threads[2].object, 1, {threads[1].object}},
                {signal, "inflated", 0, 0, {}, {threads[5].object}},
                {named["order"], "thin", threads[0].object, 2}};
  }

  void addRoots() {
    for (const Class& each : classes)
      if (each.loader == kBootLoader) addRoot(each.mirror, RootKind::systemClass);
    addRoot(named["loader"], RootKind::classLoader);
    addRoot(named["account"], RootKind::monitor);
    for (const Thread& thread : threads)
      roots.push_back({RootKind::thread, thread.object, 0, &thread});
    roots.push_back({RootKind::stack, named["local"], named["stack"] + 8, threads.data(), 1});
    roots.push_back({RootKind::stack, named["order"], named["stack"], threads.data(), 1, true});
  }
};

void cutShopHeap(Dump& dump, Address end) {
  for (Segment& segment : dump.segments) {
    if (segment.range.start != FakeJvm::kHeapBase) continue;
    segment.cutBytes = segment.range.end - end;
    segment.saved = segment.saved.first(end - FakeJvm::kHeapBase);
  }
  dump.truncated = true;
  dump.damage.add("the file is cut short");
}

}  // namespace

GoldenDump shopDump(ShopFate fate) {
  const auto shop = std::make_shared<Shop>();
  Dump dump = shop->toDump();
  if (fate == ShopFate::crashed) {
    const Registers registers{.pc = kShopLibrary.start + 0x40,
                              .sp = kShopStack.start,
                              .all = {{"rdi", shop->named["local"]}, {"rsi", 7}}};
    shop->cause = {DumpCause::Kind::crash, std::string(), 100,
                   Fault{"SIGSEGV", "SEGV_MAPERR", 0x18, 100, registers}};
  }
  if (fate == ShopFate::outOfMemory)
    shop->cause = {DumpCause::Kind::outOfMemory, DumpText::plain("Java heap space"), 100};
  if (fate == ShopFate::cutShort) cutShopHeap(dump, shop->named["hole"]);
  return {[shop, dump] { return shop->open(dump); }, shop->named};
}

}  // namespace jddr::test
