#include "analysis/graph/waste.h"

#include <llvm/Support/xxhash.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>

#include <map>

#include "analysis/graph/edge_reader.h"
#include "base/text.h"
#include "jdk/collections.h"

namespace jddr {
namespace {

constexpr uint64_t kSparseSlotsPerEntry = 4;
constexpr uint64_t kObjectsPerProgress = 1 << 12;

/// Counts the objects that could not be read, for one diagnostic.
struct Unreadable {
  void add(const CorruptData& damage) {
    if (count++ == 0) first = {damage.address(), damage.what()};
  }
  void report(std::string_view what, Diagnostics& diagnostics) const {
    if (count == 0) return;
    diagnostics.add(*first.address,
                    countOf(count, what) + " could not be read; the first: " + first.message);
  }

  uint64_t count = 0;
  Diagnostic first;
};

/// A string as it is stored, which is much quicker to get than its text.
struct StoredString {
  ObjectId array = kNoObject;
  uint64_t coding = 0;
  std::string bytes;
};

class StringReader {
 public:
  StringReader(const ObjectGraph& graph, const Class& string)
      : graph_(graph), reader_(graph.jvm()), fields_(stringFieldsOf(reader_.classes(), string)) {}

  /// Returns false for a string that is still under construction.
  bool read(ObjectId string, StoredString& stored) {
    const Address address = graph_.objects().index().addressOf(string);
    stored.array = graph_.find(reader_.read(address, fields_.value).address());
    if (stored.array == kNoObject || !graph_.classOf(stored.array).isArray()) return false;
    stored.coding = fields_.coding == nullptr ? 0 : reader_.read(address, *fields_.coding).bits;
    chunks_.clear();
    graph_.model().arrayData(graph_.object(stored.array), chunks_);
    stored.bytes.clear();
    for (const AddressRange& chunk : chunks_) {
      if (chunk.empty()) continue;
      const uint8_t* bytes = graph_.slots().bytes().at(chunk.start, chunk.size());
      stored.bytes.append(reinterpret_cast<const char*>(bytes), chunk.size());
    }
    return true;
  }

 private:
  const ObjectGraph& graph_;
  ObjectReader reader_;
  StringFields fields_;
  std::vector<AddressRange> chunks_;
};

/// A string's ObjectId under the hash of its text, so that sorting brings copies together.
using HashedString = uint64_t;

LargeArray<HashedString> hashStrings(const Marking& marking, const Class& string,
                                     StringReader& reader, Work& work) {
  const ObjectTable& objects = marking.graph().objects();
  const uint64_t count = tallyByClass(marking.graph(), marking.live())[string.index].instances;
  LargeArray<HashedString> hashed(objects.budget(work), count);
  work.progress.begin("Reading strings", count);
  uint64_t next = 0;
  Unreadable unreadable;
  StoredString stored;
  marking.live().forEach([&](ObjectId id) {
    if (objects.shapeOf(id).classIndex != string.index) return;
    try {
      if (!reader.read(id, stored)) return;
      hashed[next++] = (llvm::xxHash64(stored.bytes) + stored.coding) << 32 | id;
      if (next % kObjectsPerProgress == 0) work.progress.advance(kObjectsPerProgress);
    } catch (const CorruptData& damage) {
      unreadable.add(damage);
    }
  });
  unreadable.report("string", work.diagnostics);
  hashed.truncate(next);
  tbb::task_arena(static_cast<int>(work.jobs)).execute([&] {
    tbb::parallel_sort(hashed.begin(), hashed.end());
  });
  return hashed;
}

/// Takes the copies of its first string out of `run`, and returns what is left: other texts that
/// have the same hash.
std::span<HashedString> takeCopies(std::span<HashedString> run, const ObjectTable& objects,
                                   StringReader& reader, Bitmap& countedArrays,
                                   DuplicateStrings& group) {
  StoredString first;
  StoredString other;
  group = {static_cast<ObjectId>(run.front()), 1};
  reader.read(group.example, first);
  countedArrays.addAlone(first.array);
  size_t left = 0;
  for (const HashedString each : run.subspan(1)) {
    const auto id = static_cast<ObjectId>(each);
    reader.read(id, other);
    if (other.coding != first.coding || other.bytes != first.bytes) {
      run[left++] = each;
      continue;
    }
    ++group.copies;
    group.lastCopy = id;
    group.wastedBytes += objects.shapeOf(id).bytes;
    if (!countedArrays.has(other.array)) group.wastedBytes += objects.shapeOf(other.array).bytes;
    countedArrays.addAlone(other.array);
  }
  return run.first(left);
}

uint64_t wastedBy(const Marking& marking, const Object& object, const Collection& collection) {
  const ObjectGraph& graph = marking.graph();
  const ObjectId array = collection.storage ? graph.find(collection.storage->address) : kNoObject;
  if (collection.size == 0) {
    const bool ownsArray = array != kNoObject && !marking.shared().has(array);
    return object.bytes + (ownsArray ? collection.storage->bytes : 0);
  }
  if (array == kNoObject || collection.size * kSparseSlotsPerEntry >= collection.storage->length)
    return 0;
  return (collection.storage->length - collection.size) * graph.model().layout().references.bytes;
}

}  // namespace

std::vector<DuplicateStrings> findDuplicateStrings(const Marking& marking, Work& work) {
  const ObjectTable& objects = marking.graph().objects();
  const Class* string = findJdkClass(marking.graph().jvm().classes(), "java.lang.String");
  if (string == nullptr) return {};
  StringReader reader(marking.graph(), *string);
  LargeArray<HashedString> hashed = hashStrings(marking, *string, reader, work);

  work.progress.begin("Comparing strings", hashed.size());
  Bitmap countedArrays(objects.budget(work), objects.size());
  std::vector<DuplicateStrings> groups;
  for (HashedString* first = hashed.begin(); first != hashed.end();) {
    HashedString* const end = std::find_if(
        first, hashed.end(), [&](HashedString each) { return each >> 32 != *first >> 32; });
    if (end - first > 1) work.progress.advance(static_cast<uint64_t>(end - first));
    for (std::span<HashedString> run(first, end); run.size() > 1;) {
      DuplicateStrings group;
      run = takeCopies(run, objects, reader, countedArrays, group);
      if (group.copies > 1) groups.push_back(group);
    }
    first = end;
  }
  std::ranges::sort(groups, [](const DuplicateStrings& left, const DuplicateStrings& right) {
    return std::tie(right.wastedBytes, left.example) < std::tie(left.wastedBytes, right.example);
  });
  return groups;
}

std::vector<WastefulCollections> findWastefulCollections(const Marking& marking, Work& work) {
  const ObjectGraph& graph = marking.graph();
  const ObjectReader reader(graph.jvm());
  work.diagnostics.attempt("some collections are left out",
                           [&] { checkCollectionClasses(reader.classes()); });
  std::vector<bool> collectionClasses;
  for (const Class& klass : graph.jvm().classes().all())
    collectionClasses.push_back(isCollection(klass));

  work.progress.begin("Reading collections", graph.objects().size());
  std::map<std::pair<std::string_view, bool>, WastefulCollections> groups;
  Unreadable unreadable;
  ObjectId reported = 0;
  marking.live().forEach([&](ObjectId id) {
    if (!collectionClasses[graph.objects().shapeOf(id).classIndex]) return;
    work.progress.advance(id - std::exchange(reported, id));
    try {
      const Object object = graph.object(id);
      const std::optional<Collection> collection = readCollection(reader, object, 0);
      // A wrapper's waste is that of the collection inside, which is met too.
      const uint64_t bytes =
          collection && !collection->isWrapper ? wastedBy(marking, object, *collection) : 0;
      if (bytes == 0) return;
      WastefulCollections& group = groups[{object.klass->name, collection->size == 0}];
      group = {object.klass,
               collection->size == 0,
               group.instances + 1,
               group.wastedBytes + bytes,
               bytes > group.worstBytes ? object.address : group.worst,
               std::max(bytes, group.worstBytes)};
    } catch (const CorruptData& damage) {
      unreadable.add(damage);
    }
  });
  unreadable.report("collection", work.diagnostics);

  std::vector<WastefulCollections> rows;
  rows.reserve(groups.size());
  for (const auto& [key, group] : groups) rows.push_back(group);
  std::ranges::stable_sort(rows, std::greater(), &WastefulCollections::wastedBytes);
  return rows;
}

}  // namespace jddr
