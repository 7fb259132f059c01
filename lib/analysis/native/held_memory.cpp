#include "analysis/native/held_memory.h"

#include <map>
#include <set>

#include "analysis/graph/owners.h"
#include "jdk/object_reader.h"

namespace jddr {
namespace {

constexpr std::string_view kDirectBufferClass = "java.nio.DirectByteBuffer";
constexpr JavaField kBufferAddress{"java.nio.Buffer", "address"},
    kBufferCapacity{"java.nio.Buffer", "capacity"};
constexpr JavaField kViewedBuffer{kDirectBufferClass, "att", "viewedBuffer"},
    kBufferCleaner{kDirectBufferClass, "cleaner"};
constexpr JavaField kMappedFile{"java.nio.MappedByteBuffer", "fd"};
constexpr JavaField kStreamReference{{}, "zsRef"}, kStreamAddress{{}, "address"};
// A Cleaner that has run is its own successor.
constexpr OptionalJavaField kCleanerSuccessor{{{}, "next"}};
// zconf.h has the sums: the window, the hash tables and the state.
constexpr uint64_t kDeflaterBytes = (256 << 10) + 6000, kInflaterBytes = (32 << 10) + 7000;

struct Owned {
  HeldKind kind;
  uint64_t bytes = 0;
  bool isUncounted = false;
};

class OwnedReader {
 public:
  explicit OwnedReader(const Jvm& jvm) : reader_(jvm), files_(jvm.memory().dump().fileMappings) {}

  std::optional<Owned> read(const Object& object, bool isLive) {
    if (object.klass->extends(kDirectBufferClass)) return readBuffer(object, isLive);
    const auto stream = reader_.follow(object, kStreamReference);
    if (!stream || reader_.get(*stream, kStreamAddress).bits == 0) return std::nullopt;
    return Owned{HeldKind::zlibStream,
                 object.klass->extends("java.util.zip.Deflater") ? kDeflaterBytes : kInflaterBytes};
  }

 private:
  std::optional<Owned> readBuffer(const Object& buffer, bool isLive) {
    if (reader_.get(buffer, kViewedBuffer).address() != 0) return std::nullopt;
    const std::optional<Object> cleaner = reader_.follow(buffer, kBufferCleaner);
    const bool isFreed =
        cleaner ? reader_.get(*cleaner, kCleanerSuccessor).value_or(JavaValue()).address() ==
                      cleaner->address
                : !isLive;
    const uint64_t capacity = lowBits(reader_.get(buffer, kBufferCapacity).bits, 31);
    const Address start = reader_.get(buffer, kBufferAddress).bits;
    // JDK 8 wraps each of the VM's performance counters in a buffer.
    const bool isCounter = !cleaner && capacity == sizeof(int64_t);
    if (isFreed || isCounter || capacity == 0 || !seen_.insert(start).second) return std::nullopt;
    // Native code may wrap a mapping of its own, as the JDK does with its modules.
    if (reader_.get(buffer, kMappedFile).address() != 0 ||
        std::ranges::any_of(files_,
                            [&](const FileMapping& each) { return each.range.contains(start); }))
      return Owned{HeldKind::mappedBuffer, capacity};
    return Owned{HeldKind::directBuffer, capacity, !cleaner};
  }

  ObjectReader reader_;
  std::span<const FileMapping> files_;
  std::set<Address> seen_;
};

}  // namespace

std::string_view nameOf(HeldKind kind) {
  constexpr std::array kNames = {"direct_buffer", "mapped_buffer", "zlib_stream"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<HeldMemory> findHeldMemory(const Marking& marking, Work& work) {
  const ObjectGraph& graph = marking.graph();
  const std::vector<Class>& classes = graph.jvm().classes().all();
  const auto mayOwn = [&](const ObjectShape& shape) {
    const Class& klass = classes[shape.classIndex];
    return klass.extends(kDirectBufferClass) || klass.extends("java.util.zip.Deflater") ||
           klass.extends("java.util.zip.Inflater");
  };
  OwnedReader reader(graph.jvm());
  std::vector<ObjectId> objects;
  std::vector<Owned> owned;
  for (const ObjectId id : graph.objects().withShape(mayOwn)) {
    Diagnostics ofDead;  // A dead object's references may dangle.
    (marking.isLive(id) ? work.diagnostics : ofDead).attempt("an object with native memory", [&] {
      if (const auto own = reader.read(graph.object(id), marking.isLive(id))) {
        objects.push_back(id);
        owned.push_back(*own);
      }
    });
  }
  const std::vector<std::string> holders = describeHolders(marking, objects);
  std::map<std::pair<HeldKind, std::string>, HeldMemory> groups;
  for (size_t index = 0; index < objects.size(); ++index) {
    const Owned& own = owned[index];
    HeldMemory& group =
        groups
            .try_emplace({own.kind, holders[index]},
                         HeldMemory{.kind = own.kind,
                                    .holder = holders[index],
                                    .example = graph.objects()[objects[index]].address})
            .first->second;
    group.tally += {1, own.bytes};
    if (own.isUncounted) group.uncountedBytes += own.bytes;
  }
  std::vector<HeldMemory> rows;
  rows.reserve(groups.size());
  for (auto& [key, group] : groups) rows.push_back(std::move(group));
  std::ranges::stable_sort(rows, std::greater(),
                           [](const HeldMemory& each) { return each.tally.bytes; });
  return rows;
}

}  // namespace jddr
