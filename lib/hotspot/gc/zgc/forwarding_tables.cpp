#include "hotspot/gc/zgc/forwarding_tables.h"

#include "hotspot/gc/zgc/z_heap.h"

namespace jddr::hotspot {
namespace {

constexpr uint64_t kZEntryBytes = sizeof(uint64_t);

/// Thomas Wang's 32-bit mix, which ZGC's tables are keyed by.
uint32_t mixIndex(uint32_t key) {
  key = ~key + (key << 15);
  key ^= key >> 12;
  key *= 5;
  key ^= key >> 4;
  key *= 2057;
  return key ^ (key >> 16);
}

struct ZEntry {
  bool populated;
  uint64_t fromIndex;
  uint64_t toOffset;
};

// zForwardingEntry.hpp, and zForwardingTableEntry.hpp in 11. Only the word is exported.
ZEntry unpackEntry(uint64_t word, bool inPages) {
  if (inPages) return {word != UINT64_MAX, word >> 42, lowBits(word, 42)};
  return {(word & 1) != 0, word >> 46, lowBits(word >> 1, 45)};
}

// The generations are not exported. Each lies inside ZHeap, and has its number, pointers to the
// heap's page allocator and page table, and then its forwarding table. Nothing else in ZHeap has
// those two addresses side by side after that number.
ZPageTablePointer findGenerationTable(const ZHeapView& z, ZForwardingTable::Generation generation) {
  z.heap.context().noteRecognised("the forwarding tables of generational ZGC");
  const U64Pointer words = U64Pointer::cast(z.heap);
  const ZPageTablePointer pages = z.heap._page_table();
  for (uint64_t at = 1; at + 3 < z.heap.structureSize() / kZEntryBytes; ++at) {
    if (words.at(at) == z.heap._page_allocator().address() && words.at(at + 1) == pages.address() &&
        U8Pointer::cast(words.add(at - 1)).at(0) == static_cast<int>(generation))
      return ZPageTablePointer::cast(words.add(at + 2));
  }
  throw Unanswerable("ZGC cannot be read in this VM: its forwarding tables cannot be found");
}

}  // namespace

ZForwardingTable::ZForwardingTable(const ZHeapView& z, Generation generation)
    : context_(&z.heap.context()),
      granuleShift_(z.granuleShift),
      inPages_(ZPagePointer::_forwardingOffset(*context_).has_value()) {
  const ZPageTablePointer table = z.generational
                                      ? findGenerationTable(z, generation)
                                      : z.heap._forwarding_table().value_or(z.heap._page_table());
  forEachZGranule(z, table, [&](uint64_t granule, uint64_t entry) {
    // In 11 this is the page table, whose low bit says that a page is being relocated.
    if (inPages_ && (entry & 1) == 0) return;
    const Page page = readPage(entry & ~uint64_t{1});
    if (page.alignmentShift > granuleShift_)
      throw CorruptData(entry, "one of ZGC's forwarding tables is damaged");
    pages_.resize(granule + 1);
    pages_[granule] = page;
  });
}

ZForwardingTable::Page ZForwardingTable::readPage(Address address) const {
  const Context& context = *context_;
  if (!inPages_) {
    const ZForwardingPointer forwarding(context, address);
    return {forwarding._virtual()._start().value(),
            forwarding._object_alignment_shift().as<uint8_t>(),
            context.memory().bytes(alignUp(forwarding.add(1).address(), kZEntryBytes),
                                   forwarding._entries()._length().as<uint32_t>() * kZEntryBytes)};
  }
  const ZPagePointer page(context, address);
  const auto table = page._forwarding().value_or(ZInlineForwardingPointer(context, 0));
  const Scalar shift =
      page._type() == ZPagePointer::small(context)
          ? Scalar(ZGlobalsPointer::_instance_p(context)._ZObjectAlignmentSmallShift().at(0))
          : Scalar(ZGlobalsPointer::mediumShift(context));
  return {page._virtual()._start().value(), shift.as<uint8_t>(),
          context.memory().bytes(table._table().address(),
                                 table._size().as<uint32_t>() * kZEntryBytes)};
}

std::optional<uint64_t> ZForwardingTable::find(uint64_t offset) const {
  if (!covers(offset)) return std::nullopt;
  const Page& page = pages_[offset >> granuleShift_];
  const uint64_t count = page.entries.size() / kZEntryBytes;
  const uint64_t fromIndex = (offset - page.start) >> page.alignmentShift;
  uint64_t slot = mixIndex(static_cast<uint32_t>(fromIndex));
  for (uint64_t probes = 0; probes < count; ++probes, ++slot) {
    const uint8_t* word = &page.entries[(slot & (count - 1)) * kZEntryBytes];
    const ZEntry entry = unpackEntry(load<uint64_t>(word, context_->target().byteOrder), inPages_);
    if (!entry.populated) break;
    if (entry.fromIndex == fromIndex) return entry.toOffset;
  }
  return std::nullopt;
}

}  // namespace jddr::hotspot
