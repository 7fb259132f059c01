#include "golden/dumps/golden_dump.h"
#include "openj9/openj9.h"
#include "support/elf_writer.h"
#include "support/openj9/j9_stack.h"
#include "support/openj9/j9_stack_types.h"
#include "support/openj9/j9_trace.h"

namespace jddr::test {
namespace {

/// A 64-bit VM with compressed references.
class J9Shop : public J9Program {
 public:
  explicit J9Shop(unsigned extraOrders = 0) {
    describeProcess();
    addDumpAgent();
    addPortLibrary();
    addObjects(extraOrders);
    addThreads();
    addVirtualThread();
    addTables();
    addTrace();
  }

  void crash() {
    const Address text = allocateText(
        "J9Generic_Signal_Number=00000018 Signal_Number=0000000b Signal_Code=00000001\n"
        "InaccessibleAddress=0000000000000018\nRDI=0000000010000010 R8=000000000000002A\n"
        "RIP=0000000030000008 RSP=00007F2212345678\nModule=/gone/libj9vm29.so\n");
    ras().set("crashInfo", make("J9RASCrashInfo", {{"failingThread", named["worker"]},
                                                   {"failingThreadID", 77},
                                                   {"gpInfo", text}}));
  }

  std::map<std::string, Address> named;

 private:
  void describeProcess() {
    define("J9RAS",
           "U32 cpus; U64 memory; UDATA pid; I64 startTimeMillis; I64 dumpTimeMillis;"
           " U8[8] osname; U8[8] osversion; U8[8] hostname");
    ras().set(
        {{"cpus", 4},
         {"memory", 1 << 30},
         {"pid", 4242},
         {"startTimeMillis", 1'700'000'000'000},
         {"dumpTimeMillis", 1'700'000'060'250},
         {"environment",
          makeWords({makeWords({allocateText("LANG=C"), allocateText("TOKEN=hunter2"), 0})})}});
    writeBytes(ras().addressOf("osname"), "Linux");
    writeBytes(ras().addressOf("osversion"), "6.1");
    writeBytes(ras().addressOf("hostname"), "till-3");
    setOptions({"-Xmx64m", "-Dshop.password=hunter2", "-Dsun.java.command=shop.Main"});
    defineConstants("J9BuildFlags", {{"J9VM_GC_MODRON_SCAVENGER", 1}, {"J9VM_OPT_VALHALLA", 0}});
  }

  void addDumpAgent() {
    define("J9RASdumpAgent",
           "J9RASdumpAgent* nextPtr; UDATA eventMask; UDATA requestMask; U8* detailFilter;"
           " U8* labelTemplate; U8* dumpOptions; UDATA startOnCount; UDATA stopOnCount;"
           " UDATA count; UDATA priority; void* dumpFn");
    defineConstants("J9RASdumpAgent", {{"J9RAS_DUMP_ON_GP_FAULT", 0x2000},
                                       {"J9RAS_DUMP_ON_USER_SIGNAL", 0x4000},
                                       {"J9RAS_DUMP_DO_COMPACT_HEAP", 2}});
    define("J9RASdumpFunctions", "void* reserved");
    define("J9RASdumpQueue", "J9RASdumpFunctions facade; J9RASdumpAgent* agents");
    define("J9JavaVM", "J9RASdumpFunctions* j9rasDumpFunctions");
    const Record agent = make("J9RASdumpAgent", {{"eventMask", 0x6000},
                                                 {"requestMask", 2},
                                                 {"startOnCount", 1},
                                                 {"priority", 999},
                                                 {"labelTemplate", allocateText("core.%pid")}});
    const Record queue = make("J9RASdumpQueue", {{"agents", agent}});
    queue.embedded("facade").set("reserved", 0xFACADEDA);
    javaVm().set("j9rasDumpFunctions", queue);
  }

  void addPortLibrary() {
    define("OMRMemCategory",
           "U8* name; U32 categoryCode; UDATA liveBytes; UDATA liveAllocations;"
           " U32 numberOfChildren; U32* children");
    define("OMRMemCategorySet", "U32 numberOfCategories; OMRMemCategory** categories");
    define("J9PortControlData",
           "OMRMemCategorySet language_memory_categories; OMRMemCategorySet omr_memory_categories");
    define("OMRPortLibraryGlobalData",
           "J9PortControlData control; OMRMemCategory unknownMemoryCategory;"
           " OMRMemCategory portLibraryMemoryCategory");
    define("OMRPortLibrary", "OMRPortLibraryGlobalData* portGlobals");
    define("J9PortLibrary", "OMRPortLibrary omrPortLibrary");
    const Record globals = make("OMRPortLibraryGlobalData");
    const Record port = make("J9PortLibrary");
    port.embedded("omrPortLibrary").set("portGlobals", globals);
    javaVm().set("portLibrary", port);
    globals.embedded("unknownMemoryCategory")
        .set({{"name", allocateText("Unknown")}, {"categoryCode", 90}});
    const Record category = globals.embedded("portLibraryMemoryCategory");
    category.set({{"name", allocateText("Port")},
                  {"categoryCode", 91},
                  {"liveBytes", 128},
                  {"liveAllocations", 3}});
    const Record runtime = make("OMRMemCategory", {{"name", allocateText("JRE")},
                                                   {"liveBytes", 2000},
                                                   {"liveAllocations", 1},
                                                   {"numberOfChildren", 1},
                                                   {"children", makeWords({91})}});
    globals.embedded("control")
        .embedded("language_memory_categories")
        .set({{"numberOfCategories", 1}, {"categories", makeWords({runtime})}});
    addNativeBlocks(category);
  }

  void addNativeBlocks(Address category) {
    constexpr uint64_t kHeaderTag = 0xB1234567;
    constexpr uint64_t kFooterTag = 0xB7654321;
    define("J9MemTag",
           "U32 eyeCatcher; U32 sumCheck; UDATA allocSize; U8* callSite; OMRMemCategory* category");
    defineConstants("J9PortLibrary", {{"J9MEMTAG_EYECATCHER_ALLOC_HEADER", kHeaderTag},
                                      {"J9MEMTAG_EYECATCHER_ALLOC_FOOTER", kFooterTag},
                                      {"J9MEMTAG_PADDING_BYTE", 0xDD}});
    const uint64_t tagBytes = sizeOf("J9MemTag");
    for (const auto& [name, bytes] :
         {std::pair{"pool.c:10", 8U}, {"pool.c:10", 16U}, {"segment.c:238", 104U}}) {
      const Address site = allocateText(name);
      const Address data = named["block"] = allocate(2 * tagBytes + bytes) + tagBytes;
      for (const auto& [tag, eyecatcher] :
           {std::pair{data - tagBytes, kHeaderTag}, {data + bytes, kFooterTag}}) {
        at("J9MemTag", tag)
            .set({{"eyeCatcher", eyecatcher},
                  {"allocSize", bytes},
                  {"callSite", site},
                  {"category", category},
                  {"sumCheck", eyecatcher ^ bytes ^ site ^ category ^ tag}});
      }
    }
  }

  Address newArray(Address arrayClass, uint32_t length, uint64_t elementBytes) {
    const uint64_t bytes = alignUp(arrayHeaderBytes() + length * elementBytes, 8);
    const Address array = newObject(arrayClass, bytes);
    putArray(array, arrayClass, length, bytes);
    return array;
  }

  void addObjects(unsigned extraOrders) {
    const Record stringClass = addClass({.name = "java/lang/String",
                                         .fields = {{"value", "[B"}, {"coder", "B"}},
                                         .referenceOffsets = {8},
                                         .lockOffset = 4});
    const Record orderClass =
        addClass({.name = "shop/Order",
                  .fields = {{"buyer", "Ljava/lang/String;"}, {"total", "I"}, {"sold", "J", true}},
                  .referenceOffsets = {8},
                  .lockOffset = 4,
                  .sourceFile = "Order.java"});
    const Record bytesClass = addPrimitiveArrayClass("byte", 'B', 0);
    const Record ordersClass = addArrayClass(orderClass);
    for (const Record& each : {stringClass, orderClass, bytesClass, ordersClass})
      each.set({{"initializeStatus", 1}, {"classObject", newObject()}});
    write(staticsOf(named["orderClass"] = orderClass), 7, 8);

    const Address letters = newArray(bytesClass, 7, 1);
    writeBytes(letters + arrayHeaderBytes(), "hunter2");
    writeReference((named["string"] = newObject(stringClass)) + 8, letters);
    const Address orders = named["orders"] = newArray(ordersClass, 3 + extraOrders, 4);
    for (uint64_t index = 0; index < 2 + extraOrders; ++index) {
      const Address order = named["order"] = newObject(orderClass);
      writeReference(order + 8, named["string"]);
      write(order + 12, 30 + index, 4);
      writeReference(orders + arrayHeaderBytes() + 4 * index, order);
      mark(order);
    }
    named["dead"] = newObject(orderClass);
    write(named["order"], orderClass | kHashed, 4);
    javaVm().set("jniGlobalReferences", poolOf(orders));
  }

  Address poolOf(Address word) {
    const auto [pool, slots] = makePool(wordBytes(), 1);
    writeWord(slots[0], word);
    return pool;
  }

  std::pair<Record, Address> tableOf(Address word, uint64_t entryBytes = 8) {
    const auto [table, entries] = makeHashTable(entryBytes, 1);
    writeWord(entries[0], word);
    return {table, entries[0]};
  }

  // "worker" and "rival" each hold the monitor that the other wants.
  void addThreads() {
    // ldc, nop, aload0, ifnull, return.
    const J9Method serve = addMethod({.name = "shop/Till.serve(I)V",
                                      .temporaries = 1,
                                      .bytecodes = {18, 2, 0, 42, 198, u16(-2), 172},
                                      .lines = {{3}},
                                      .variables = {{{8}, "kept"}},
                                      .handlers = {{0, 3, 7}},
                                      .constants = {"\"secret\""}});
    const J9Method debit = addMethod({.name = "shop/Bank.debit()V"});
    const Record vtable = at("J9VTableHeader", serve.owner[1]).set("size", 1);
    writeWord(vtable[1], debit.ram);
    const J9Body body = compile({.method = serve.ram, .maps = {{0, {-1, 3}}}});
    const Address account = newObject();
    const Address ledger = named["ledger"] = newObject();
    J9Stack stack(*this);
    stack.interpret(serve, 2, {named["order"]}).lock(account).runCompiled(body, 8);
    named["compiledSp"] = stack.sp();
    named["compiledPc"] = stack.compiledPc();
    const Record worker = stack.resolve(0).giveToNewThread("worker");
    const Record rival =
        J9Stack(*this).interpret(debit, 5).lock(ledger).giveToNewThread("rival", 78);
    worker.set({{"publicFlags", 0x200}, {"blockingEnterObject", ledger}});
    rival.set({{"publicFlags", 0x200}, {"blockingEnterObject", account}});
    write(account + slotBytes(), worker, slotBytes());
    write(ledger + slotBytes(), rival, slotBytes());
    named.insert({{"worker", worker},
                  {"method", serve.ram},
                  {"tillClass", serve.owner},
                  {"bytecodes", serve.bytecodes},
                  {"bytecodePc", serve.bytecodes + 4}});
  }

  void addVirtualThread() {
    const Record continuationClass =
        addClass({.name = "jdk/internal/vm/Continuation",
                  .fields = {{"vmRef", "J"}, {"vthread", "Ljava/lang/Thread;"}},
                  .bytes = 24,
                  .referenceOffsets = {16},
                  .lockOffset = 4,
                  .backfillOffset = 20});
    continuationClass.set("initializeStatus", 1);
    const J9Method nap = addMethod({.name = "shop/Fibre.nap()V"});
    named["continuation"] = J9Stack(*this).interpret(nap, 0).toContinuation();
    const Address object = newObject(continuationClass, 24);
    write(object + 8, named["continuation"], 8);
    writeReference(object + 16, newVirtualThreadObject());
  }

  void addTrace() {
    J9TraceRing ring(*this, named["worker"]);
    ring.add("j9vm", 333, 0.25, "shop/Order");
    ring.add("j9mm", 395, 1.5, ring.packed(4096, 8));
  }

  void addTables() {
    const Address monitor = make("J9ThreadMonitor", {{"userData", named["string"]}});
    const auto [tags, tag] = tableOf(named["order"], 16);
    at("J9JVMTIObjectTag", tag).set("tag", 99);
    const Record monitors = tableOf(monitor, sizeOf("J9ObjectMonitor")).first;
    javaVm().set(
        {{"monitorTableList", make("J9MonitorTableListEntry", {{"monitorTable", monitors}})},
         {"jvmtiData", make("J9JVMTIData", {{"environments", poolOf(tags)}})}});
    const Address strings = named["table"] = tableOf(named["string"]).first;
    extensions().set("stringTable", make("MM_StringTable",
                                         {{"_tableCount", 1}, {"_table", makeWords({strings})}}));
    const Record module =
        make("J9Module", {{"moduleName", makeUtf8("java.base")}, {"classLoader", bootLoader()}});
    bootLoader().set("moduleHashTable", tableOf(module).first);

    define("J9JITConfig", "void* dataCacheList");
    define("J9ThreadLibrary", "J9Pool* thread_pool; void* monitor_pool; UDATA[3] tls_finalizers");
    define("J9Thread", "UDATA[3] tls");
    defineConstants("OmrthreadGeneratedConstants", {{"J9THREAD_MAX_TLS_KEYS", 3}});
    const auto [pool, osThreads] = makePool(sizeOf("J9Thread"), 1);
    const Record osThread = at("J9Thread", osThreads[0]);
    osThread.set({{"tid", 76}, {"library", make("J9ThreadLibrary", {{"thread_pool", pool}})}});
    writeWord(osThread.addressOf("tls") + wordBytes(), 0xABC);
    mainThread().set("osThread", osThread);
  }
};

GoldenDump goldenOfJ9(J9Vm& vm, std::map<std::string, Address> named) {
  return {[dump = vm.finish()] {
            return std::make_unique<Session>(
                dump, [](const AddressSpace& memory) { return openj9::findJvm(memory); });
          },
          std::move(named)};
}

}  // namespace

GoldenDump openJ9Dump(bool crashed) {
  J9Shop shop;
  if (crashed) shop.crash();
  return goldenOfJ9(shop, shop.named);
}

GoldenDump genconDump() {
  constexpr uint64_t kSpaceBytes = 0x1000;
  constexpr Address kOld = J9Heap::kBase;
  constexpr Address kYoung = kOld + kSpaceBytes;
  J9Heap heap({kBig32, false}, J9Policy::gencon);
  defineJ9StackTypes(heap);
  const Address node = heap.addClass({.name = "Node",
                                      .fields = {{"next", "LNode;"}},
                                      .referenceOffsets = {8},
                                      .lockOffset = 4,
                                      .backfillOffset = 12});
  const std::vector<J9Heap::Region> spaces = heap.addGenerations(kSpaceBytes);
  heap.putObject(kOld, node | J9Heap::kRemembered, 16);
  heap.putObject(kOld + 0x400, node, 16);
  heap.putObject(kYoung, node, 16);
  heap.putFreeList(spaces[0].pool, {{kOld + 16, kOld + 0x400}, {kOld + 0x410, kYoung}});
  heap.putFreeList(spaces[1].pool, {{kYoung + 16, kYoung + kSpaceBytes}});
  heap.writeReference(kOld + 8, kYoung);
  heap.writeReference(kYoung + 8, kOld + 0x404);  // For `verify` to find.
  const auto [globals, handles] = heap.makePool(heap.wordBytes(), 1);
  heap.writeWord(handles[0], kOld);
  heap.javaVm().set("jniGlobalReferences", globals);
  heap.remember({kOld});
  heap.mark(kOld);
  heap.mark(kOld + 0x400);
  return goldenOfJ9(heap, {{"old", kOld}, {"young", kYoung}});
}

std::string openJ9Core(unsigned extraOrders) {
  J9Shop shop(extraOrders);
  shop.finish();
  ElfCoreWriter core(shop.target());
  core.thread(999).process(4242, "java shop.Main");
  for (const auto& [start, bytes] : shop.mappings())
    core.segment(start, {bytes.begin(), bytes.end()});
  return core.write();
}

}  // namespace jddr::test
