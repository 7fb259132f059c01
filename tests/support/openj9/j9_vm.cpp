#include "support/openj9/j9_vm.h"

#include "openj9/openj9.h"
#include "support/openj9/j9_types.h"

namespace jddr::test {

J9Vm::J9Vm(J9Machine machine, J9Policy policy) : DescribedImage(machine.target), machine_(machine) {
  defineJ9VmTypes(*this);
  defineJ9GcTypes(*this);
  classSegments_ = make("J9MemorySegmentList");
  loaderPuddles_ = make("J9PoolPuddleList");
  javaVm_ = make("J9JavaVM", {}, 4);
  ras_ = make("J9RAS", {{"bitpattern1", 0xaa55aa55},
                        {"bitpattern2", 0xaa55aa55},
                        {"version", 0x50000},
                        {"vm", javaVm_},
                        {"serviceLevel", allocateText("JRE 21 Linux (build 21.0.11+7)")}});
  writeBytes(ras_, "J9VMRAS");
  javaVm().set({{"j9ras", ras_},
                {"extendedRuntimeFlags2", machine.compressed ? 0x10 : 0},
                {"compressedPointersShift", machine.shift},
                {"classMemorySegments", classSegments_},
                {"classLoaderBlocks", make("J9Pool", {{"elementSize", sizeOf("J9ClassLoader")},
                                                      {"elementsPerPuddle", 1},
                                                      {"puddleList", loaderPuddles_}})},
                {"systemClassLoader", addLoader()},
                {"mainThread", addThread()}});
  setOptions({});
  startCollector(policy);
  objectClass_ = addClass(
      {.name = "java/lang/Object", .bytes = 2 * uint64_t{slotBytes()}, .lockOffset = slotBytes()});
}

void J9Vm::startCollector(J9Policy policy) {
  extensions_ = make("MM_GCExtensions", {{"scavengerEnabled", policy == J9Policy::gencon},
                                         {"scavenger", make("MM_Scavenger")},
                                         {"realtimeGC", make("MM_RealtimeGC")},
                                         {"stringTable", make("MM_StringTable")},
                                         {"memoryMax", 64 << 20},
                                         {"tlhMinimumSize", 512},
                                         {"heapRegionManager", make("MM_HeapRegionManager")}});
  extensions().embedded("indexableObjectModel").set("_largestDesirableArraySpineSize", UINT64_MAX);
  javaVm().set({{"gcExtensions", extensions_},
                {"omrVM", make("OMR_VM", {{"gcPolicy", static_cast<uint64_t>(policy)},
                                          {"_objectAlignmentInBytes", 8}})},
                {"contiguousIndexableHeaderSize", 2 * slotBytes()},
                {"discontiguousIndexableHeaderSize", 16},
                {"identityHashData", make("J9IdentityHashData")}});
}

void J9Vm::writeReference(Address slot, Address object) {
  write(slot, object >> machine_.shift, slotBytes());
}

Address J9Vm::makeUtf8(std::string_view text) {
  const Address utf8 = allocate(2 + text.size());
  write(utf8, text.size(), 2);
  writeBytes(utf8 + 2, text);
  return utf8;
}

std::pair<Record, std::vector<Address>> J9Vm::makePool(uint64_t elementBytes, size_t count) {
  constexpr unsigned kPlaces = 40;
  const Record puddles = make("J9PoolPuddleList", {{"numElements", count}});
  std::vector<Address> elements;
  for (Record last = puddles; elements.size() < count;) {
    const Record puddle = at("J9PoolPuddle", allocate(sizeOf("J9PoolPuddle") + 8));
    const Address first = allocate(kPlaces * elementBytes);
    puddle.set("firstElementAddress", first);
    uint64_t freeBits = UINT64_MAX;
    for (unsigned place = 1; place < kPlaces && elements.size() < count; place += 2) {
      freeBits &= ~(uint64_t{1} << (63 - place));
      elements.push_back(first + place * elementBytes);
    }
    write(puddle[1], freeBits >> 32, 4);
    write(puddle[1].address() + 4, freeBits, 4);
    last.set("nextPuddle", puddle);
    last = puddle;
  }
  return {make("J9Pool", {{"elementSize", elementBytes},
                          {"elementsPerPuddle", kPlaces},
                          {"puddleList", puddles}}),
          elements};
}

std::pair<Record, std::vector<Address>> J9Vm::makeHashTable(uint64_t entryBytes, size_t count) {
  const auto [nodes, entries] = makePool(entryBytes + wordBytes(), count);
  return {make("J9HashTable",
               {{"listNodePool", nodes}, {"numberOfNodes", count}, {"entrySize", entryBytes}}),
          entries};
}

void J9Vm::setOptions(const std::vector<std::string>& options) {
  const Record array = make("JavaVMOption", {}, options.size());
  for (size_t i = 0; i < options.size(); ++i)
    array[i].set("optionString", allocateText(options[i]));
  const Record actual = make("JavaVMInitArgs", {{"nOptions", options.size()}, {"options", array}});
  javaVm().set("vmArgsArray", make("J9VMInitArgs", {{"actualVMArgs", actual}}));
}

Record J9Vm::addThread() {
  Record thread =
      make("J9VMThread",
           {{"javaVM", javaVm_},
            {"osThread", make("J9Thread")},
            {"omrVMThread", make("OMR_VMThread")},
            {"segregatedAllocationCache", make("J9VMGCSegregatedAllocationCacheEntry")}},
           4);
  threads_.push_back(thread);
  thread.set("linkNext", threads_.front());
  if (threads_.size() > 1) at("J9VMThread", threads_.end()[-2]).set("linkNext", thread);
  return thread;
}

Record J9Vm::addLoader() {
  // A puddle of its own, whose bitmap of zeros says that its one element is in use.
  const Record puddle = make("J9PoolPuddle");
  loaders_.push_back(make("J9ClassLoader"));
  puddle.set("firstElementAddress", loaders_.back());
  (lastLoaderPuddle_ == 0 ? at("J9PoolPuddleList", loaderPuddles_)
                          : at("J9PoolPuddle", lastLoaderPuddle_))
      .set("nextPuddle", puddle);
  lastLoaderPuddle_ = puddle;
  at("J9PoolPuddleList", loaderPuddles_).set("numElements", loaders_.size());
  return at("J9ClassLoader", loaders_.back());
}

Dump J9Vm::finish() {
  ras().set("ddrData", allocateText(blob()));
  Dump dump = toDump();
  dump.threads = nativeThreads;
  return dump;
}

std::unique_ptr<Session> J9Vm::open() {
  return std::make_unique<Session>(
      finish(), [](const AddressSpace& memory) { return openj9::findJvm(memory); });
}

}  // namespace jddr::test
