#include "openj9/code/code_index.h"

#include <set>

#include "openj9/classes/ram_class.h"
#include "openj9/containers/containers.h"

namespace jddr::openj9::code {
namespace {

// A J9JITHashTable covers one code cache (runtime/util/jitlook.c).
constexpr uint64_t kCodeBytesPerBucket = 512;
constexpr uint64_t kLastInBucket = 1;

/// A bucket is null, its only entry, or an array of entries. The last entry is tagged.
std::vector<J9JITExceptionTablePointer> bodiesInBucket(const PointerPointer& bucket) {
  std::vector<J9JITExceptionTablePointer> bodies;
  const VoidPointer content = bucket.at(0);
  if (content.isNull()) return bodies;
  const PointerPointer entries =
      content.anyBitsIn(kLastInBucket) ? bucket : PointerPointer::cast(content);
  while (bodies.size() < kCodeBytesPerBucket) {
    const VoidPointer entry = entries.at(bodies.size());
    bodies.push_back(J9JITExceptionTablePointer::cast(entry).untag(kLastInBucket));
    if (entry.anyBitsIn(kLastInBucket)) return bodies;
  }
  throw CorruptData(bucket.address(), "a bucket of the JIT's table has no end");
}

AddressRange codeCoveredBy(const J9JITHashTablePointer& table) {
  return {table.start().value(), table.end().value()};
}

}  // namespace

CodeIndex::CodeIndex(const J9JavaVMPointer& vm)
    : vm_(vm), jit_(J9JITConfigPointer::cast(vm.jitConfig())) {}

const Method& CodeIndex::method(Address address) const {
  return methods_.get(address, [&] { return Method({vm_.context(), address}, localsKeptBy(vm_)); });
}

J9JITExceptionTablePointer CodeIndex::findMetadata(Address pc) const {
  J9JITExceptionTablePointer found(vm_.context(), 0);
  if (jit_.isNull()) return found;
  // There are only a few code caches, so the tree's order is of no use.
  forEachInTree(jit_.translationArtifacts(), [&](J9AVLTreeNodePointer node) {
    const auto table = J9JITHashTablePointer::cast(node);
    const AddressRange covered = codeCoveredBy(table);
    if (!covered.contains(pc)) return;
    const uint64_t bucket = (pc - covered.start) / kCodeBytesPerBucket;
    for (const J9JITExceptionTablePointer& body : bodiesInBucket(table.buckets().add(bucket)))
      if (warmCodeOf(body).contains(pc) || coldCodeOf(body).contains(pc)) found = body;
  });
  return found;
}

const CompiledMethod* CodeIndex::compiledAt(Address pc) const {
  return bodiesByPc_.get(pc, [&]() -> const CompiledMethod* {
    const J9JITExceptionTablePointer metadata = findMetadata(pc);
    if (metadata.isNull()) return nullptr;
    return &bodies_.get(metadata.address(), [&] { return CompiledMethod(metadata); });
  });
}

bool CodeIndex::returnsToInterpreter(Address pc) const {
  if (jit_.isNull()) return false;
  const UDATAPointer table = jit_.i2jReturnTable();
  const uint8_t size =
      Scalar(JitConstants::J9SW_JIT_RETURN_TABLE_SIZE(vm_.context())).as<uint8_t>();
  for (unsigned index = 0; index < size; ++index)
    if (pc != 0 && table.at(index) == pc) return true;
  return false;
}

std::vector<J9JITExceptionTablePointer> CodeIndex::compiledBodies(Diagnostics& diagnostics) const {
  std::set<std::pair<Address, J9JITExceptionTablePointer>> byStart;
  const auto readTable = [&](J9AVLTreeNodePointer node) {
    const auto table = J9JITHashTablePointer::cast(node);
    const uint64_t count =
        alignUp(codeCoveredBy(table).size(), kCodeBytesPerBucket) / kCodeBytesPerBucket;
    const PointerPointer buckets = table.buckets();
    if (!table.memory().has(buckets.address(), count * table.context().wordSize()))
      throw CorruptData(table.address(), "its buckets are not in the dump");
    for (uint64_t index = 0; index < count; ++index) {
      diagnostics.attempt("some compiled methods are missing", [&] {
        for (const J9JITExceptionTablePointer& body : bodiesInBucket(buckets.add(index)))
          byStart.emplace(body.startPC().value(), body);
      });
    }
  };
  if (!jit_.isNull()) {
    diagnostics.attempt("the JIT's table of compiled methods",
                        [&] { forEachInTree(jit_.translationArtifacts(), readTable); });
  }
  std::vector<J9JITExceptionTablePointer> bodies;
  bodies.reserve(byStart.size());
  for (const auto& [start, body] : byStart) bodies.push_back(body);
  return bodies;
}

std::optional<BytecodePosition> CodeIndex::bytecodeAt(Address pc, Diagnostics& diagnostics) const {
  std::optional<BytecodePosition> found;
  forEachRamClass(vm_, diagnostics, [&](J9ClassPointer owner) {
    if (found || !extentOf(owner.romClass()).contains(pc)) return;
    for (const J9MethodPointer& each : methodsOf(owner)) {
      const AddressRange bytecodes = RomMethod(romMethodOf(each)).bytecodes();
      if (bytecodes.contains(pc))
        found = {&method(each.address()), static_cast<uint32_t>(pc - bytecodes.start)};
    }
  });
  return found;
}

std::optional<CodeLocation> CodeIndex::locate(Address address) const {
  const J9JITExceptionTablePointer body = findMetadata(address);
  if (!body.isNull()) {
    const Method& compiled = method(body.ramMethod().address());
    return CodeLocation{"compiled code", compiled.sourceName(),
                        coldCodeOf(body).contains(address) ? coldCodeOf(body) : warmCodeOf(body)};
  }
  std::optional<CodeLocation> found;
  if (jit_.isNull()) return locateInClasses(address);
  forEachSegment(jit_.codeCacheList(), [&](J9MemorySegmentPointer segment) {
    const AddressRange range{segment.heapBase().address(), segment.heapTop().address()};
    if (range.contains(address)) found = {"stub", "the code cache, outside any method", range};
  });
  return found ? found : locateInClasses(address);
}

std::optional<CodeLocation> CodeIndex::locateInClasses(Address address) const {
  Diagnostics unreported;  // Damage in other classes says nothing about this address.
  if (const auto position = bytecodeAt(address, unreported))
    return CodeLocation{"bytecode", position->method->sourceName(), position->method->bytecodes()};
  std::optional<CodeLocation> found;
  forEachRamClass(vm_, unreported, [&](J9ClassPointer owner) {
    const J9MethodPointer first = owner.ramMethods();
    const AddressRange all{first.address(), first.add(owner.romClass().romMethodCount()).address()};
    if (!all.contains(address)) return;
    const J9MethodPointer hit = first.add((address - all.start) / first.structureSize());
    found = {"method", method(hit.address()).sourceName(), {hit.address(), hit.add(1).address()}};
  });
  return found;
}

}  // namespace jddr::openj9::code
