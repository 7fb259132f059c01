#include <fmt/format.h>

#include "hotspot/gc/spaces.h"
#include "hotspot/gc/zgc/z_heap.h"

namespace jddr::hotspot {
namespace {

Space readZPage(const ZHeapView& z, const ZPagePointer& page, uint64_t firstOffset) {
  const Context& context = page.context();
  const AddressRange offsets = rangeOf(page._virtual());
  if (offsets.start != firstOffset || offsets.empty() || offsets.end - 1 > z.offsetMask)
    throw CorruptData(page.address(), "it is not where the page table has it");
  const Scalar type = page._type();
  const std::string_view kind = type == ZPagePointer::small(context)    ? "small page"
                                : type == ZPagePointer::medium(context) ? "medium page"
                                                                        : "large page";
  const auto top = page._top();
  const Address start = z.addressOf(offsets.start);
  Space space = makeSpace(kind, page.address(), {start, start + offsets.size()},
                          ((top ? Scalar(*top) : offsets.end) - offsets.start + start).value());
  // ZGC fills no retired buffer and clears no page that it reuses.
  space.layout = Space::Layout::unparsable;
  return space;
}

}  // namespace

std::vector<Space> readZSpaces(const Context& context, Diagnostics& damage) {
  const ZHeapView z(context);
  std::vector<Space> spaces;
  Address previous = 0;
  forEachZGranule(z, z.heap._page_table(), [&](uint64_t granule, uint64_t entry) {
    const Address page = entry & ~uint64_t{1};  // 11 tags a page that is being relocated.
    if (page == previous) return;
    previous = page;
    damage.attempt(fmt::format("the page at offset {:#x}", granule << z.granuleShift), [&] {
      spaces.push_back(readZPage(z, {context, page}, granule << z.granuleShift));
    });
  });
  if (previous == 0) damage.add("ZGC's page table is empty, or was left out of the dump");
  return spaces;
}

}  // namespace jddr::hotspot
