#include "golden/heap_file.h"

#include <bit>

#include "jvm/heap_walk.h"

namespace jddr::test {
namespace {

// A driver's readers are plain functions, so the process travels as the Jvm's anchor.
const Jvm& processOf(const Jvm& file) { return *std::bit_cast<const Jvm*>(file.anchor()); }

class FileStore : public HeapStore {
 public:
  explicit FileStore(const Jvm& process) {
    const auto keep = [&](Address base, uint64_t size) {
      records_[base] = process.memory().bytes(base, size);
    };
    for (const HeapObject& each : everyObjectOf(process)) {
      const Object object = process.objects().objectAt(each.address);
      std::vector<AddressRange> chunks;
      if (object.klass->isArray()) process.objects().arrayData(object, chunks);
      if (!object.klass->isArray()) keep(object.address, object.bytes);
      for (const AddressRange& chunk : chunks)
        if (!chunk.empty()) keep(chunk.start, chunk.size());
    }
    for (const Class& klass : process.classes().all())
      for (const Field& field : process.classes().fields(klass).statics)
        keep(field.staticAddress, field.bytes);
  }

  Bytes bytes(Address base, uint64_t offset, uint64_t size) const override {
    const auto found = records_.find(base);
    if (found == records_.end() || offset + size > found->second.size())
      throw CorruptData(base, "no record of the file has these bytes");
    return found->second.subspan(offset, size);
  }

 private:
  std::map<Address, Bytes> records_;
};

class FileClasses : public Classes {
 public:
  explicit FileClasses(const Jvm& file) : real_(processOf(file).classes()) {
    adopt(real_.all(), real_.loaders());
  }
  ClassDetails details(const Class& klass) const override { return real_.details(klass); }

 private:
  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    const Class& real = real_.all()[klass.index];
    std::vector<Field> fields = real_.fields(real).statics;
    for (const Field& field : real_.fields(real).instance)
      if (field.declarer == &real) fields.push_back(field);
    return fields;
  }

  const Classes& real_;
};

class FileObjects : public ObjectModel {
 public:
  explicit FileObjects(const Jvm& file)
      : classes_(file.classes()), real_(processOf(file).objects()) {}

  const VmLayout& layout() const override { return real_.layout(); }
  unsigned arrayBase(JavaType type) const override { return real_.arrayBase(type); }
  Object objectAt(Address address) const override {
    Object object = real_.objectAt(address);
    object.klass = own(object.klass);
    return object;
  }
  ObjectHeader header(const Object& object) const override { return real_.header(object); }
  void arrayData(const Object& array, std::vector<AddressRange>& chunks) const override {
    real_.arrayData(array, chunks);
  }
  const Class* classOfMirror(const Object& mirror) const override {
    return own(real_.classOfMirror(mirror));
  }
  void decodeSlots(std::span<uint64_t> slots) const override { real_.decodeSlots(slots); }
  Address decodeHandle(uint64_t word) const override { return word; }

 private:
  const Class* own(const Class* real) const {
    return real == nullptr ? nullptr : &classes_.all()[real->index];
  }

  const Classes& classes_;
  const ObjectModel& real_;
};

class FileHeap : public Heap {
 public:
  explicit FileHeap(const Jvm& file)
      : real_(processOf(file).heap()),
        regions_(real_.regions()),
        objects_(everyObjectOf(processOf(file))) {
    for (Region& region : regions_)
      for (Span& span : region.spans) span.content = Span::Content::listed;
  }

  const std::vector<Region>& regions() const override { return regions_; }
  void scan(Scan& scan) const override {
    auto next = std::ranges::lower_bound(objects_, scan.next, {}, &HeapObject::address);
    for (; scan.count < scan.objects.size(); ++next) {
      const bool isLast = next == objects_.end() || next->address >= scan.until;
      const Address start = isLast ? std::max(scan.next, scan.until) : next->address;
      scan.freeBytes += start - scan.next;
      scan.next = isLast ? start : start + next->bytes;
      if (isLast) return;
      scan.objects[scan.count++] = *next;
    }
  }
  Problem explainStuck(const Span&, Address) const override { return {}; }
  std::vector<AddressRange> openBuffers() const override { return {}; }
  std::vector<FreePool> freePools(Diagnostics&) const override { return {}; }
  const HeapChecker& checker() const override { return real_.checker(); }

 private:
  const Heap& real_;
  std::vector<Region> regions_;
  std::vector<HeapObject> objects_;
};

class FileThreads : public Threads {
 public:
  explicit FileThreads(const Jvm& file) : real_(processOf(file).threads()) {}

  const std::vector<Thread>& all() const override { return real_.all(); }
  std::vector<Thread> virtualThreads(Work& work) const override {
    return real_.virtualThreads(work);
  }
  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override {
    return real_.frames(thread, diagnostics);
  }
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override {
    return real_.slots(thread, diagnostics);
  }
  std::vector<Monitor> monitors(Diagnostics&) const override { return {}; }
  DumpCause dumpCause(Diagnostics&) const override { return {}; }
  std::optional<CodeLocation> locateCode(Address) const override { return std::nullopt; }

 private:
  const Threads& real_;
};

class FileRoots : public Roots {
 public:
  explicit FileRoots(const Jvm& file) : real_(processOf(file).roots()) {}

  std::vector<Root> strongRoots(Work& work) const override { return real_.strongRoots(work); }
  std::vector<HiddenEdge> hiddenEdges(Work& work) const override { return real_.hiddenEdges(work); }

 private:
  const Roots& real_;
};

template <class Interface, class Part>
std::unique_ptr<Interface> makeFilePart(const Jvm& file, Diagnostics&) {
  return std::make_unique<Part>(file);
}

constexpr VmDriver kFileDriver{
    .kind = VmKind::hotspot,
    .info = [](const Jvm& file, Diagnostics&) { return processOf(file).info(); },
    .classes = makeFilePart<Classes, FileClasses>,
    .objects = makeFilePart<ObjectModel, FileObjects>,
    .heap = makeFilePart<Heap, FileHeap>,
    .threads = makeFilePart<Threads, FileThreads>,
    .roots = makeFilePart<Roots, FileRoots>};

}  // namespace

std::vector<HeapObject> everyObjectOf(const Jvm& process) {
  std::vector<HeapObject> objects;
  Work work;
  forEachObject(process, work, std::vector<bool>(process.classes().all().size(), true),
                [&](const HeapObject& each) {
                  objects.push_back(each);
                  return true;
                });
  return objects;
}

std::unique_ptr<Session> openAsHeapFile(Session& process, const Source& source) {
  const auto makeJvm = [&jvm = process.jvm()](const AddressSpace& noMemory) {
    return std::make_unique<Jvm>(kFileDriver,
                                 std::make_unique<Context>(noMemory, StructureTable({}, nullptr)),
                                 std::bit_cast<Address>(&jvm), std::make_unique<FileStore>(jvm));
  };
  return std::make_unique<Session>(
      Dump{.path = process.dump().path, .target = process.dump().target}, makeJvm, source);
}

}  // namespace jddr::test
