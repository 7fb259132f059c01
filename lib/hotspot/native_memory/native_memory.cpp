#include "structures/hotspot/native_memory.h"

#include <map>

#include "hotspot/classes/metadata.h"
#include "hotspot/native_memory/tracking.h"
#include "hotspot/parts.h"

namespace jddr::hotspot {
namespace {

/// The VM commits memory by making it writable.
uint64_t committedBytesIn(const Dump& dump, AddressRange range) {
  uint64_t bytes = 0;
  for (const Segment& segment : dump.segments)
    if (segment.writable) bytes += segment.range.intersection(range).size();
  return bytes;
}

AddressRange codeCacheRange(const Context& context) {
  if (const auto heap = CodeCacheBoundsPointer::_heap(context))
    return {heap->_memory()._low_boundary().address(), heap->_memory()._high_boundary().address()};
  return {CodeCacheBoundsPointer::_low_bound(context).address(),
          CodeCacheBoundsPointer::_high_bound(context).address()};
}

/// Metaspace's counters are not exported. This measures, in each mapping, the stretch that holds
/// classes and methods, in the granules in which the VM commits it.
class MetadataExtents {
 public:
  explicit MetadataExtents(const Dump& dump) : dump_(dump) {}

  void add(Address address) {
    constexpr uint64_t kGranuleBytes = 64 << 10;
    const Segment* segment = findByAddress(dump_.segments, address);
    if (segment == nullptr || !segment->writable) return;
    const Address start = alignDown(address, kGranuleBytes);
    const AddressRange granule = segment->range.intersection({start, start + kGranuleBytes});
    AddressRange& extent = extents_.try_emplace(segment, granule).first->second;
    extent = {std::min(extent.start, granule.start), std::max(extent.end, granule.end)};
  }

  uint64_t bytes() const {
    uint64_t total = 0;
    for (const auto& [segment, extent] : extents_) total += extent.size();
    return total;
  }

 private:
  const Dump& dump_;
  std::map<const Segment*, AddressRange> extents_;
};

uint64_t classMetadataBytes(const Jvm& jvm, Diagnostics& damage) {
  MetadataExtents extents(jvm.memory().dump());
  for (const Class& klass : jvm.classes().all()) {
    extents.add(klass.address);
    if (klass.isArray() || klass.state != ClassState::loaded) continue;
    damage.attempt("the metadata of " + klass.name, [&] {
      const InstanceKlassPointer pointer(jvm.context(), klass.address);
      extents.add(pointer._constants().address());
      for (const Address method : elementsOf(pointer._methods())) extents.add(method);
    });
  }
  return extents.bytes();
}

// The VM does not describe its arenas, so this adds up what is in them: all but the profiles and
// the constant pools' caches.
uint64_t metadataBytesOf(const InstanceKlassPointer& klass) {
  const auto require = [&](bool isSound) {
    if (!isSound)
      throw CorruptData(klass.address(), "the tables of " + nameOf(klass) + " disagree");
  };
  const auto count = [&](I32 field) {
    constexpr int32_t kMostWords = 1 << 20;
    require(field >= 0 && field <= kMostWords);
    return static_cast<uint64_t>(field.value());
  };
  const uint64_t word = klass.context().wordSize();
  const ConstantPoolPointer pool = klass._constants();
  const KlassPointer super = klass._super();
  require(!klass._methods().isNull());
  require(super.isNull() || klass._vtable_len() >= InstanceKlassPointer::cast(super)._vtable_len());
  // Redefinition shortens a pool, but not its tags.
  require(pool._length() <= pool._tags()._length());
  uint64_t bytes = klass.structureSize() + pool.structureSize() +
                   (count(klass._vtable_len()) + count(klass._itable_len())) * word +
                   count(pool._length()) * (word + 1);
  for (const Address each : elementsOf(klass._methods())) {
    const MethodPointer method(klass.context(), each);
    const auto words = method._constMethod()._constMethod_size();
    require(words != 0 && holderOf(method) == klass);
    bytes += word + method.structureSize() + count(words.value_or(0)) * word;
  }
  return bytes;
}

}  // namespace

std::map<Address, uint64_t> readMetadataBytesByLoader(const Jvm& jvm) {
  std::map<Address, uint64_t> bytes;
  for (const Class& klass : jvm.classes().all())
    if (!klass.isArray() && klass.state == ClassState::loaded)
      bytes[klass.loader] += metadataBytesOf({jvm.context(), klass.address});
  return bytes;
}

NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage) {
  const AddressRange code = codeCacheRange(jvm.context());
  return {.classMetadataBytes = classMetadataBytes(jvm, damage),
          .codeCacheBytes = committedBytesIn(jvm.memory().dump(), code),
          .categories = readTrackingSummary(jvm.context(), code.size(), damage)};
}

}  // namespace jddr::hotspot
