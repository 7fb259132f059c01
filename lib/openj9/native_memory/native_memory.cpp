#include "structures/openj9/native_memory.h"

#include <map>
#include <set>

#include "openj9/containers/containers.h"
#include "openj9/parts.h"

namespace jddr::openj9 {
namespace {

using native::OMRMemCategoryPointer;

// A VM has about fifty. This also bounds the depth of their tree.
constexpr uint32_t kMaxCategories = 1000;

/// A category with only its own bytes. Children are named by their codes.
struct CategoryRecord {
  NativeCategory own;
  std::vector<uint32_t> childCodes;
};

using CategoryRecords = std::map<uint32_t, CategoryRecord>;

uint32_t boundedCategoryCount(const RawPointer& owner, U32 count) {
  if (count > kMaxCategories) throw CorruptData(owner.address(), "it has too many categories");
  return count.value();
}

void addCategory(OMRMemCategoryPointer category, CategoryRecords& records, Diagnostics& damage) {
  if (category.isNull()) return;
  damage.attempt("a memory category", [&] {
    CategoryRecord record{{std::string(category.name()), category.liveBytes().value(),
                           category.liveAllocations().value()}};
    const uint32_t children = boundedCategoryCount(category, category.numberOfChildren());
    for (uint32_t index = 0; index < children; ++index)
      record.childCodes.push_back(category.children().at(index).value());
    records.emplace(category.categoryCode().value(), std::move(record));
  });
}

CategoryRecords readCategoryRecords(native::J9JavaVMPointer vm, Diagnostics& damage) {
  const auto globals = vm.port().omrPortLibrary().portGlobals();
  CategoryRecords records;
  addCategory(globals.portLibraryMemoryCategory(), records, damage);
  addCategory(globals.unknownMemoryCategory(), records, damage);
  if (const auto unused = globals.unusedAllocate32HeapRegionsMemoryCategory())
    addCategory(*unused, records, damage);
  for (const auto& set : {globals.control().language_memory_categories(),
                          globals.control().omr_memory_categories()}) {
    const uint32_t count = boundedCategoryCount(set, set.numberOfCategories());
    for (uint32_t index = 0; index < count; ++index)
      addCategory(set.categories().at(index), records, damage);
  }
  return records;
}

/// Takes each record out as it is placed, so that none is counted twice.
NativeCategory takeCategoryTree(uint32_t code, CategoryRecords& records, Diagnostics& damage) {
  CategoryRecord record = std::move(records.extract(code).mapped());
  NativeCategory& tree = record.own;
  for (const uint32_t childCode : record.childCodes) {
    if (!records.contains(childCode)) {
      damage.add("a child of the memory category " + tree.name + " is missing or met twice");
      continue;
    }
    const auto& child = tree.children.emplace_back(takeCategoryTree(childCode, records, damage));
    tree.bytes += child.bytes;
    tree.allocations += child.allocations;
  }
  return std::move(tree);
}

std::vector<NativeCategory> buildCategoryTrees(CategoryRecords records, Diagnostics& damage) {
  std::set<uint32_t> childCodes;
  for (const auto& [code, record] : records)
    childCodes.insert(record.childCodes.begin(), record.childCodes.end());
  std::vector<NativeCategory> trees;
  while (!records.empty()) {
    auto root = std::ranges::find_if(
        records, [&](const auto& each) { return !childCodes.contains(each.first); });
    if (root == records.end()) root = records.begin();  // Only a cycle is left.
    trees.push_back(takeCategoryTree(root->first, records, damage));
  }
  return trees;
}

uint64_t sizeOf(const J9MemorySegmentPointer& segment) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 40;
  const uint64_t bytes = segment.size().value();
  if (bytes > kMostBytes) throw CorruptData(segment.address(), "a segment's size is impossible");
  return bytes;
}

}  // namespace

std::map<Address, uint64_t> readMetadataBytesByLoader(const Jvm& jvm) {
  std::map<Address, uint64_t> bytes;
  forEachSegment(native::J9JavaVMPointer(jvm.context(), jvm.anchor()).classMemorySegments(),
                 [&](J9MemorySegmentPointer segment) {
                   bytes[segment.classLoader().address()] += sizeOf(segment);
                 });
  return bytes;
}

NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage) {
  const native::J9JavaVMPointer vm(jvm.context(), jvm.anchor());
  NativeMemory memory;
  const auto sum = [](J9MemorySegmentListPointer list, uint64_t& bytes) {
    forEachSegment(list, [&](J9MemorySegmentPointer segment) { bytes += sizeOf(segment); });
  };
  damage.attempt("the class segments",
                 [&] { sum(vm.classMemorySegments(), memory.classMetadataBytes); });
  damage.attempt("the code caches", [&] {
    if (!vm.jit().isNull()) sum(vm.jit().codeCacheList(), memory.codeCacheBytes);
  });
  damage.attempt("the memory categories", [&] {
    memory.categories = buildCategoryTrees(readCategoryRecords(vm, damage), damage);
  });
  return memory;
}

}  // namespace jddr::openj9
