#pragma once

#include <optional>
#include <vector>

#include "jdk/object_reader.h"

namespace jddr {

/// One of the JDK's lists, sets, queues or maps, by its contents.
struct Collection {
  struct Entry {
    Address key = 0;  ///< Only in a map.
    Address value = 0;
  };

  bool isMap = false;
  uint64_t size = 0;
  std::vector<Entry> entries;     ///< In the order of iteration, as many as were asked for.
  std::optional<Object> storage;  ///< The array behind it, if it has one.
  bool isWrapper = false;         ///< It keeps its contents in another collection.
};

/// Whether readCollection() knows this class or one of its superclasses.
bool isCollection(const Class& klass);

/// Throws CorruptData if isCollection() would miss a class because its name is damaged.
void checkCollectionClasses(const Classes& classes);

/// Nothing if the object is no collection that we know. Damage throws CorruptData.
std::optional<Collection> readCollection(const ObjectReader& reader, const Object& object,
                                         uint64_t maxEntries = UINT64_MAX);

}  // namespace jddr
