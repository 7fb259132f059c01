#include "hotspot/classes/class_list.h"

#include "hotspot/gc/collector.h"
#include "types/linked_list.h"

namespace jddr::hotspot {
namespace {

/// Visits java.lang.Object and every class below it.
template <class Visit>
void forEachInHierarchy(const KlassPointer& object, Diagnostics& damage, const Visit& visit) {
  CycleGuard guard;
  for (std::vector<KlassPointer> pending{object}; !pending.empty();) {
    const KlassPointer klass = pending.back();
    pending.pop_back();
    if (klass.isNull()) continue;
    damage.attempt("a branch of the class hierarchy is lost", [&] {
      guard.enter(klass.address());
      pending.insert(pending.end(), {klass._next_sibling(), klass._subklass()});
      visit(klass);
    });
  }
}

/// Visits the classes in the dictionary of 8, each of which the VM has put in the hierarchy before.
template <class Visit>
void forEachInDictionary(const Context& context, const Visit& visit) {
  const auto dictionary = DictionaryPointer::instance(context);
  if (!dictionary || dictionary->isNull()) return;
  const auto next = [](const DictionaryEntryPointer& entry) { return entry._next().untag(); };
  for (uint32_t index = 0; index < dictionary->_table_size().as<uint32_t>(); ++index) {
    forEachLinked(dictionary->_buckets().at(index), next,
                  [&](const DictionaryEntryPointer& entry) { visit(entry._literal()); });
  }
}

KlassPointer arrayClassOf(const KlassPointer& klass) {
  return klass._layout_helper() < 0 ? ArrayKlassPointer::cast(klass)._higher_dimension()
                                    : InstanceKlassPointer::cast(klass)._array_klasses();
}

/// The archive's region of writable metadata, known by the loaded classes that lie in it.
AddressRange archivedKlassRegion(const Context& context, const std::vector<KlassPointer>& loaded) {
  constexpr int kMetadataRegions = 2;  // It is the second in 11, and the first since 17.
  const auto archive = FileMapInfoPointer::_current_info(context);
  if (!archive || archive->isNull() || archive->_header().isNull()) return {};
  for (int index = 0; index < kMetadataRegions; ++index) {
    const CDSFileMapRegionPointer region = archive->_header().regions().at(index);
    const AddressRange range = region._mapped_base().extent(region._used());
    const auto liesInside = [&](const KlassPointer& each) {
      return range.contains(each.address());
    };
    if (range.start != 0 && std::ranges::any_of(loaded, liesInside)) return range;
  }
  return {};
}

}  // namespace

std::vector<ClassLoaderDataPointer> listLoaderData(const Context& context, Diagnostics& damage) {
  std::vector<ClassLoaderDataPointer> loaders;
  damage.attempt("the list of class loaders stops early", [&] {
    forEachLinked(ClassLoaderDataPointer::head(context), &ClassLoaderDataPointer::_next,
                  [&](const ClassLoaderDataPointer& data) { loaders.push_back(data); });
  });
  return loaders;
}

// The VM lists a class twice, and what only the second list has was cut off from the first.
std::vector<KlassPointer> listKlasses(const Context& context,
                                      const std::vector<ClassLoaderDataPointer>& loaders,
                                      Diagnostics& damage) {
  std::vector<KlassPointer> klasses;
  std::unordered_set<Address> listed;
  const auto add = [&](const KlassPointer& klass) {
    const bool isNew = listed.insert(klass.address()).second;
    if (isNew) klasses.push_back(klass);
    return isNew;
  };
  const auto recover = [&](const KlassPointer& klass) {
    if (add(klass)) damage.add("the VM's list of classes is cut short, so some may be missing");
  };
  if (!ClassLoaderDataPointer::_klassesOffset(context)) {
    // 8 exports no list of a loader's classes, and its dictionary lacks those of lambdas.
    const KlassPointer object = UniversePointer::_intArrayKlassObj(context)._super();
    forEachInHierarchy(object, damage,
                       [&](const KlassPointer& klass) { forEachLinked(klass, arrayClassOf, add); });
    damage.attempt("the dictionary of classes", [&] { forEachInDictionary(context, recover); });
    return klasses;
  }
  const KlassPointer none(context, 0);
  const auto next = [&](const KlassPointer& klass) { return klass._next_link().value_or(none); };
  for (const ClassLoaderDataPointer& loader : loaders) {
    damage.attempt("a loader's list of classes stops early",
                   [&] { forEachLinked(loader._klasses().value_or(none), next, add); });
  }
  if (klasses.empty() || isInCollectionPause(context)) return klasses;
  std::unordered_set<Address> alive;
  for (const ClassLoaderDataPointer& loader : loaders) alive.insert(loader.address());
  Diagnostics costsNoClass;
  // An array class is listed before its element class leads to it.
  for (size_t index = 0; index < klasses.size();) {  // The list may grow.
    const KlassPointer element = klasses[index++];
    costsNoClass.attempt({}, [&] {
      const KlassPointer array = arrayClassOf(element);
      if (!array.isNull() && !listed.contains(array.address()) &&
          alive.contains(array._class_loader_data().address()))
        recover(array);
    });
  }
  KlassPointer object = none;
  costsNoClass.attempt({}, [&] {
    forEachLinked(klasses.back(), &KlassPointer::_super, [&](const auto& each) { object = each; });
  });
  forEachInHierarchy(object, costsNoClass, [&](const KlassPointer& klass) {
    // A dead loader's classes leave the hierarchy last, and a new array class joins it first.
    if (!listed.contains(klass.address()) && klass._layout_helper() > 0 &&
        alive.contains(klass._class_loader_data().address()))
      recover(klass);
  });
  return klasses;
}

// The archive's dictionary is not exported, so this looks for the word that a Klass starts with:
// the address of its C++ virtual table. The loaded classes show what those addresses are, and the
// archive holds only the VM's metadata, in which nothing else has them.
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
  constexpr size_t kLineBytes = 64;
  const auto mayHaveOne = [&](const uint8_t* line) {
    if (target.pointerSize != sizeof(uint64_t) || target.byteOrder != std::endian::native)
      return true;
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 8
    for (size_t at = 0; at < kLineBytes; at += sizeof(uint64_t))
      least = std::min(least, load<uint64_t>(line + at, std::endian::native) - tableBounds.start);
    return least < tableBounds.size();
  };
  for (size_t line = 0; line < bytes.size(); line += kLineBytes) {
    __builtin_prefetch(bytes.data() + line + 4096);
    const size_t end = std::min(line + kLineBytes, bytes.size());
    if (end - line == kLineBytes && !mayHaveOne(&bytes[line])) continue;
    for (size_t at = line; at + target.pointerSize <= end; at += target.pointerSize) {
      const uint64_t word = loadUnsigned(&bytes[at], target.pointerSize, target.byteOrder);
      if (tableBounds.contains(word) && virtualTables.contains(word) &&
          !known.contains(region.start + at))
        archived.emplace_back(context, region.start + at);
    }
  }
  if (!archived.empty())
    context.noteRecognised("the classes in the CDS archive that were never loaded");
  return archived;
}

}  // namespace jddr::hotspot
