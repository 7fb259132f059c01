#include "jdk/collections.h"

#include <bit>
#include <string_view>

namespace jddr {
namespace {

// Far above any real nesting of wrappers, depth of a red-black tree, or chain of resizes.
constexpr unsigned kMaxNesting = 128;

/// How a class keeps its contents.
enum class Storage {
  prefix,       ///< The first elements of an array.
  scattered,    ///< The elements of an array that are not null.
  ring,         ///< An array, from an index, wrapping around.
  alternating,  ///< Keys and values by turns in one array.
  chain,        ///< Linked nodes, each with an `item`.
  ordered,      ///< A map's nodes, linked by `after`.
  buckets,      ///< An array of chains of a map's nodes.
  tree,
  wrapped,  ///< Another collection's contents.
  keys,     ///< The keys of a map.
};

/// A class, and the fields that it must have.
struct KnownCollection {
  std::string_view className;
  Storage storage;
  std::string_view field;
  std::string_view sizeField = {};
  std::string_view firstField = {};
};

constexpr JavaField kPropertiesMap{"java.util.Properties", "map"};
constexpr JavaField kHashtableTable{"java.util.Hashtable", "table"};
constexpr JavaField kHashMapTable{"java.util.HashMap", "table"};
// Of the nodes of several collections.
constexpr JavaField kNodeItem{{}, "item"}, kNodeNext{{}, "next"}, kNodeAfter{{}, "after"};
constexpr JavaField kNodeKey{{}, "key"}, kWeakKey{{}, "referent"}, kNodeValue{{}, "value", "val"};
constexpr JavaField kNodeLeft{{}, "left"}, kNodeRight{{}, "right"};
constexpr JavaField kNextTable{{}, "nextTable"}, kFirstInBin{{}, "first"};

constexpr KnownCollection kKnownCollections[] = {
    {"java.util.ArrayList", Storage::prefix, "elementData", "size"},
    {"java.util.Vector", Storage::prefix, "elementData", "elementCount"},
    {"java.util.PriorityQueue", Storage::prefix, "queue", "size"},
    {"java.util.Arrays$ArrayList", Storage::prefix, "a"},
    {"java.util.ImmutableCollections$ListN", Storage::prefix, "elements"},
    {"java.util.concurrent.CopyOnWriteArrayList", Storage::prefix, "array"},
    {"java.util.concurrent.PriorityBlockingQueue", Storage::prefix, "queue", "size"},
    {"java.util.ImmutableCollections$SetN", Storage::scattered, "elements"},
    {"java.util.ArrayDeque", Storage::ring, "elements", {}, "head"},
    {"java.util.concurrent.ArrayBlockingQueue", Storage::ring, "items", "count", "takeIndex"},
    {"java.util.IdentityHashMap", Storage::alternating, "table", "size"},
    {"java.util.ImmutableCollections$MapN", Storage::alternating, "table"},
    {"java.util.LinkedList", Storage::chain, "first", "size"},
    {"java.util.concurrent.LinkedBlockingQueue", Storage::chain, "head"},
    {"java.util.concurrent.LinkedBlockingDeque", Storage::chain, "first"},
    {"java.util.concurrent.ConcurrentLinkedQueue", Storage::chain, "head"},
    {"java.util.LinkedHashMap", Storage::ordered, "head", "size"},
    {"java.util.HashMap", Storage::buckets, "table", "size"},
    {kPropertiesMap.owner, Storage::wrapped, kPropertiesMap.name},
    {"java.util.Hashtable", Storage::buckets, "table", "count"},
    {"java.util.WeakHashMap", Storage::buckets, "table", "size"},
    {"java.util.concurrent.ConcurrentHashMap", Storage::buckets, "table"},
    {"java.lang.ThreadLocal$ThreadLocalMap", Storage::buckets, "table", "size"},
    {"java.util.TreeMap", Storage::tree, "root", "size"},
    {"java.util.HashSet", Storage::keys, "map"},
    {"java.util.TreeSet", Storage::keys, "m"},
    {"java.util.Collections$SetFromMap", Storage::keys, "m"},
    {"java.util.concurrent.ConcurrentHashMap$KeySetView", Storage::keys, "map"},
    {"java.util.concurrent.CopyOnWriteArraySet", Storage::wrapped, "al"},
    {"java.util.Collections$UnmodifiableCollection", Storage::wrapped, "c"},
    {"java.util.Collections$SynchronizedCollection", Storage::wrapped, "c"},
    {"java.util.Collections$UnmodifiableMap", Storage::wrapped, "m"},
    {"java.util.Collections$SynchronizedMap", Storage::wrapped, "m"},
};

const KnownCollection* knownCollection(const Class& klass) {
  for (const KnownCollection& known : kKnownCollections)
    if (known.className == klass.name) return &known;
  return nullptr;
}

class CollectionWalk {
 public:
  CollectionWalk(const ObjectReader& reader, uint64_t maxEntries)
      : reader_(reader), maxEntries_(maxEntries) {}

  std::optional<Collection> read(const Object& object, unsigned nesting) {
    if (nesting > kMaxNesting) throw CorruptData(object.address, "the collection wraps itself");
    for (const Class* klass = object.klass; klass != nullptr; klass = klass->super) {
      const KnownCollection* known = knownCollection(*klass);
      if (known != nullptr && !isPlainProperties(*klass, object))
        return readAs(*known, object, nesting);
    }
    return std::nullopt;
  }

 private:
  /// Until JDK 9 it is a plain Hashtable. Since then it has a map, and no table.
  bool isPlainProperties(const Class& klass, const Object& object) const {
    return klass.name == kPropertiesMap.owner &&
           !reader_.get(object, OptionalJavaField{kPropertiesMap}) &&
           reader_.get(object, kHashtableTable).address() != 0;
  }

  std::optional<Collection> readAs(const KnownCollection& known, const Object& object,
                                   unsigned nesting) {
    const std::optional<Object> held =
        reader_.follow(object, JavaField{known.className, known.field});
    if (known.storage == Storage::wrapped || known.storage == Storage::keys)
      return held ? readWrapped(*held, known.storage == Storage::keys, nesting) : std::nullopt;

    found_.isMap = known.storage == Storage::alternating || known.storage == Storage::ordered ||
                   known.storage == Storage::buckets || known.storage == Storage::tree;
    if (!known.sizeField.empty()) knownSize_ = numberIn(object, {known.className, known.sizeField});
    if (held && held->klass->isArray()) found_.storage = held;
    if (known.storage == Storage::ordered) found_.storage = reader_.follow(object, kHashMapTable);
    if (held && !isDone()) addContents(known, object, *held);
    found_.size = knownSize_.value_or(found_.size);
    return std::move(found_);
  }

  std::optional<Collection> readWrapped(const Object& inner, bool keysOnly, unsigned nesting) {
    std::optional<Collection> collection = read(inner, nesting + 1);
    if (!collection) return std::nullopt;
    collection->isWrapper = true;
    if (keysOnly) {
      collection->isMap = false;
      for (Collection::Entry& entry : collection->entries) entry = {.value = entry.key};
    }
    return collection;
  }

  void addContents(const KnownCollection& known, const Object& object, const Object& held) {
    switch (known.storage) {
      case Storage::prefix:
        knownSize_ = std::min<uint64_t>(knownSize_.value_or(held.length), held.length);
        for (const JavaValue& each : reader_.elements(held, 0, std::min(*knownSize_, maxEntries_)))
          add(0, each.address());
        break;
      case Storage::scattered: addRing(held, 0); break;
      case Storage::ring:
        addRing(held, numberIn(object, {known.className, known.firstField}));
        break;
      case Storage::alternating: addAlternating(held); break;
      case Storage::chain:
        forEachNode(held, kNodeNext, [&](const Object& node) {
          // The queues keep a first node with no item; a LinkedList may hold null.
          const Address item = reader_.get(node, kNodeItem).address();
          if (item != 0 || knownSize_) add(0, item);
        });
        break;
      case Storage::ordered:
        forEachNode(held, kNodeAfter, [&](const Object& node) { addMapping(node); });
        break;
      case Storage::buckets:
        for (uint64_t index = 0; index < held.length && !isDone(); ++index)
          addBucket(held, index, 0);
        break;
      default: addTree(held, 0);
    }
  }

  void addRing(const Object& array, uint64_t first) {
    const std::vector<JavaValue> slots = reader_.elements(array);
    for (size_t i = 0; i < slots.size(); ++i)
      if (const Address item = slots[(i + first) % slots.size()].address()) add(0, item);
  }

  void addAlternating(const Object& array) {
    const std::vector<JavaValue> slots = reader_.elements(array);
    for (size_t i = 0; i + 1 < slots.size(); i += 2)
      if (slots[i].address() != 0) add(slots[i].address(), slots[i + 1].address());
  }

  void addBucket(const Object& table, uint64_t index, unsigned resizes) {
    if (index >= table.length || resizes > kMaxNesting)
      throw CorruptData(table.address, "the map's tables do not fit together");
    const Address address = reader_.elements(table, index, 1).front().address();
    if (address == 0) return;
    const Object head = reader_.at(address);
    // A ConcurrentHashMap that is growing has split this bucket in two, in its next table.
    const bool isSplit = isBin(head, "ForwardingNode", kNextTable);
    if (const auto larger = isSplit ? reader_.follow(head, kNextTable) : std::nullopt) {
      addBucket(*larger, index, resizes + 1);
      addBucket(*larger, index + table.length, resizes + 1);
      return;
    }
    if (head.klass->name.ends_with("$ReservationNode")) return;
    // ThreadLocalMap has no chains; the `next` of its entries is java.lang.ref.Reference's.
    if (head.klass->name.starts_with("java.lang.ThreadLocal")) return addMapping(head);
    const bool isTree = isBin(head, "TreeBin", kFirstInBin);
    if (const auto first = isTree ? reader_.follow(head, kFirstInBin) : head)
      forEachNode(*first, kNodeNext, [&](const Object& node) { addMapping(node); });
  }

  /// A special bin of a ConcurrentHashMap is known by its name or its field, if one is damaged.
  bool isBin(const Object& head, std::string_view className, const JavaField& field) const {
    return head.klass->name.ends_with(className) ||
           reader_.classes().instanceField(*head.klass, field.name) != nullptr;
  }

  void addTree(const Object& node, unsigned depth) {
    if (depth > kMaxNesting) throw CorruptData(node.address, "the tree has a cycle");
    if (const auto left = reader_.follow(node, kNodeLeft)) addTree(*left, depth + 1);
    if (isDone()) return;
    addMapping(node);
    if (const auto right = reader_.follow(node, kNodeRight)) addTree(*right, depth + 1);
  }

  template <class Visit>
  void forEachNode(const Object& first, const JavaField& link, const Visit& visit) {
    Address checkpoint = 0;  // Brent's test for a cycle.
    uint64_t steps = 0;
    for (std::optional<Object> node = first; node && !isDone();) {
      if (node->address == checkpoint) throw CorruptData(checkpoint, "the nodes form a cycle");
      if (std::has_single_bit(++steps)) checkpoint = node->address;
      visit(*node);
      node = reader_.follow(*node, link);
    }
  }

  void addMapping(const Object& node) {
    const bool isWeak = node.klass->strength != ReferenceStrength::none;
    add(reader_.get(node, isWeak ? kWeakKey : kNodeKey).address(),
        reader_.get(node, kNodeValue).address());
  }

  uint64_t numberIn(const Object& object, const JavaField& field) const {
    return static_cast<uint64_t>(std::max<int64_t>(reader_.get(object, field).integer(), 0));
  }

  void add(Address key, Address value) {
    if (found_.size++ < maxEntries_) found_.entries.push_back({key, value});
  }

  /// A collection that does not keep its size has to be counted to its end.
  bool isDone() const { return knownSize_ && found_.size >= std::min(*knownSize_, maxEntries_); }

  const ObjectReader& reader_;
  uint64_t maxEntries_;
  std::optional<uint64_t> knownSize_;
  Collection found_;
};

}  // namespace

bool isCollection(const Class& klass) {
  return knownCollection(klass) != nullptr ||
         (klass.super != nullptr && isCollection(*klass.super));
}

void checkCollectionClasses(const Classes& classes) {
  for (const KnownCollection& known : kKnownCollections) findJdkClass(classes, known.className);
}

std::optional<Collection> readCollection(const ObjectReader& reader, const Object& object,
                                         uint64_t maxEntries) {
  return CollectionWalk(reader, maxEntries).read(object, 0);
}

}  // namespace jddr
