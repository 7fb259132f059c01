#pragma once

#include <optional>

#include "jvm/jvm.h"
#include "support/hotspot/vm_tables.h"

namespace jddr::test::hotspot {

struct VmOptions {
  Target target = kLittle64;
  /// With the names and formats of JDK 8, not those of 25.
  bool older = false;
  // These four are for 64-bit targets.
  bool compressedOops = true;
  bool compressedClasses = true;
  bool compactHeaders = false;
  unsigned alignment = 8;
  Address heapStart = 0x4000'0000;
  bool earlyFillerName = false;  ///< It also has the filler array of 19 to 22.
};

/// Each word size, byte order, release and header format.
std::vector<VmOptions> allVmOptions();

/// A part of the heap that is filled from its start.
struct Area {
  AddressRange range;
  Address top = range.start;
};

/// The VM, read back from the image.
struct OpenedVm {
  explicit OpenedVm(const MemoryImage& image) : loaded(image) {}

  LoadedImage loaded;
  std::unique_ptr<Jvm> jvm;
};

/// A made-up HotSpot process. It has classes and objects; a collector from collectors.h says how
/// its heap is divided. It shares no code with the readers that it tests.
class HotSpotVm {
 public:
  static constexpr uint64_t kHeapBytes = 1 << 20;
  static constexpr uint64_t kTlabReserveBytes = 576;
  static constexpr uint64_t kUnlocked = 1;
  /// For addRoot(): the roots cannot be read past this.
  static constexpr Address kDamagedRoot = 1;

  struct FieldSpec {
    std::string name;
    std::string descriptor;
    bool isStatic = false;
    bool generic = false;
    bool injected = false;  ///< These come last.
  };

  explicit HotSpotVm(VmOptions options);

  /// `name` is as in a class file. A null `super` stands for java.lang.Object.
  Address defineClass(const std::string& name, const std::vector<FieldSpec>& fields = {},
                      Address super = 0);
  Address defineArrayOf(Address elementClass);
  /// The class of that name: "java/lang/Object", "[I", "[B", "[J", "[Ljava/lang/Object;".
  Address classNamed(const std::string& name) const { return classesByName_.at(name); }
  Address mirrorOf(Address klass) const { return classes_.at(klass).mirror; }
  uint64_t offsetOf(Address klass, const std::string& field) const;

  Address allocate(Area& area, Address klass, uint32_t length = 0);
  /// The value of a slot that refers to `target`.
  uint64_t encode(Address target) const;
  void setReference(Address slot, Address target) {
    image.write(slot, encode(target), slotBytes());
  }
  /// Keeps a compact header's class.
  void setMark(Address object, Address klass, uint64_t mark);
  uint64_t arrayBase(unsigned elementBytes) const;

  /// `type` is as the VM spells it: "bool", "intx", "ccstr".
  void addFlag(const std::string& name, const std::string& type, uint64_t value,
               unsigned origin = 0);
  Address addThread(AddressRange tlab, Address top, int state);
  /// The real reader of roots needs frames and handle tables; these stand in for what it finds.
  void addRoot(Address object) { roots_.push_back(object); }
  /// Makes the VM's heap an instance of that type, which must derive from CollectedHeap.
  Address makeHeap(const std::string& type, const std::string& flag);

  /// Call it once.
  std::unique_ptr<OpenedVm> open();

  unsigned wordBytes() const { return options.target.pointerSize; }
  unsigned slotBytes() const { return options.compressedOops ? 4 : wordBytes(); }
  unsigned headerBytes() const;

  const VmOptions options;
  MemoryImage image{options.target};
  VmTables tables{image};
  const AddressRange heap{options.heapStart, options.heapStart + kHeapBytes};
  /// The heap's first 64 KiB, which holds the mirrors.
  Area oldArea{{heap.start, heap.start + (64 << 10)}};
  /// What was allocated, in that order, with each Klass in place of a class index.
  struct Allocation {
    Address address;
    uint64_t bytes;
    Address klass;
    uint32_t length;

    auto operator<=>(const Allocation&) const = default;
  };
  std::vector<Allocation> allocations;

 private:
  struct KlassRecord {
    std::string name;
    Address super = 0;
    uint64_t bytes = 0;  ///< Of an instance, or before an array's elements.
    unsigned elementBytes = 0;
    uint64_t fieldsEnd = 0;
    std::map<std::string, uint64_t> offsets;
    Address mirror = 0;
    Address lastSubclass = 0;
  };
  struct FlagRecord {
    std::string name;
    std::string type;
    uint64_t value;
    unsigned origin;
  };

  void describeVm();
  void describeClasses();
  void defineCoreClasses();
  Address makeSymbol(const std::string& text);
  Address makeKlass(const std::string& type, const KlassRecord& record, uint32_t layoutHelper);
  Address definePrimitiveArray(const std::string& name, unsigned elementBytes, unsigned basicType);
  void writeFields(Address klass, const std::vector<FieldSpec>& fields);
  void makeMirror(Address klass, const std::vector<FieldSpec>& fields);
  /// The value of a field that is an oop in 8 and an OopHandle in 25.
  uint64_t oopOrHandle(Address object);
  uint64_t classWord(Address klass) const;
  Address place(Area& area, Address klass, uint64_t bytes, uint32_t length);
  void writeFlags();
  void writeThreads();

  std::map<Address, KlassRecord> classes_;
  std::map<std::string, Address> classesByName_;
  std::vector<FlagRecord> flags_;
  std::vector<Address> threads_;
  std::vector<Address> roots_;
  Address bootLoader_ = 0;
  Address lastKlass_ = 0;
  Address vmSymbols_ = 0;
  uint32_t vmSymbolCount_ = 1;
};

}  // namespace jddr::test::hotspot
