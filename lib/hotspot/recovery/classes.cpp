#include <map>
#include <set>

#include "dump/mapped_file.h"
#include "hotspot/classes/class_list.h"
#include "hotspot/classes/metadata.h"
#include "hotspot/objects/object_format.h"
#include "hotspot/recovery/rebuilder.h"
#include "structures/hotspot/vm.h"
#include "types/linked_list.h"

namespace jddr::hotspot::recovery {
namespace {

constexpr unsigned kMaxShift = 10;
constexpr size_t kMaxLoaders = 1 << 24;

class ClassRebuilder {
 public:
  explicit ClassRebuilder(Rebuilder& rebuilder)
      : rebuilder_(rebuilder), context_(rebuilder.context) {}

  void run(const std::vector<Address>& threads) {
    listHierarchy(findObjectClass());
    rebuildLoaderList();
    rebuildArchive();
    rebuildClassWord(threads);
    rebuildMirrorOffsets();
    rebuildReferences();
  }

 private:
  /// A class has the virtual table of its kind, and its constant pool points back to it.
  KlassPointer findObjectClass() const {
    const Address table = rebuilder_.virtualTableOf("InstanceKlass");
    KlassPointer top(context_, 0);
    rebuilder_.scan({table, table + 1}, [&](Address klass, uint64_t) {
      if (!top.isNull()) return;
      const Address pool =
          rebuilder_.word(klass + InstanceKlassPointer::_constantsOffset(context_));
      if (rebuilder_.word(pool + ConstantPoolPointer::_pool_holderOffset(context_)) != klass)
        return;
      forEachLinked(KlassPointer(context_, klass), &KlassPointer::_super,
                    [&](const KlassPointer& each) { top = each; });
      if (!top.isNull() && top._subklass().isNull()) top = {context_, 0};
    });
    if (top.isNull()) throw Unanswerable("the classes are lost too");
    return top;
  }

  void listHierarchy(const KlassPointer& object) {
    for (std::vector<KlassPointer> pending{object}; !pending.empty();) {
      const KlassPointer klass = pending.back();
      pending.pop_back();
      if (klass.isNull() || !klasses_.insert(klass.address()).second) continue;
      pending.insert(pending.end(), {klass._next_sibling(), klass._subklass()});
      // Only Object and its own subclasses are wanted by name.
      if (klass == object || klass._super() == object)
        byName_.emplace(textOf(klass._name()), klass.address());
    }
    if (context_.bind(UniversePointer::_intArrayKlassObjNames()).found())
      rebuilder_.set(UniversePointer::_intArrayKlassObjEA(context_).address(),
                     named("[I").address());
    if (const auto dictionary = DictionaryPointer::instanceEA(context_))
      rebuilder_.set(dictionary->address(), 0);
  }

  InstanceKlassPointer named(std::string_view name) const {
    const auto found = byName_.find(name);
    if (found == byName_.end()) throw Unanswerable("the class {} is lost too", name);
    return {context_, found->second};
  }

  /// The newest loader that has a class leads to all the others.
  void rebuildLoaderList() {
    std::set<Address> loaders;
    for (const Address klass : klasses_)
      loaders.insert(KlassPointer(context_, klass)._class_loader_data().address());
    std::map<Address, size_t> depths{{0, 0}};
    Address head = 0;
    for (const Address loader : loaders) {
      std::vector<Address> path;
      Address at = loader;
      for (; !depths.contains(at) && path.size() < kMaxLoaders;
           at = ClassLoaderDataPointer(context_, at)._next().address())
        path.push_back(at);
      for (size_t depth = depths[at]; !path.empty(); path.pop_back()) depths[path.back()] = ++depth;
      if (depths[loader] > depths[head]) head = loader;
    }
    rebuilder_.set(ClassLoaderDataPointer::headEA(context_).address(), head);
  }

  /// The archive's header starts with a magic number, and has the address at which Object lies.
  void rebuildArchive() {
    constexpr uint32_t kMagic = 0xf00baba2;
    const auto current = FileMapInfoPointer::_current_infoEA(context_);
    if (!current) return;
    const Address object = named("java/lang/Object").address();
    Address header = 0;
    if (findByAddress(rebuilder_.memory.dump().fileMappings, object) != nullptr) {
      rebuilder_.scan({0, UINT64_MAX}, [&](Address at, uint64_t word) {
        if (static_cast<uint32_t>(word) != kMagic || !rebuilder_.memory.has(at, 1024)) return;
        for (const int index : {0, 1}) {
          const CDSFileMapRegionPointer region =
              FileMapHeaderPointer(context_, at).regions().at(index);
          if (object - region._mapped_base().address() < region._used().value()) header = at;
        }
      });
    }
    rebuilder_.set(current->address(), header == 0
                                           ? 0
                                           : rebuilder_.keepWords({header}) -
                                                 FileMapInfoPointer::_headerOffset(context_));
  }

  Address mirrorOf(const KlassPointer& klass) const {
    return oopField(klass, KlassPointer::_java_mirrorNames());
  }

  /// A mirror is of the class Class, which gives the base for each form of header and each shift.
  /// The right one also makes a class of every thread's object.
  void rebuildClassWord(const std::vector<Address>& threads) {
    const Address wanted = named("java/lang/Class").address();
    const Address mirror = mirrorOf(named("java/lang/Object"));
    const uint64_t offset = OopDescPointer::klassOffset(context_);
    std::vector<Address> samples;
    for (const Address thread : threads)
      if (const Address object =
              oopField(JavaThreadPointer(context_, thread), JavaThreadPointer::_threadObjNames());
          rebuilder_.memory.has(object, 16))
        samples.push_back(object);
    const bool isFull = rebuilder_.memory.readWord(mirror + offset) == wanted;
    rebuilder_.setFlag("UseCompressedClassPointers", isFull ? 0 : 1);
    rebuilder_.setFlag("UseCompactObjectHeaders", 0);
    rebuilder_.setFlag("UseObjectMonitorTable", 0);
    if (isFull) return;
    const auto compactShift = MarkWordPointer::klass_shift(context_);
    for (const bool isCompact : {false, true}) {
      const auto narrowOf = [&](Address object) -> uint64_t {
        return isCompact ? rebuilder_.word(object) >> compactShift.value_or(0) % 64
                         : probeInt(rebuilder_.memory, object + offset);
      };
      for (unsigned shift = 0;
           shift <= kMaxShift && !samples.empty() && (!isCompact || compactShift); ++shift) {
        const Address base = wanted - (narrowOf(mirror) << shift);
        const auto decodes = [&](Address object) {
          return narrowOf(object) != narrowOf(mirror) &&
                 klasses_.contains(base + (narrowOf(object) << shift));
        };
        if (base % 4096 != 0 || !std::ranges::all_of(samples, decodes)) continue;
        rebuilder_.setFlag("UseCompactObjectHeaders", isCompact ? 1 : 0);
        if (isCompact) rebuilder_.setFlag("UseObjectMonitorTable", 1);
        rebuilder_.set(CompressionPointer::klassBaseEA(context_).address(), base);
        rebuilder_.set(CompressionPointer::klassShiftEA(context_).address(), shift, 4);
        return;
      }
    }
    throw Unanswerable("how objects name their classes cannot be told");
  }

  // The names of the fields that the VM adds to classes are numbered as they stand in one run of
  // text among its constants. Releases begin that run a few names apart. The right start gives
  // Class a field "klass", which in a mirror holds that mirror's class.
  void rebuildMirrorOffsets() {
    using namespace std::string_view_literals;
    constexpr size_t kMaxNamesBefore = 8;
    Address text =
        rebuilder_.library.findConstant("java/lang/System\0java/lang/Object\0java/lang/Class\0"sv);
    if (text == 0)
      throw Unanswerable("the VM's own names were not found in {}", rebuilder_.module.name());
    const uint64_t body = SymbolPointer::_bodyOffset(context_),
                   length = SymbolPointer::_lengthOffset(context_);
    std::vector<uint8_t> bytes;
    std::vector<uint64_t> symbols(kMaxNamesBefore + 1);
    for (uint64_t left = std::min<uint64_t>(FieldInfo::SID_LIMIT(context_), UINT16_MAX); left > 0;
         --left) {
      const std::string_view name = rebuilder_.memory.readCString(text);
      text += name.size() + 1;
      symbols.push_back(bytes.size());
      bytes.resize(bytes.size() + std::max(body, length + 2));
      bytes[symbols.back() + length] = static_cast<uint8_t>(name.size());
      bytes[symbols.back() + length + 1] = static_cast<uint8_t>(name.size() >> 8);
      bytes.insert(bytes.end(), name.begin(), name.end());
    }
    const Address start = rebuilder_.keep(std::move(bytes));
    for (uint64_t& each : symbols) each += start;
    const Bytes table = rebuilder_.memory.bytes(rebuilder_.keepWords(symbols), 8 * symbols.size());
    const InstanceKlassPointer klass = named("java/lang/Class");
    const Address variable = SymbolPointer::vmSymbols(context_).address();
    const uint64_t tableBytes = 8 * FieldInfo::SID_LIMIT(context_);
    const bool survived = rebuilder_.memory.has(variable, tableBytes);
    for (size_t skipped = 0; skipped <= kMaxNamesBefore; ++skipped) {
      if (!survived)
        rebuilder_.memory.supply(variable, clampedSlice(table, 8 * skipped, tableBytes), nullptr);
      mirrorFields_.clear();
      for (const DeclaredField& field : readFieldTable(klass))
        mirrorFields_[field.name] = field.offset;
      if (rebuilder_.word(mirrorOf(klass) + mirrorFields_["klass"]) != klass.address()) continue;
      rebuilder_.set(JavaLangClassPointer::_klass_offsetEA(context_).address(),
                     mirrorFields_["klass"], 4);
      rebuilder_.set(JavaLangClassPointer::_oop_size_offsetEA(context_).address(),
                     mirrorFields_["oop_size"], 4);
      rebuilder_.set(JavaLangClassPointer::_static_oop_field_count_offsetEA(context_).address(),
                     mirrorFields_["static_oop_field_count"], 4);
      return;
    }
    throw Unanswerable("the fields that the VM adds to java.lang.Class cannot be told");
  }

  /// A class's loader is known both by its whole address and by a reference in the class's mirror.
  void rebuildReferences() {
    constexpr uint64_t kMaxGuardBytes = 64 << 20;
    uint64_t sizes = 256;
    Address loader = 0;
    uint64_t narrow = 0;
    for (const Address each : klasses_) {
      const KlassPointer klass(context_, each);
      if (klass._layout_helper() <= 0) continue;
      sizes |= KlassLayout(context_, each).bytes;
      if (narrow != 0) continue;
      loader = oopField(klass._class_loader_data(), ClassLoaderDataPointer::_class_loaderNames());
      if (loader != 0)
        narrow = probeInt(rebuilder_.memory, mirrorOf(klass) + mirrorFields_["classLoader"]);
    }
    const auto alignmentShift = static_cast<unsigned>(std::countr_zero(sizes));
    rebuilder_.setFlag("ObjectAlignmentInBytes", uint64_t{1} << alignmentShift);
    const bool isCompressed =
        KlassLayout(context_, named("java/lang/Object")._array_klasses().address()).elementShift ==
        2;
    rebuilder_.setFlag("UseCompressedOops", isCompressed ? 1 : 0);
    if (!isCompressed) return;
    for (const unsigned shift : {0U, alignmentShift}) {
      const Address base = loader - (narrow << shift);
      if (narrow == 0 ||
          (base != 0 && (base % 4096 != 0 || rebuilder_.javaHeap.start - base > kMaxGuardBytes)))
        continue;
      rebuilder_.set(CompressionPointer::oopBaseEA(context_).address(), base);
      rebuilder_.set(CompressionPointer::oopShiftEA(context_).address(), shift, 4);
      return;
    }
    throw Unanswerable("how references are compressed cannot be told");
  }

  Rebuilder& rebuilder_;
  const Context& context_;
  std::set<Address> klasses_;
  std::map<std::string_view, Address> byName_;
  std::map<std::string_view, uint32_t> mirrorFields_;
};

}  // namespace

void rebuildClasses(Rebuilder& rebuilder, const std::vector<Address>& threads) {
  ClassRebuilder(rebuilder).run(threads);
}

}  // namespace jddr::hotspot::recovery
