#pragma once

#include <map>
#include <variant>

#include "analysis/answers/inquiry.h"
#include "analysis/answers/sets.h"
#include "analysis/grouping.h"
#include "analysis/verify.h"
#include "jdk/object_reader.h"

namespace jddr::answers {

struct HistoQuery {
  bool live = false;
  bool retained = false;  ///< Implies `live`.
  std::optional<std::string> classPattern;
  GroupBy groupBy = GroupBy::klass;
  const ObjectSet* retainedBy = nullptr;  ///< Only what would be freed with these. Implies `live`.
};

/// With `retained`, its rows are in that order.
struct Histo : Histogram {
  HistoQuery query;
  std::unordered_map<std::string_view, uint64_t> retainedBytesByName;
  std::shared_ptr<const std::vector<std::string>> names;  ///< What those keys are views of.
};

Histo histo(const Inquiry& inquiry, HistoQuery query = {});

struct ObjectsQuery {
  std::string classPattern;
  bool subclasses = false;
  std::vector<std::string> conditions;  ///< "size>100".
  std::vector<std::string> fields;      ///< "table.length".
  uint64_t limit = 0;
  bool liveOnly = false;
};

/// A string or a boxed value by its contents; nothing where a path meets null.
using FieldValue = std::variant<std::monostate, JavaValue, DumpText>;

struct FoundObject : Object {
  std::vector<FieldValue> values;  ///< One for each of the fields.
  std::optional<bool> live;        ///< Nothing if the roots cannot be read.
};

struct Objects {
  std::vector<std::string> fields;
  Rows<FoundObject> found;
};

Objects objects(const Inquiry& inquiry, const ObjectsQuery& query);

struct KindOfRegion {
  std::string kind;
  uint64_t regions = 0;
  RegionUsage usage;
};

struct Regions {
  std::span<const Region> regions;
  std::span<const RegionUsage> usage;  ///< One for each region.
  std::vector<KindOfRegion> kinds;
};

Regions regions(const Inquiry& inquiry);

struct FreeTotal {
  uint64_t entries = 0;
  uint64_t bytes = 0;
  uint64_t largest = 0;

  /// The share of the free bytes that one allocation could not have.
  double fragmentation() const {
    return bytes == 0 ? 0 : 1 - static_cast<double>(largest) / static_cast<double>(bytes);
  }
};

struct FreeList {
  std::vector<FreeEntry> entries;        ///< By address.
  std::map<uint64_t, FreeTotal> bySize;  ///< By the power of two at or below an entry's size.
  std::vector<std::pair<FreePool, FreeTotal>> pools;
  FreeTotal total;
};

FreeList freelist(const Inquiry& inquiry);

Verification verify(const Inquiry& inquiry);

}  // namespace jddr::answers
