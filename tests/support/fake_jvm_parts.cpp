// The parts of lib/jvm, as a FakeJvm gives them.

#include <bit>

#include "jvm/scan_kernel.h"
#include "support/fake_jvm.h"

namespace jddr::test {
namespace {

// A driver's readers are plain functions, so the description travels as the Jvm's anchor.
const FakeJvm& fakeOf(const Jvm& jvm) { return *std::bit_cast<const FakeJvm*>(jvm.anchor()); }

Step decodeFakeStep(const FakeJvm& fake, const uint8_t* bytes, uint64_t available) {
  if (available < FakeJvm::kHeaderBytes) return {};
  const auto number = load<uint32_t>(bytes, std::endian::little);
  const auto length = load<uint32_t>(bytes + 4, std::endian::little);
  if (number == kFakeHole) return {.kind = Step::Kind::free, .heapBytes = length};
  const uint32_t index = number - kFakeFirstClassNumber;
  if (index >= fake.classes.size()) return {};
  const Class& klass = fake.classes[index];
  if (!klass.isArray()) return {Step::Kind::object, index, 0, klass.instanceBytes};
  const uint64_t dataBytes = uint64_t{length} * bytesOf(klass.elementType, 8);
  return {Step::Kind::object, index, length, alignUp(FakeJvm::kHeaderBytes + dataBytes, 8)};
}

class FakeClasses : public Classes {
 public:
  explicit FakeClasses(const Jvm& jvm) : fake_(fakeOf(jvm)) {
    adopt({fake_.classes.begin(), fake_.classes.end()}, fake_.loaders);
  }
  ClassDetails details(const Class& klass) const override {
    const auto found = fake_.classDetails.find(klass.address);
    return found == fake_.classDetails.end() ? ClassDetails() : found->second;
  }

 private:
  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    return fake_.declaredFields[klass.index];
  }

  const FakeJvm& fake_;
};

class FakeObjects : public ObjectModel {
 public:
  explicit FakeObjects(const Jvm& jvm) : jvm_(jvm), classes_(jvm.classes()) {}

  const VmLayout& layout() const override { return layout_; }
  unsigned arrayBase(JavaType) const override { return FakeJvm::kHeaderBytes; }
  Object objectAt(Address address) const override {
    const Bytes header = jvm_.memory().bytes(address, FakeJvm::kHeaderBytes);
    const Step step = decodeFakeStep(fakeOf(jvm_), header.data(), header.size());
    if (step.kind != Step::Kind::object) throw CorruptData(address, "no object starts here");
    return {address, &classes_.all()[step.classIndex], step.heapBytes, step.length};
  }
  ObjectHeader header(const Object& object) const override {
    return {.word = jvm_.memory().readWord(object.address), .lock = "unlocked"};
  }
  void arrayData(const Object& array, std::vector<AddressRange>& chunks) const override {
    const Address start = array.address + FakeJvm::kHeaderBytes;
    chunks.push_back(
        {start, start + uint64_t{array.length} * bytesOf(array.klass->elementType, 8)});
  }
  const Class* classOfMirror(const Object& mirror) const override {
    for (const Class& klass : classes_.all())
      if (klass.mirror == mirror.address) return &klass;
    return nullptr;
  }
  void decodeSlots(std::span<uint64_t>) const override {}
  Address decodeHandle(uint64_t word) const override { return word; }

 private:
  const Jvm& jvm_;
  const Classes& classes_;
  VmLayout layout_{.references = {8},
                   .classPointers = {4},
                   .objectHeaderBytes = FakeJvm::kHeaderBytes,
                   .arrayHeaderBytes = FakeJvm::kHeaderBytes};
};

class FakeHeap : public Heap, HeapChecker {
 public:
  explicit FakeHeap(const Jvm& jvm) : fake_(fakeOf(jvm)) {}

  const std::vector<Region>& regions() const override { return fake_.regions; }
  void scan(Scan& scan) const override {
    runScan(scan, [&](Address, const uint8_t* bytes, uint64_t available) {
      return decodeFakeStep(fake_, bytes, available);
    });
  }
  Problem explainStuck(const Span&, Address) const override {
    return {.kind = "class", .message = "the header names no class"};
  }
  std::vector<AddressRange> openBuffers() const override { return {}; }
  std::vector<FreePool> freePools(Diagnostics&) const override { return fake_.freePools; }
  const HeapChecker& checker() const override { return *this; }

 private:
  void checkObjects(std::span<const HeapObject>, std::vector<Problem>&) const override {}
  void checkTables(const IsObject&, std::vector<Problem>&) const override {}
  bool mayDangle(const HeapObject&) const override { return false; }

  const FakeJvm& fake_;
};

class FakeThreads : public Threads {
 public:
  explicit FakeThreads(const Jvm& jvm) : fake_(fakeOf(jvm)) {}

  const std::vector<Thread>& all() const override { return fake_.threads; }
  std::vector<Thread> virtualThreads(Work&) const override { return fake_.virtualThreads; }
  std::vector<Frame> frames(const Thread& thread, Diagnostics&) const override {
    const auto found = fake_.frames.find(thread.address);
    return found == fake_.frames.end() ? std::vector<Frame>() : found->second;
  }
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override {
    const auto found = fake_.slots.find(thread.address);
    if (found != fake_.slots.end()) return found->second;
    return std::vector<std::vector<FrameSlot>>(frames(thread, diagnostics).size());
  }
  std::vector<Monitor> monitors(Diagnostics&) const override { return fake_.monitors; }
  DumpCause dumpCause(Diagnostics&) const override { return fake_.cause; }
  std::optional<CodeLocation> locateCode(Address) const override { return std::nullopt; }

 private:
  const FakeJvm& fake_;
};

class FakeRoots : public Roots {
 public:
  explicit FakeRoots(const Jvm& jvm) : fake_(fakeOf(jvm)) {}

  std::vector<Root> strongRoots(Work&) const override { return fake_.roots; }
  std::vector<HiddenEdge> hiddenEdges(Work&) const override { return fake_.hiddenEdges; }

 private:
  const FakeJvm& fake_;
};

template <class Interface, class Part>
std::unique_ptr<Interface> makeFakePart(const Jvm& jvm, Diagnostics&) {
  return std::make_unique<Part>(jvm);
}

constexpr VmDriver kFakeDriver{
    VmKind::hotspot,
    [](const Jvm& jvm, Diagnostics&) { return fakeOf(jvm).info; },
    [](const Jvm& jvm, Diagnostics&) { return fakeOf(jvm).flags; },
    makeFakePart<Classes, FakeClasses>,
    makeFakePart<ObjectModel, FakeObjects>,
    makeFakePart<Heap, FakeHeap>,
    makeFakePart<Threads, FakeThreads>,
    makeFakePart<Roots, FakeRoots>,
    [](const Jvm& jvm, Diagnostics&) { return fakeOf(jvm).nativeMemory; },
};

}  // namespace

std::unique_ptr<Session> FakeJvm::open(Dump dump) const {
  return std::make_unique<Session>(std::move(dump), [this](const AddressSpace& memory) {
    return std::make_unique<Jvm>(kFakeDriver,
                                 std::make_unique<Context>(memory, StructureTable({}, nullptr)),
                                 std::bit_cast<Address>(this));
  });
}

}  // namespace jddr::test
