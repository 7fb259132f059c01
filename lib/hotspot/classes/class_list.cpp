#include "hotspot/classes/class_list.h"

#include <unordered_set>

namespace jddr::hotspot {
namespace {

/// Collects classes from lists and trees in which a repeat can only be a cycle.
class KlassCollector {
 public:
  void add(const KlassPointer& klass) {
    if (!seen_.insert(klass.address()).second) throw CorruptData(klass.address(), "it has a cycle");
    klasses_.push_back(klass);
  }

  void addWithArrays(KlassPointer klass) {
    while (!klass.isNull() && !seen_.contains(klass.address())) {
      add(klass);
      klass = klass._layout_helper() < 0 ? ArrayKlassPointer::cast(klass)._higher_dimension()
                                         : InstanceKlassPointer::cast(klass)._array_klasses();
    }
  }

  std::vector<KlassPointer> take() { return std::move(klasses_); }

 private:
  std::unordered_set<Address> seen_;
  std::vector<KlassPointer> klasses_;
};

// 8 exports no list of a loader's classes. Its dictionary lacks the anonymous classes of lambdas,
// but the tree of subclasses has them all.
void collectSubclassTree(const Context& context, KlassCollector& collector, Diagnostics& damage) {
  std::vector<KlassPointer> pending{UniversePointer::_intArrayKlassObj(context)._super()};
  std::unordered_set<Address> visited;
  while (!pending.empty()) {
    const KlassPointer klass = pending.back();
    pending.pop_back();
    if (klass.isNull()) continue;
    damage.attempt("a branch of the class hierarchy is lost", [&] {
      if (!visited.insert(klass.address()).second)
        throw CorruptData(klass.address(), "it has a cycle");
      pending.push_back(klass._next_sibling());
      pending.push_back(klass._subklass());
      collector.addWithArrays(klass);
    });
  }
}

/// The archive's region of writable metadata, known by the loaded classes that lie in it.
AddressRange archivedKlassRegion(const Context& context, const std::vector<KlassPointer>& loaded) {
  constexpr int kMetadataRegions = 2;  // It is the second in 11, and the first since 17.
  const auto archive = FileMapInfoPointer::_current_info(context);
  if (!archive || archive->isNull() || archive->_header().isNull()) return {};
  for (int index = 0; index < kMetadataRegions; ++index) {
    const CDSFileMapRegionPointer region = archive->_header().regions().at(index);
    const Address start = region._mapped_base().address();
    const AddressRange range{start, start + region._used().value()};
    const auto liesInside = [&](const KlassPointer& each) {
      return range.contains(each.address());
    };
    if (start != 0 && std::ranges::any_of(loaded, liesInside)) return range;
  }
  return {};
}

}  // namespace

std::vector<ClassLoaderDataPointer> listLoaderData(const Context& context, Diagnostics& damage) {
  std::vector<ClassLoaderDataPointer> loaders;
  std::unordered_set<Address> seen;
  damage.attempt("the list of class loaders stops early", [&] {
    for (auto data = ClassLoaderDataPointer::head(context); !data.isNull();) {
      if (!seen.insert(data.address()).second) throw CorruptData(data.address(), "it has a cycle");
      const ClassLoaderDataPointer next = data._next();
      loaders.push_back(data);
      data = next;
    }
  });
  return loaders;
}

std::vector<KlassPointer> listKlasses(const Context& context,
                                      const std::vector<ClassLoaderDataPointer>& loaders,
                                      Diagnostics& damage) {
  KlassCollector collector;
  if (!ClassLoaderDataPointer::_klassesOffset(context)) {
    collectSubclassTree(context, collector, damage);
    return collector.take();
  }
  const KlassPointer none(context, 0);
  for (const ClassLoaderDataPointer& loader : loaders) {
    damage.attempt("a loader's list of classes stops early", [&] {
      for (KlassPointer klass = loader._klasses().value_or(none); !klass.isNull();) {
        const KlassPointer next = klass._next_link().value_or(none);
        collector.add(klass);
        klass = next;
      }
    });
  }
  return collector.take();
}

// The archive's dictionary is not exported. A Klass starts with the address of its C++ virtual
// table, which nothing else in the archive holds, and the loaded classes show what those are.
std::vector<KlassPointer> listArchivedKlasses(const Context& context,
                                              const std::vector<KlassPointer>& loaded) {
  const AddressRange region = archivedKlassRegion(context, loaded);
  std::unordered_set<Address> known;
  std::unordered_set<uint64_t> virtualTables;
  AddressRange tableBounds{UINT64_MAX, 0};
  for (const KlassPointer& klass : loaded) {
    if (!region.contains(klass.address())) continue;
    known.insert(klass.address());
    const uint64_t table = context.memory().readWord(klass.address());
    virtualTables.insert(table);
    tableBounds = {std::min(tableBounds.start, table), std::max(tableBounds.end, table + 1)};
  }
  std::vector<KlassPointer> archived;
  if (known.empty()) return archived;
  const Target target = context.target();
  const Bytes bytes = context.memory().bytes(region.start, region.size());
  for (size_t at = 0; at + target.pointerSize <= bytes.size(); at += target.pointerSize) {
    const uint64_t word = loadUnsigned(&bytes[at], target.pointerSize, target.byteOrder);
    if (tableBounds.contains(word) && virtualTables.contains(word) &&
        !known.contains(region.start + at))
      archived.emplace_back(context, region.start + at);
  }
  return archived;
}

}  // namespace jddr::hotspot
