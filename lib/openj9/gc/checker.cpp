#include <fmt/format.h>

#include "base/text.h"
#include "openj9/classes/ram_class.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/dark_matter.h"
#include "openj9/gc/region_table.h"
#include "openj9/gc/tables.h"

namespace jddr::openj9::gc {
namespace {

struct CheckedClass {
  std::optional<uint32_t> lockOffset;
  std::vector<uint32_t> references;
};

class J9Checker : public HeapChecker {
 public:
  J9Checker(const Jvm& jvm, const std::vector<VmRegion>& regions)
      : jvm_(jvm),
        memory_(jvm.memory()),
        classes_(jvm.classes().all()),
        format_(J9ObjectModel::of(jvm).parser().format()),
        regions_(regions),
        darkMatter_(jvm, regions),
        collecting_(isCollecting(jvm)),
        referenceShift_(jvm.context().objectReferences.shift),
        lockBits_(GcConstants::OBJECT_HEADER_LOCK_BITS_MASK(jvm.context())),
        checkedClasses_(classes_.size()) {
    for (const Class& klass : classes_) {
      if (klass.isArray()) continue;
      const J9ClassPointer ramClass(jvm.context(), klass.address);
      Diagnostics reportedWithFields;
      reportedWithFields.attempt({}, [&] {
        CheckedClass checked{lockOffsetOf(ramClass), referenceOffsets(ramClass)};
        if (checked.lockOffset.value_or(0) + uint64_t{format_.slotBytes} <= klass.instanceBytes)
          checkedClasses_[klass.index] = std::move(checked);
      });
    }
    // A running scavenge is rebuilding the remembered set.
    if (hasNursery(jvm) && !collecting_) readRememberedSet();
  }

  void checkObjects(std::span<const HeapObject> objects,
                    std::vector<Problem>& problems) const override {
    Address windowStart = 0;
    Bytes window;
    for (const HeapObject& object : objects) {
      if (object.address - windowStart >= window.size()) {
        windowStart = object.address;
        window = memory_.bytesFrom(windowStart);
      }
      const Bytes bytes = window.subspan(object.address - windowStart);
      const Class& klass = classes_[object.classIndex];
      if (bytes.size() < (klass.isArray() ? format_.contiguousHeaderBytes : klass.instanceBytes))
        continue;
      if (klass.isArray()) {
        checkDataAddress(object, bytes, problems);
      } else {
        checkLockWord(object, bytes, problems);
      }
      if (tenure_.contains(object.address)) checkRemembered(object, bytes, problems);
    }
  }

  void checkTables(const IsObject& isObject, std::vector<Problem>& problems) const override {
    checkFreeLists(problems);
    for (const Diagnostic& damage : rememberedDamage_)
      problems.push_back({damage.address.value_or(0), "remembered-set", damage.message});
    for (size_t index = 0; index < remembered_.size(); ++index) {
      const auto& [slot, object] = remembered_[index];
      const auto report = [&, slot = slot, object = object](std::string_view message) {
        problems.push_back({object, "remembered-set", std::string(message), slot});
      };
      if (!memory_.has(object, format_.slotBytes) && tenure_.contains(object)) continue;
      if (!tenure_.contains(object) || !isObject(object)) {
        report("the remembered set has this address; expected an old object");
      } else if ((memory_.readUnsigned(object, format_.slotBytes) & format_.ageMask) == 0) {
        report("the object is in the remembered set; expected its header to say so");
      } else if (index > 0 && remembered_[index - 1].object == object) {
        report("the object is in the remembered set twice");
      }
    }
  }

  bool mayDangle(const HeapObject& object) const override {
    return darkMatter_.includes(object.address);
  }

 private:
  void readRememberedSet() {
    tenure_ = tenureRange(jvm_);
    for (const VmRegion& region : regions_)
      if (!tenure_.contains(region.range.start))
        nursery_ = {nursery_.empty() ? region.range.start : nursery_.start, region.range.end};
    wordsInUse_ = wordsInUse(jvm_);
    const bool whole = rememberedDamage_.attempt("the remembered set ends early", [&] {
      forEachRemembered(jvm_, [&](const TableEntry& entry) { remembered_.push_back(entry); });
    });
    rememberedSetIsWhole_ = whole && !hasRememberedSetOverflowed(jvm_);
    std::ranges::stable_sort(remembered_, {}, &TableEntry::object);
  }

  void checkLockWord(const HeapObject& object, Bytes bytes, std::vector<Problem>& problems) const {
    const auto offset = checkedClasses_[object.classIndex].lockOffset;
    if (!offset) return;
    const uint64_t word = loadUnsigned(&bytes[*offset], format_.slotBytes, format_.byteOrder);
    if ((word & ~lockBits_) == 0 || collecting_ || isLockOwner(word) ||
        darkMatter_.mayInclude(object.address))
      return;
    problems.push_back(
        {object.address, "header",
         fmt::format("the lock word is {}; expected a thread or a monitor", hex(word)),
         object.address + *offset});
  }

  bool isLockOwner(uint64_t word) const {
    const Context& context = jvm_.context();
    const uint64_t inflated = GcConstants::OBJECT_HEADER_LOCK_INFLATED(context);
    if ((word & inflated) != 0) return word % 4 == inflated && memory_.has(word - inflated);
    // A reservation can outlive its thread, whose J9VMThread the VM keeps for reuse.
    const Address vmSlot = J9VMThreadPointer(context, word & ~lockBits_).javaVMEA().address();
    return memory_.tryReadWord(vmSlot) == jvm_.anchor();
  }

  void checkDataAddress(const HeapObject& array, Bytes bytes,
                        std::vector<Problem>& problems) const {
    const uint64_t dataBytes =
        uint64_t{array.length} * bytesOf(classes_[array.classIndex].elementType, format_.slotBytes);
    if (dataBytes > format_.maxContiguousDataBytes) return checkExternalData(array, problems);
    // Without off-heap arrays, the VM does not keep the address up to date.
    if (!format_.offHeap || dataBytes == 0 || collecting_) return;
    const unsigned offset = format_.contiguousHeaderBytes - format_.wordBytes;
    const Address found = loadUnsigned(&bytes[offset], format_.wordBytes, format_.byteOrder);
    const Address expected = array.address + format_.contiguousHeaderBytes;
    if (found != expected)
      problems.push_back(
          {array.address, "header",
           fmt::format("the data address is {}; expected {}", hex(found), hex(expected)),
           array.address + offset});
  }

  void checkExternalData(const HeapObject& array, std::vector<Problem>& problems) const {
    for (const AddressRange& chunk : dataOf(array)) {
      const Region* region = findByAddress(jvm_.heap().regions(), chunk.start);
      const Span* span = region == nullptr ? nullptr : findByAddress(region->spans, chunk.start);
      const bool isInSpine =
          chunk.start > array.address && chunk.end - array.address <= format_.maxSpineBytes;
      if (isInSpine || (span != nullptr && span->content == Span::Content::objectData) ||
          darkMatter_.mayInclude(array.address))
        continue;
      problems.push_back({array.address, "reference",
                          fmt::format("the array has data at {}; expected a leaf or off-heap data",
                                      hex(chunk.start))});
    }
  }

  std::vector<AddressRange> dataOf(const HeapObject& array) const {
    std::vector<AddressRange> chunks;
    Diagnostics reportedByWalk;
    reportedByWalk.attempt({}, [&] {
      model_.arrayData({array.address, &classes_[array.classIndex], array.bytes, array.length},
                       chunks);
    });
    return chunks;
  }

  void checkRemembered(const HeapObject& object, Bytes bytes,
                       std::vector<Problem>& problems) const {
    if ((format_.classSlot(bytes.data()) & format_.ageMask) != 0) {
      if (rememberedSetIsWhole_ &&
          !std::ranges::binary_search(remembered_, object.address, {}, &TableEntry::object) &&
          !mayBeUnremembered(object.address))
        problems.push_back(
            {object.address, "remembered-set",
             "the header says remembered; expected the object in the remembered set"});
    } else if (const auto offset = firstYoungSlot(object, bytes);
               offset && !mayBeUnremembered(object.address)) {
      problems.push_back({object.address, "remembered-set",
                          "the old object refers to a young one; expected it to be remembered",
                          object.address + *offset});
    }
  }

  /// A write barrier stores, then marks the header, then adds to the set.
  bool mayBeUnremembered(Address object) const {
    return darkMatter_.mayInclude(object) || std::ranges::binary_search(wordsInUse_, object);
  }

  std::optional<uint64_t> firstYoungSlot(const HeapObject& object, Bytes bytes) const {
    const auto isYoung = [&](uint64_t offset) {
      return nursery_.contains(loadUnsigned(&bytes[offset], format_.slotBytes, format_.byteOrder)
                               << referenceShift_);
    };
    for (const uint32_t offset : checkedClasses_[object.classIndex].references)
      if (isYoung(offset)) return offset;
    if (classes_[object.classIndex].kind != ClassKind::objectArray) return std::nullopt;
    // No policy with a nursery has arraylets.
    const uint64_t end = std::min<uint64_t>(
        bytes.size(), format_.contiguousHeaderBytes + uint64_t{object.length} * format_.slotBytes);
    for (uint64_t offset = format_.contiguousHeaderBytes; offset + format_.slotBytes <= end;
         offset += format_.slotBytes)
      if (isYoung(offset)) return offset;
    return std::nullopt;
  }

  void checkFreeLists(std::vector<Problem>& problems) const {
    if (collecting_) return;
    Diagnostics damage;
    const std::vector<FreePool> pools = readFreePools(jvm_, regions_, damage);
    for (const Diagnostic& each : damage)
      if (each.address && memory_.has(*each.address))
        problems.push_back({*each.address, "free-entry", each.message});
    // An allocation lowers the counter before it shortens the list.
    bool mayBeAllocating = false;
    forEachThread(jvm_, "state", damage, [&](J9VMThreadPointer thread) {
      mayBeAllocating = mayBeAllocating || runsJava(thread);
    });
    if (!damage.empty() || mayBeAllocating) return;
    for (const FreePool& pool : pools) {
      uint64_t bytes = 0;
      for (const FreeEntry& entry : pool.entries) bytes += entry.bytes;
      if (pool.countedBytes.value_or(bytes) != bytes)
        problems.push_back(
            {pool.address, "free-entry",
             fmt::format("the free list of {} holds {}; its pool expects {}", pool.name,
                         countOf(bytes, "byte"), withCommas(pool.countedBytes.value_or(0)))});
    }
  }

  const Jvm& jvm_;
  const AddressSpace& memory_;
  const std::vector<Class>& classes_;
  const ObjectModel& model_ = jvm_.objects();
  const ObjectFormat& format_;
  const std::vector<VmRegion>& regions_;
  DarkMatter darkMatter_;
  bool collecting_;
  unsigned referenceShift_;
  uint64_t lockBits_;
  std::vector<CheckedClass> checkedClasses_;

  AddressRange tenure_;
  AddressRange nursery_;
  std::vector<TableEntry> remembered_;  ///< By object.
  std::vector<uint64_t> wordsInUse_;
  Diagnostics rememberedDamage_;
  bool rememberedSetIsWhole_ = false;
};

}  // namespace

std::unique_ptr<HeapChecker> makeChecker(const Jvm& jvm, const std::vector<VmRegion>& regions) {
  return std::make_unique<J9Checker>(jvm, regions);
}

}  // namespace jddr::openj9::gc
