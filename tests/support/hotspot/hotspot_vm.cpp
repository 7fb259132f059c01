#include "support/hotspot/hotspot_vm.h"

#include "hotspot/hotspot.h"

namespace jddr::test::hotspot {
namespace {

VmOptions forTarget(VmOptions options) {
  if (options.target.pointerSize == 4) options.compressedOops = options.compressedClasses = false;
  return options;
}

/// The VM's anchor is the address of a list of objects that ends with 0.
class PlantedRoots : public Roots {
 public:
  explicit PlantedRoots(const Jvm& jvm) : jvm_(jvm) {}

  std::vector<Root> strongRoots(Work& /*work*/) const override {
    std::vector<Root> roots;
    for (Address slot = jvm_.anchor(); jvm_.memory().read<uint64_t>(slot) != 0; slot += 8) {
      const auto word = jvm_.memory().read<uint64_t>(slot);
      if (word == HotSpotVm::kDamagedRoot) throw CorruptData(slot, "a root is damaged");
      roots.push_back({.object = jvm_.objects().decodeHandle(word)});
    }
    return roots;
  }
  std::vector<HiddenEdge> hiddenEdges(Work& /*work*/) const override { return {}; }

 private:
  const Jvm& jvm_;
};

}  // namespace

std::vector<VmOptions> allVmOptions() {
  std::vector<VmOptions> all;
  for (const Target& target : kAllTargets)
    for (const bool older : {true, false}) all.push_back({.target = target, .older = older});
  all.push_back({.older = true, .compressedOops = false, .compressedClasses = false});
  all.push_back({.target = kBig64, .compressedOops = false, .compressedClasses = false});
  all.push_back({.alignment = 32, .heapStart = 0x20'0000'0000});
  all.push_back({.compactHeaders = true});
  all.push_back({.target = kBig64, .compressedOops = false, .compactHeaders = true});
  return all;
}

HotSpotVm::HotSpotVm(VmOptions chosen) : options(forTarget(chosen)) {
  image.map(heap);
  describeVm();
  describeClasses();
  defineCoreClasses();
  if (wordBytes() == 4) return;
  addFlag("UseCompressedOops", "bool", options.compressedOops);
  addFlag("UseCompressedClassPointers", "bool", options.compressedClasses);
  addFlag("ObjectAlignmentInBytes", "intx", options.alignment);
  if (!options.older) addFlag("UseCompactObjectHeaders", "bool", options.compactHeaders);
}

void HotSpotVm::describeVm() {
  const bool older = options.older;
  const bool wide = wordBytes() == 8;
  tables.type("oopDesc", "size_t _mark; Klass* _metadata._klass");
  tables.constants(older ? "markOopDesc::" : "markWord::",
                   {{"lock_mask_in_place", 3},
                    {"locked_value", 0},
                    {"unlocked_value", 1},
                    {"monitor_value", 2},
                    {"marked_value", 3},
                    {"age_shift", 3},
                    {"age_mask", 15},
                    {"hash_shift", !wide   ? 7
                                   : older ? 8
                                           : 11},
                    {"hash_mask", wide ? INT32_MAX : 0x1FFFFFF}});
  tables.constants("", {{"_thread_in_vm", 6}, {"_thread_in_Java", 8}});
  tables.type("MemRegion", "HeapWord* _start; size_t _word_size");
  tables.type("VirtualSpace", "char* _low_boundary; char* _high_boundary; char* _low; char* _high");
  tables.type("CollectedHeap", std::string("MemRegion _reserved; u4 _total_collections; bool ") +
                                   (older ? "_is_gc_active" : "_is_stw_gc_active"));
  tables.type("Universe", "static CollectedHeap* _collectedHeap");
  tables.type(
      "Arguments",
      "static char** _jvm_args_array; static int _num_jvm_args; static char* _java_command");
  tables.type("Abstract_VM_Version",
              "static const char* _s_vm_release; static const char* _s_internal_vm_info_string");
  tables.type("ThreadLocalAllocBuffer",
              std::string("HeapWord* _start; HeapWord* _top; HeapWord* _end; ") +
                  (older ? "" : "hidden HeapWord* _allocation_end; ") + "size_t _desired_size");
  tables.type("Thread",
              "hidden void* vtable; ThreadLocalAllocBuffer _tlab; jlong _allocated_bytes");
  tables.type("JavaThread : Thread", "int _thread_state");
  tables.type("ObjectMonitor", older ? "size_t _header" : "size_t _metadata");

  std::string prefetchOwner = "ThreadLocalAllocBuffer";
  std::array<std::string, 2> narrow = {"CompressedOops::", "CompressedKlassPointers::"};
  if (older) {
    prefetchOwner = "Abstract_VM_Version";
    narrow = {"Universe::_narrow_oop.", "Universe::_narrow_klass."};
    tables.type("Universe",
                "static address _narrow_oop._base; static int _narrow_oop._shift; "
                "static address _narrow_klass._base; static int _narrow_klass._shift");
    tables.constants("markOopDesc::", {{"biased_lock_pattern", 5},
                                       {"biased_lock_mask_in_place", 7},
                                       {"biased_lock_alignment", 2048}});
    tables.type("Flag",
                "const char* _type; const char* _name; void* _addr; int _flags; "
                "static Flag* flags; static size_t numFlags");
    tables.type("JavaThread", "JavaThread* _next");
    tables.type("Threads", "static JavaThread* _thread_list");
  } else {
    tables.type("CompressedOops", "static address _base; static int _shift");
    tables.type("CompressedKlassPointers", "static address _base; static int _shift");
    tables.constants("markWord::", {{"klass_shift", 42}});
    tables.type("JVMFlag",
                "void* _addr; const char* _name; int _flags; int _type; "
                "static JVMFlag* flags; static size_t numFlags");
    tables.type("ThreadsList", "hidden u4 _magic; u4 _length; JavaThread** _threads");
    tables.type("ThreadsSMRSupport", "static ThreadsList* _java_thread_list");
    tables.type("Abstract_VM_Version", "static int _vm_security_version");
  }
  tables.type(prefetchOwner, "static int _reserve_for_allocation_prefetch");
  tables.setStatic(prefetchOwner + "::_reserve_for_allocation_prefetch",
                   kTlabReserveBytes / wordBytes());
  tables.setStatic(narrow[0] + "_base", heap.end > UINT32_MAX ? heap.start - 4096 : 0);
  tables.setStatic(narrow[0] + "_shift", heap.end > UINT32_MAX ? 3 : 0);
  tables.setStatic(narrow[1] + "_base", MemoryImage::kArenaBase - 4096);
  tables.setStatic(narrow[1] + "_shift", 3);
  tables.setStatic("Abstract_VM_Version::_s_vm_release",
                   image.allocateText(older ? "25.472-b08" : "25.0.2+10-LTS"));
  tables.setStatic(
      "Abstract_VM_Version::_s_internal_vm_info_string",
      image.allocateText(older ? "Server VM (25.472-b08) JRE (Vendor 8.90) (1.8.0_472-b08)"
                               : "Server VM (25.0.2+10-LTS)"));
}

unsigned HotSpotVm::headerBytes() const {
  if (options.compactHeaders) return 8;
  return wordBytes() + (options.compressedClasses ? 4 : wordBytes());
}

uint64_t HotSpotVm::arrayBase(unsigned elementBytes) const {
  return alignUp(headerBytes() + 4, std::max(elementBytes, options.older ? wordBytes() : 1));
}

uint64_t HotSpotVm::encode(Address target) const {
  if (target == 0 || !options.compressedOops || heap.end <= UINT32_MAX) return target;
  return (target - (heap.start - 4096)) >> 3;
}

uint64_t HotSpotVm::classWord(Address klass) const {
  return options.compressedClasses ? (klass - (MemoryImage::kArenaBase - 4096)) >> 3 : klass;
}

void HotSpotVm::setMark(Address object, Address klass, uint64_t mark) {
  image.writeWord(object, options.compactHeaders ? classWord(klass) << 42 | mark : mark);
}

Address HotSpotVm::place(Area& area, Address klass, uint64_t bytes, uint32_t length) {
  const Address object = area.top;
  area.top += alignUp(bytes, options.alignment);
  if (area.top > area.range.end) throw std::length_error("the area is full");
  setMark(object, klass, kUnlocked);
  if (!options.compactHeaders)
    image.write(object + wordBytes(), classWord(klass), headerBytes() - wordBytes());
  allocations.push_back({object, area.top - object, klass, length});
  return object;
}

Address HotSpotVm::allocate(Area& area, Address klass, uint32_t length) {
  const KlassRecord& record = classes_.at(klass);
  if (record.elementBytes == 0) return place(area, klass, record.bytes, 0);
  const Address array =
      place(area, klass, record.bytes + uint64_t{length} * record.elementBytes, length);
  image.write(array + headerBytes(), length, 4);
  return array;
}

void HotSpotVm::addFlag(const std::string& name, const std::string& type, uint64_t value,
                        unsigned origin) {
  flags_.push_back({name, type, value, origin});
}

void HotSpotVm::writeFlags() {
  const std::vector<std::pair<std::string, unsigned>> types = {{"bool", 1},
                                                               {"int", 4},
                                                               {"uint", 4},
                                                               {"intx", wordBytes()},
                                                               {"uintx", wordBytes()},
                                                               {"uint64_t", 8},
                                                               {"size_t", wordBytes()},
                                                               {"double", 8},
                                                               {"ccstr", wordBytes()}};
  const std::string owner = options.older ? "Flag" : "JVMFlag";
  Address entry = tables.make(owner, flags_.size() * tables.sizeOf(owner));
  tables.setStatic(owner + "::flags", entry);
  tables.setStatic(owner + "::numFlags", flags_.size() + 1);
  for (const FlagRecord& flag : flags_) {
    const auto type =
        std::ranges::find_if(types, [&](const auto& each) { return each.first == flag.type; });
    const Address value = image.allocate(8);
    image.write(value, flag.value, type->second);
    tables.set(entry, owner + "::_addr", value);
    tables.set(entry, owner + "::_name", image.allocateText(flag.name));
    tables.set(entry, owner + "::_flags", flag.origin | 0x10);
    tables.set(entry, owner + "::_type",
               options.older ? image.allocateText(flag.type)
                             : static_cast<uint64_t>(type - types.begin()));
    entry += tables.sizeOf(owner);
  }
}

Address HotSpotVm::addThread(AddressRange tlab, Address top, int state) {
  const Address thread = threads_.emplace_back(tables.make("JavaThread"));
  const Address buffer = thread + tables.offsetOf("Thread::_tlab");
  const Address end = tlab.empty() ? 0 : tlab.end - kTlabReserveBytes;
  tables.set(thread, "JavaThread::_thread_state", static_cast<uint64_t>(state));
  tables.set(buffer, "ThreadLocalAllocBuffer::_start", tlab.start);
  tables.set(buffer, "ThreadLocalAllocBuffer::_top", top);
  // Since 11, heap sampling may lower _end.
  tables.set(buffer, "ThreadLocalAllocBuffer::_end", options.older ? end : top);
  if (!options.older) tables.set(buffer, "ThreadLocalAllocBuffer::_allocation_end", end);
  return thread;
}

void HotSpotVm::writeThreads() {
  if (options.older) {
    for (size_t i = 1; i < threads_.size(); ++i)
      tables.set(threads_[i - 1], "JavaThread::_next", threads_[i]);
    if (!threads_.empty()) tables.setStatic("Threads::_thread_list", threads_[0]);
    return;
  }
  const Address list = tables.make("ThreadsList");
  const Address array = image.allocate((threads_.size() + 1) * wordBytes());
  for (size_t i = 0; i < threads_.size(); ++i)
    image.writeWord(array + i * wordBytes(), threads_[i]);
  tables.set(list, "ThreadsList::_length", threads_.size());
  tables.set(list, "ThreadsList::_threads", array);
  tables.setStatic("ThreadsSMRSupport::_java_thread_list", list);
}

Address HotSpotVm::makeHeap(const std::string& type, const std::string& flag) {
  const Address instance = tables.make(type);
  tables.set(instance, "MemRegion::_start", heap.start);
  tables.set(instance, "MemRegion::_word_size", heap.size() / wordBytes());
  tables.setStatic("Universe::_collectedHeap", instance);
  addFlag(flag, "bool", 1);
  return instance;
}

std::unique_ptr<OpenedVm> HotSpotVm::open() {
  writeFlags();
  writeThreads();
  const Address roots = image.allocate((roots_.size() + 1) * 8);
  for (size_t i = 0; i < roots_.size(); ++i) image.write(roots + i * 8, roots_[i], 8);
  const auto exports = tables.publish();
  const Address none = tables.make("Array<Klass*>");
  for (const auto& [klass, record] : classes_) {
    for (const char* list : {"InstanceKlass::_methods", "InstanceKlass::_local_interfaces"})
      if (record.elementBytes == 0) tables.set(klass, list, none);
  }

  auto opened = std::make_unique<OpenedVm>(image);
  VmDriver driver = jddr::hotspot::driver();
  driver.roots = [](const Jvm& jvm, Diagnostics& /*damage*/) -> std::unique_ptr<Roots> {
    return std::make_unique<PlantedRoots>(jvm);
  };
  const auto findExport = [&](std::string_view name) -> std::optional<Address> {
    const auto found = exports.find(name);
    return found == exports.end() ? std::nullopt : std::optional(found->second);
  };
  opened->jvm = std::make_unique<Jvm>(
      driver, jddr::hotspot::readContext(opened->loaded.memory, findExport), roots);
  return opened;
}

}  // namespace jddr::test::hotspot
