#include <fmt/format.h>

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

class ObjectEncoder {
 public:
  ObjectEncoder(const ObjectGraph& graph, const std::vector<ClassPlan>& plans,
                const ObjectOptions& options, Task& task)
      : graph_(graph),
        heap_(graph.slots().bytes()),
        plans_(plans),
        options_(options),
        task_(task),
        out_(*(task.buffer = std::make_unique<Buffer>(options.idBytes))),
        slotBytes_(graph.jvm().storedForm().referenceBytes),
        order_(graph.jvm().storedForm().byteOrder) {}

  void run() {
    if (task_.slice) return writeSlice(graph_.object(task_.first), *task_.slice);
    out_.record(Record::heapSegment, [&] {
      const ObjectIndex& index = graph_.objects().index();
      RankedSet::Cursor starts(index.starts());
      for (ObjectId id = task_.first; id != task_.end; ++id)
        if (isWanted(id)) write(id, index.addressAt(starts.member(id)));
    });
  }

  static uint64_t lengthInFile(const Object& array, unsigned idBytes) {
    return std::min<uint64_t>(array.length,
                              kMaxArrayDataBytes / bytesOf(array.klass->elementType, idBytes));
  }

 private:
  bool isWanted(ObjectId id) const { return options_.only == nullptr || options_.only->has(id); }

  void write(ObjectId id, Address address) {
    const ObjectShape& shape = graph_.objects().shapeOf(id);
    const Object object{address, &graph_.classOf(id), shape.bytes, shape.length};
    const ClassPlan& plan = plans_[object.klass->index];
    if (object.klass->isArray()) {
      writeArrayHeader(object, object.length);
      writeElements(object, {0, object.length});
    } else if (!plan.isMirrorClass || graph_.mirroredBy(id) == nullptr) {
      out_.entry(Entry::instance, object.address);
      out_.u4(kEmptyTrace);
      out_.id(plan.id);
      out_.u4(plan.valueBytes);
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
  void exactly(uint64_t bytes, const Write& write) {
    const size_t end = out_.size() + bytes;
    try {
      write();
    } catch (const CorruptData& damage) {
      if (task_.incompleteObjects++ == 0) task_.firstDamage = {damage.address(), damage.what()};
    }
    if (out_.size() < end) out_.zeros(end - out_.size());
  }

  void writeReference(Address target) {
    out_.id(isWritten(graph_, options_.only, target) ? target : 0);
  }

  void writeFields(const Object& object, const ClassPlan& plan) {
    if (plan.fields.empty()) return;
    const uint8_t* const bytes = heap_.at(object.address, plan.start, plan.extent - plan.start);
    for (const Field* field : plan.fields) {
      uint64_t bits = loadUnsigned(bytes + (field->offset - plan.start), field->bytes, order_);
      if (field->type == JavaType::reference) {
        if (bits != 0) graph_.model().decodeSlots({&bits, 1});
        writeReference(bits);
      } else {
        out_.value(field->type, options_.redact && field == plan.textHash ? 0 : bits);
      }
    }
  }

  void writeArrayHeader(const Object& array, uint64_t length) {
    const bool ofObjects = array.klass->kind == ClassKind::objectArray;
    out_.entry(ofObjects ? Entry::objectArray : Entry::primitiveArray, array.address);
    out_.u4(kEmptyTrace);
    out_.u4(length);
    ofObjects ? out_.id(plans_[array.klass->index].id)
              : out_.u1(typeCodeOf(array.klass->elementType));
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
        if (taken != 0) writeValues(type, size, {heap_.at(chunk.start, skipped, taken), taken});
      }
      if (left != 0) throw CorruptData(array.address, "the array's data is incomplete");
    });
  }

  void writeValues(JavaType type, unsigned size, Bytes bytes) {
    if (size == 1) return out_.append({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    values_.resize(bytes.size() / size);
    for (size_t i = 0; i < values_.size(); ++i)
      values_[i] = loadUnsigned(&bytes[i * size], size, order_);
    if (type == JavaType::reference) {
      graph_.model().decodeSlots(values_);
      for (const Address target : values_) writeReference(target);
    } else {
      for (const uint64_t value : values_) out_.put(value, size);
    }
  }

  const ObjectGraph& graph_;
  const HeapBytes& heap_;
  const std::vector<ClassPlan>& plans_;
  const ObjectOptions& options_;
  Task& task_;
  Buffer& out_;
  unsigned slotBytes_;
  std::endian order_;
  std::vector<AddressRange> chunks_;
  std::vector<uint64_t> values_;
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
  parallelInOrder(
      work.jobs, tasks.size(),
      [&](size_t index) { ObjectEncoder(graph, plans, options, tasks[index]).run(); },
      [&](size_t index) {
        const Task task = std::move(tasks[index]);
        write(task.buffer->view());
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
