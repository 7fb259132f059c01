#include <fmt/format.h>

#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "report/hprof/hprof.h"

namespace jddr::hprof {
namespace {

// Of the heap, for one task. A larger array gets a segment to itself, written in slices.
constexpr uint64_t kTaskBytes = 1 << 19;
// A segment's length is 32 bits.
constexpr uint64_t kMaxArrayDataBytes = UINT32_MAX - 32;

/// The objects [first, end), or a slice of the array `first`.
struct Task {
  ObjectId first = 0;
  ObjectId end = 0;
  std::optional<ElementRange> slice;
  std::unique_ptr<Buffer> buffer;
  uint64_t incompleteObjects = 0;
  Diagnostic firstDamage;
};

/// Fresh memory costs more than filling it, so the tasks pass their buffers on.
class BufferPool {
 public:
  explicit BufferPool(unsigned idBytes) : idBytes_(idBytes) {}

  std::unique_ptr<Buffer> take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return std::make_unique<Buffer>(idBytes_);
    std::unique_ptr<Buffer> buffer = std::move(spare_.back());
    spare_.pop_back();
    return buffer;
  }
  void giveBack(std::unique_ptr<Buffer> buffer) {
    buffer->clear();
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(buffer));
  }

 private:
  unsigned idBytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Buffer>> spare_;
};

class ObjectEncoder {
 public:
  ObjectEncoder(const ObjectGraph& graph, const std::vector<ClassPlan>& plans,
                const ObjectOptions& options, Task& task)
      : graph_(graph),
        heap_(graph.slots().bytes()),
        plans_(plans),
        options_(options),
        task_(task),
        out_(*task.buffer),
        classes_(graph.jvm().classes().all()),
        slotBytes_(graph.jvm().storedForm().referenceBytes),
        order_(graph.jvm().storedForm().byteOrder) {}

  void run() {
    if (task_.slice) {
      writeSlice(graph_.object(task_.first), *task_.slice);
    } else {
      out_.record(Record::heapSegment, [&] {
        const ObjectIndex& index = graph_.objects().index();
        RankedSet::Cursor starts(index.starts());
        for (ObjectId id = task_.first; id != task_.end; ++id)
          if (isWanted(id)) write(id, index.addressAt(starts.member(id)));
      });
    }
    setReferences();
  }

  static uint64_t lengthInFile(const Object& array, unsigned idBytes) {
    return std::min<uint64_t>(array.length,
                              kMaxArrayDataBytes / bytesOf(array.klass->elementType, idBytes));
  }

 private:
  bool isWanted(ObjectId id) const { return options_.only == nullptr || options_.only->has(id); }

  [[gnu::always_inline]] void write(ObjectId id, Address address) {
    const ObjectShape& shape = graph_.objects().shapeOf(id);
    const Object object{address, &classes_[shape.classIndex], shape.bytes, shape.length};
    const ClassPlan& plan = plans_[shape.classIndex];
    if (object.klass->isArray()) {
      writeArrayHeader(object, object.length);
      writeElements(object, {0, object.length});
    } else if (!plan.isMirrorClass || graph_.mirroredBy(id) == nullptr) {
      char* place = startEntry(Entry::instance, address, out_.idBytes() + 4);
      Buffer::store(Buffer::store(place, plan.id, out_.idBytes()), plan.valueBytes, 4);
      exactly(plan.valueBytes, [&] { writeFields(object, plan); });
    }
  }

  void writeSlice(const Object& array, ElementRange slice) {
    if (slice.first == 0) {
      const uint64_t length = lengthInFile(array, out_.idBytes());
      const bool ofObjects = array.klass->kind == ClassKind::objectArray;
      const uint64_t headerBytes = 1 + out_.idBytes() + 4 + 4 + (ofObjects ? out_.idBytes() : 1);
      out_.header(Record::heapSegment,
                  headerBytes + length * bytesOf(array.klass->elementType, out_.idBytes()));
      writeArrayHeader(array, length);
    }
    writeElements(array, slice);
  }

  /// Whatever `write()` meets, `bytes` are appended: their count is in the file already.
  template <class Write>
  [[gnu::always_inline]] void exactly(uint64_t bytes, const Write& write) {
    const size_t end = out_.size() + bytes;
    try {
      write();
    } catch (const CorruptData& damage) {
      if (task_.incompleteObjects++ == 0) task_.firstDamage = {damage.address(), damage.what()};
    }
    if (out_.size() < end) out_.zeros(end - out_.size());
  }

  /// Returns the place of the `more` bytes after what every object's entry has.
  [[gnu::always_inline]] char* startEntry(Entry tag, Address object, size_t more) {
    const unsigned idBytes = out_.idBytes();
    char* place = Buffer::store(out_.extend(1 + idBytes + 4 + more), static_cast<uint8_t>(tag), 1);
    return Buffer::store(Buffer::store(place, object, idBytes), kEmptyTrace, 4);
  }

  [[gnu::always_inline]] const uint8_t* bytesAt(Address base, uint64_t offset, uint64_t size) {
    const uint8_t* const bytes = heap_.find(base + offset, size, window_);
    if (bytes == nullptr) return heap_.at(base, offset, size);
    __builtin_prefetch(bytes + kReadAheadBytes);
    return bytes;
  }

  /// The ids of references are set in batches, so that the cache misses of their look-ups overlap.
  [[gnu::always_inline]] char* postpone(char* place, uint64_t slot) {
    const unsigned idBytes = out_.idBytes();
    Buffer::store(place, 0, idBytes);
    slots_[slotCount_] = slot;
    slotPlaces_[slotCount_] = static_cast<size_t>(place - out_.view().data());
    slotCount_ += slot != 0 ? 1 : 0;
    if (slotCount_ == slots_.size()) [[unlikely]]
      setReferences();
    return place + idBytes;
  }

  void setReferences() {
    const std::span targets(slots_.data(), std::exchange(slotCount_, 0));
    const ObjectIndex& index = graph_.objects().index();
    graph_.model().decodeSlots(targets);
    for (const Address target : targets) index.prefetchPosition(target);
    for (size_t i = 0; i < targets.size(); ++i)
      if (isWritten(graph_, options_.only, targets[i])) out_.setId(slotPlaces_[i], targets[i]);
  }

  [[gnu::always_inline]] void writeFields(const Object& object, const ClassPlan& plan) {
    if (plan.fields.empty()) return;
    const uint8_t* const bytes = bytesAt(object.address, plan.start, plan.extent - plan.start);
    const Field* const hidden = options_.redact ? plan.textHash : nullptr;
    char* place = out_.extend(plan.valueBytes);
    const uint8_t* width = plan.fieldBytes.data();
    for (const Field* field : plan.fields) {
      const uint64_t bits =
          loadUnsigned(bytes + (field->offset - plan.start), field->bytes, order_);
      place = field->type == JavaType::reference
                  ? postpone(place, bits)
                  : Buffer::store(place, field == hidden ? 0 : bits, *width);
      ++width;
    }
  }

  void writeArrayHeader(const Object& array, uint64_t length) {
    const bool ofObjects = array.klass->kind == ClassKind::objectArray;
    const unsigned typeBytes = ofObjects ? out_.idBytes() : 1;
    char* place = startEntry(ofObjects ? Entry::objectArray : Entry::primitiveArray, array.address,
                             4 + typeBytes);
    Buffer::store(Buffer::store(place, length, 4),
                  ofObjects ? plans_[array.klass->index].id : typeCodeOf(array.klass->elementType),
                  typeBytes);
  }

  void writeElements(const Object& array, ElementRange range) {
    const JavaType type = array.klass->elementType;
    exactly((range.end - range.first) * bytesOf(type, out_.idBytes()), [&] {
      if (range.end == 0 || (options_.redact && type != JavaType::reference)) return;
      const unsigned size = bytesOf(type, slotBytes_);
      chunks_.clear();
      graph_.model().arrayData(array, chunks_);
      uint64_t skip = range.first * size;
      uint64_t left = (range.end - range.first) * size;
      for (const AddressRange& chunk : chunks_) {
        const uint64_t skipped = std::min(skip, chunk.size());
        const uint64_t taken = std::min(chunk.size() - skipped, left);
        skip -= skipped;
        left -= taken;
        if (taken != 0) writeValues(type, size, {bytesAt(chunk.start, skipped, taken), taken});
      }
      if (left != 0) throw CorruptData(array.address, "the array's data is incomplete");
    });
  }

  void writeValues(JavaType type, unsigned size, Bytes bytes) {
    if (size == 1) return out_.append({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    const bool ofObjects = type == JavaType::reference;
    char* place = out_.extend(bytes.size() / size * (ofObjects ? out_.idBytes() : size));
    for (size_t offset = 0; offset + size <= bytes.size(); offset += size) {
      const uint64_t bits = loadUnsigned(&bytes[offset], size, order_);
      place = ofObjects ? postpone(place, bits) : Buffer::store(place, bits, size);
    }
  }

  static constexpr size_t kReadAheadBytes = 2048;

  const ObjectGraph& graph_;
  const HeapBytes& heap_;
  const std::vector<ClassPlan>& plans_;
  const ObjectOptions& options_;
  Task& task_;
  Buffer& out_;
  const std::vector<Class>& classes_;
  unsigned slotBytes_;
  std::endian order_;
  std::vector<AddressRange> chunks_;
  HeapBytes::Window window_;
  std::array<uint64_t, 512> slots_;
  std::array<size_t, 512> slotPlaces_;
  size_t slotCount_ = 0;
};

void planSlices(const ObjectGraph& graph, ObjectId id, unsigned idBytes, std::vector<Task>& tasks,
                Diagnostics& diagnostics) {
  const Object array = graph.object(id);
  const uint64_t length = ObjectEncoder::lengthInFile(array, idBytes);
  if (length < array.length) {
    diagnostics.add(array.address,
                    fmt::format("HPROF has room for only {} of the {} elements of this {}",
                                withCommas(length), withCommas(array.length), array.klass->name));
  }
  const uint64_t step = kTaskBytes / bytesOf(array.klass->elementType, idBytes);
  for (uint64_t first = 0; first < length; first += step)
    tasks.push_back({id, id + 1, ElementRange{first, std::min(first + step, length)}});
}

}  // namespace

uint64_t writeObjects(const ObjectGraph& graph, const std::vector<ClassPlan>& plans,
                      const ObjectOptions& options, Work& work,
                      const std::function<void(std::string_view)>& write) {
  std::vector<Task> tasks;
  uint64_t count = 0;
  uint64_t room = 0;
  for (ObjectId id = 0; id < graph.objects().size(); ++id) {
    if (options.only != nullptr && !options.only->has(id)) continue;
    ++count;
    const ObjectShape& shape = graph.objects().shapeOf(id);
    if (shape.bytes > kTaskBytes && shape.length != 0) {
      planSlices(graph, id, options.idBytes, tasks, work.diagnostics);
      room = 0;
      continue;
    }
    if (room < shape.bytes || tasks.empty()) {
      tasks.push_back({id});
      room = kTaskBytes;
    }
    tasks.back().end = id + 1;
    room -= std::min(room, shape.bytes);
  }

  work.progress.begin("Writing objects", tasks.size());
  uint64_t incomplete = 0;
  Diagnostic firstDamage;
  BufferPool buffers(options.idBytes);
  parallelInOrder(
      work.jobs, tasks.size(),
      [&](size_t index) {
        tasks[index].buffer = buffers.take();
        ObjectEncoder(graph, plans, options, tasks[index]).run();
      },
      [&](size_t index) {
        Task task = std::move(tasks[index]);
        write(task.buffer->view());
        buffers.giveBack(std::move(task.buffer));
        if (incomplete == 0) firstDamage = task.firstDamage;
        incomplete += task.incompleteObjects;
        work.progress.advance(1);
        return true;
      });
  if (incomplete != 0) {
    work.diagnostics.add(
        *firstDamage.address,
        fmt::format("the file has zeros for what is unreadable in {}; the first: {}",
                    countOf(incomplete, "object or array slice", "objects or array slices"),
                    firstDamage.message));
  }
  return count;
}

}  // namespace jddr::hprof
