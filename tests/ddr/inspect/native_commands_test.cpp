#include <fmt/format.h>

#include "base/text.h"
#include "support/catch.h"
#include "support/fake_jvm.h"
#include "support/openj9/j9_vm.h"
#include "support/run_command.h"

namespace jddr::test {
namespace {

/// A J9Vm with a port library that has allocated blocks.
class PortedVm : public J9Vm {
 public:
  explicit PortedVm(J9Machine machine = {}) : J9Vm(machine) {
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
    define("J9MemTag",
           "U32 eyeCatcher; U32 sumCheck; UDATA allocSize; U8* callSite; OMRMemCategory* category");
    if (wordBytes() == 4) define("J9MemTag", "U32 padding");
    defineConstants("J9PortLibrary", {{"J9MEMTAG_EYECATCHER_ALLOC_HEADER", 0xB1234567},
                                      {"J9MEMTAG_EYECATCHER_ALLOC_FOOTER", 0xB7654321},
                                      {"J9MEMTAG_PADDING_BYTE", 0xDD}});
    globals_ = make("OMRPortLibraryGlobalData");
    const Record port = make("J9PortLibrary");
    port.embedded("omrPortLibrary").set("portGlobals", globals_);
    javaVm().set("portLibrary", port);
    globals()
        .embedded("unknownMemoryCategory")
        .set({{"name", allocateText("Unknown")}, {"categoryCode", 90}});
    globals()
        .embedded("portLibraryMemoryCategory")
        .set({{"name", allocateText("Port")}, {"categoryCode", 91}});
  }

  /// Its code is the number of those that were added before it.
  void addCategory(const std::string& name, uint64_t bytes, const std::vector<uint32_t>& children) {
    const Address codes = allocate(4 * children.size());
    for (size_t index = 0; index < children.size(); ++index)
      write(codes + 4 * index, children[index], 4);
    categories_.push_back(make("OMRMemCategory", {{"name", allocateText(name)},
                                                  {"categoryCode", categories_.size()},
                                                  {"liveBytes", bytes},
                                                  {"liveAllocations", 1},
                                                  {"numberOfChildren", children.size()},
                                                  {"children", codes}}));
    globals()
        .embedded("control")
        .embedded("language_memory_categories")
        .set({{"numberOfCategories", categories_.size()}, {"categories", makeWords(categories_)}});
  }

  /// Returns the caller's bytes.
  Address addBlock(const std::string& site, uint64_t bytes) {
    const Address siteText = allocateText(site);
    const Address category = globals().addressOf("portLibraryMemoryCategory");
    const uint64_t tagBytes = sizeOf("J9MemTag");
    const uint64_t padded = (bytes + 7) / 8 * 8;
    const Address data = allocate(2 * tagBytes + padded) + tagBytes;
    writeBytes(data + bytes, std::string(padded - bytes, '\xDD'));
    for (const auto& [tag, eyecatcher] :
         {std::pair(data - tagBytes, 0xB1234567), std::pair(data + padded, 0xB7654321)})
      at("J9MemTag", tag)
          .set({{"eyeCatcher", eyecatcher},
                {"allocSize", bytes},
                {"callSite", siteText},
                {"category", category},
                {"sumCheck", eyecatcher ^ bytes ^ siteText ^ category ^ tag}});
    return data;
  }

 private:
  Record globals() { return at("OMRPortLibraryGlobalData", globals_); }

  Address globals_ = 0;
  std::vector<uint64_t> categories_;
};

}  // namespace

TEST_CASE("a category counts its children, and its own bytes are 'Other'", "[native]") {
  PortedVm vm(GENERATE(from_range(kAllJ9Machines)));
  vm.addCategory("JRE", 0, {1});
  vm.addCategory("VM", 5, {2, 3, 91});
  vm.addCategory("Classes", 2000, {});
  vm.addCategory("Idle", 0, {});
  const CommandResult result = runCommand(*vm.open(), "!nativememinfo");
  CHECK(result.status == 0);
  CHECK(result.out ==
        "JRE: 2,005 bytes / 4 allocations\n"
        "+--VM: 2,005 bytes / 3 allocations\n"
        "|  +--Classes: 2,000 bytes / 1 allocation\n"
        "|  +--Other: 5 bytes / 1 allocation\n");
}

TEST_CASE("categories that form a cycle are counted once and reported", "[native]") {
  PortedVm vm;
  vm.addCategory("Egg", 1, {1});
  vm.addCategory("Hen", 2, {0, 55});
  const CommandResult result = runCommand(*vm.open(), "info memory");
  CHECK(result.status == 4);
  CHECK_THAT(result.out, containing("Egg: 3 bytes"));
  CHECK_THAT(result.errors, containing("a child of the memory category Hen"));
}

TEST_CASE("blocks are totalled by call site, and a stray eyecatcher is no block", "[native]") {
  PortedVm vm(GENERATE(from_range(kAllJ9Machines)));
  vm.addBlock("pool.c:10", 5);
  const Address large = vm.addBlock("segment.c:238", 100);
  vm.addBlock("pool.c:10", 16);
  vm.write(large, 0xB1234567, 4);
  vm.write(large + 32, 0xB7654321, 4);
  const auto session = vm.open();

  const CommandResult sites = runCommand(*session, "native --sites --csv");
  CHECK(sites.status == 0);
  CHECK(sites.out ==
        "blocks,bytes,largest_bytes,call_site\n1,100,100,segment.c:238\n2,21,16,pool.c:10\n");
  CHECK_THAT(runCommand(*session, "!findallcallsites sort:name").out,
             containing("      2      21      16 pool.c:10\n      1"));
  CHECK_THAT(runCommand(*session, "!findcallsite pool.c").out, containing("Call site count = 2"));
  CHECK_THAT(runCommand(*session, "!findcallsite pool.c:1").out, containing("Call site count = 0"));
  CHECK_THAT(runCommand(*session, "!findheader " + hex(large + 99)).out,
             containing("!j9x " + hex(large) + ",0x64") && containing("segment.c:238"));
  CHECK(runCommand(*session, "!findheader vm").out == "No memory allocation header found\n");
}

TEST_CASE("a block with an overwritten tag is still counted, and is reported", "[native]") {
  PortedVm vm(GENERATE(from_range(kAllJ9Machines)));
  const Address block = vm.addBlock("buffer.c:7", 13);
  const auto [offset, cause] =
      GENERATE(table<int, std::string>({{13, "its padding is overwritten"},
                                        {16, "its footer is overwritten"},
                                        {-1, "its header is overwritten"}}));
  vm.write(block + static_cast<Address>(offset), 0x41, 1);
  const CommandResult result = runCommand(*vm.open(), "native --sites");
  CHECK(result.status == 4);
  CHECK_THAT(result.out, containing("13 bytes in 1 block, 1 with damaged tags"));
  CHECK_THAT(result.errors,
             containing(hex(block) + ": the native block of 13 bytes from buffer.c:7: " + cause));
}

TEST_CASE("thread-local storage lists the slots that hold a value, with keys from 1", "[native]") {
  J9Vm vm(GENERATE(from_range(kAllJ9Machines)));
  vm.define("J9ThreadLibrary", "J9Pool* thread_pool; UDATA[3] tls_finalizers");
  vm.define("J9Thread", "J9ThreadLibrary* library; UDATA[3] tls; UDATA tid");
  vm.define("J9VMThread", "J9Thread* osThread");
  vm.defineConstants("OmrthreadGeneratedConstants", {{"J9THREAD_MAX_TLS_KEYS", 3}});
  const auto [pool, threads] = vm.makePool(vm.sizeOf("J9Thread"), 2);
  vm.at("J9Thread", threads[0]).set("library", vm.make("J9ThreadLibrary", {{"thread_pool", pool}}));
  vm.mainThread().set("osThread", threads[0]);
  const Record second = vm.at("J9Thread", threads[1]).set("tid", 77);
  vm.writeWord(second.addressOf("tls") + 2 * vm.wordBytes(), 0xABC);
  CHECK(runCommand(*vm.open(), "tls --csv").out ==
        "os_thread,native_id,key,value,finalizer,thread\n" + hex(second) + ",77,3,0xabc,,\n");
}

TEST_CASE("the footprint's parts and its unexplained rest add up to the writable memory",
          "[native]") {
  FakeJvm vm(0x4000);
  vm.defineClass("java.nio.Bits", {{"reservedMemory", "J", true}});
  vm.setStatic("java.nio.Bits", "reservedMemory", 300);
  vm.image.map({0x7000'0000, 0x7001'0000});
  vm.threads = {
      {.nativeStack = {0x6FFF'F000, 0x7000'2000}, .javaStack = {0x6FFF'F000, 0x7000'2000}}};
  vm.nativeMemory = {100, 200, {{"Total", 9450, 0, {{"Java Heap", 9000}, {"GC", 400}}}}};
  const auto session = vm.open();
  uint64_t unexplained = 0;
  for (const Segment& segment : session->dump().segments) unexplained += segment.range.size();
  const uint64_t heap = session->jvm().heap().regions().at(0).range.size();
  unexplained -= heap + 100 + 200 + 0x2000 + 300 + 450;

  CHECK_THAT(runCommand(*session, "native --json").out,
             containing(fmt::format(
                 R"("parts":{{"java_heap":{},"class_metadata":100,"code_cache":200,)"
                 R"("thread_stacks":0,"untouched_stacks":8192,"mapped_files":0,)"
                 R"("library_data":0,"direct_buffers":300,"zlib_streams":0,"other_vm":450,)"
                 R"("malloc_other":null,"malloc_free":null,"unexplained":{}}})",
                 heap, unexplained)));
}

TEST_CASE("OpenJ9's accounts are refused on HotSpot with the way out", "[native]") {
  FakeJvm vm;
  const auto session = vm.open();
  CHECK_THAT(runCommand(*session, "info memory").errors, containing("-XX:NativeMemoryTracking"));
  CHECK(runCommand(*session, "native --sites").status == 3);
}

}  // namespace jddr::test
