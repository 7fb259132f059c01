#pragma once

#include <array>
#include <optional>

#include "session/session.h"
#include "support/openj9/described_image.h"

namespace jddr::test {

struct J9Machine {
  Target target = kLittle64;
  bool compressed = true;  ///< Only on a 64-bit target.
  unsigned shift = 0;
};

constexpr std::array<J9Machine, 7> kAllJ9Machines{{{kLittle32, false},
                                                   {kBig32, false},
                                                   {kLittle64, false},
                                                   {kBig64, false},
                                                   {kLittle64, true},
                                                   {kLittle64, true, 3},
                                                   {kBig64, true, 3}}};

enum class J9Policy : uint8_t { optthruput = 1, optavgpause, gencon, balanced, metronome, nogc };

struct J9FieldSpec {
  std::string name;
  std::string descriptor;
  bool isStatic = false;
  /// Has a constant, a generic signature and both kinds of annotations.
  bool withOptionalParts = false;
};

/// A class, with the numbers that the VM would have worked out for it. Offsets count the header.
struct J9ClassSpec {
  std::string name;  ///< "java/lang/String".
  std::vector<J9FieldSpec> fields;
  uint64_t bytes = 16;  ///< The header and the fields, padded to 8.
  std::vector<uint64_t> referenceOffsets;
  std::optional<uint64_t> lockOffset;
  std::optional<uint64_t> backfillOffset;
  Address super = 0;  ///< 0 for java.lang.Object.
  std::string sourceFile;
  std::vector<std::string> methods;  ///< "run()V".
  uint64_t flags = 0;                ///< Added to classDepthAndFlags.
  uint64_t extraModifiers = 0;
  Address loader = 0;  ///< 0 for the boot loader.
};

/// An OpenJ9 process with a main thread, a boot loader, java.lang.Object and an empty heap. To add
/// to it, define() more fields or structures and set() them.
class J9Vm : public DescribedImage {
 public:
  explicit J9Vm(J9Machine machine = {}, J9Policy policy = J9Policy::optthruput);
  J9Vm(const J9Vm&) = delete;
  J9Vm& operator=(const J9Vm&) = delete;

  unsigned wordBytes() const { return target().pointerSize; }
  unsigned slotBytes() const { return machine_.compressed ? 4 : wordBytes(); }
  void writeReference(Address slot, Address object);

  Record ras() { return at("J9RAS", ras_); }
  Record javaVm() { return at("J9JavaVM", javaVm_); }
  Record extensions() { return at("MM_GCExtensions", extensions_); }
  Record mainThread() { return at("J9VMThread", threads_.front()); }
  Record bootLoader() { return at("J9ClassLoader", loaders_.front()); }
  Record objectClass() { return at("J9Class", objectClass_); }

  Address makeUtf8(std::string_view text);
  /// A J9Pool, and the addresses of its elements. Every other place is left free.
  std::pair<Record, std::vector<Address>> makePool(uint64_t elementBytes, size_t count);
  std::pair<Record, std::vector<Address>> makeHashTable(uint64_t entryBytes, size_t count);
  Record makeFieldShape(const J9FieldSpec& field);

  void setOptions(const std::vector<std::string>& options);
  Record addThread();
  Record addLoader();
  /// Each class has a segment of its own; `segment()` is the last one.
  Record addClass(const J9ClassSpec& spec);
  Record addArrayClass(Address component);
  Record addPrimitiveArrayClass(const std::string& name, char letter, unsigned elementShift);
  Record segment() { return at("J9MemorySegment", lastSegment_); }
  Record romClassOf(Address ramClass) { return at("J9ROMClass", classes_.at(ramClass).romClass); }
  Record methodOf(Address ramClass, uint64_t index);
  Record romMethodOf(Address ramClass, uint64_t index);
  Address staticsOf(Address ramClass) const { return classes_.at(ramClass).statics; }

  /// Writes the blob into the image, and opens a copy of that as a dump.
  std::unique_ptr<Session> open();
  Dump finish();

  std::vector<NativeThread> nativeThreads;

 private:
  struct KnownClass {
    Address romClass = 0;
    std::vector<uint64_t> superclasses;
    Address leaf = 0;
    uint64_t arity = 0;
    Address methods = 0;
    Address statics = 0;
  };

  void startCollector(J9Policy policy);
  Record linkClass(const std::string& type, KnownClass known, const J9ClassSpec& spec);
  Record makeArrayClass(Address component, const std::string& romName, unsigned elementShift);
  Address makeRomFields(const std::vector<J9FieldSpec>& fields);
  Address makeMethods(const std::vector<std::string>& methods, Address constantPool);
  uint64_t makeReferenceMap(const J9ClassSpec& spec);

  J9Machine machine_;
  Address ras_ = 0;
  Address javaVm_ = 0;
  Address extensions_ = 0;
  Address objectClass_ = 0;
  Address classSegments_ = 0;
  Address lastSegment_ = 0;
  Address loaderPuddles_ = 0;
  Address lastLoaderPuddle_ = 0;
  std::vector<Address> threads_;
  std::vector<Address> loaders_;
  std::map<Address, KnownClass> classes_;
  std::map<Address, Address> romMethods_;  ///< By J9Method.
};

}  // namespace jddr::test
