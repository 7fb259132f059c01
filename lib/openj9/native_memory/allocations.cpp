#include "openj9/native_memory/allocations.h"

#include <fmt/format.h>

#include "base/text.h"
#include "structures/openj9/native_memory.h"

namespace jddr::openj9 {
namespace {

using native::J9MemTagPointer;
using native::PortConstants;

// The rules are those of omr/port/common/omrmemtag_checks.c.
constexpr uint64_t kBlockAlignment = 8;
constexpr size_t kMaxCallSiteBytes = 4096;
constexpr std::string_view kUnreadableName = "(unreadable)";

class TagReader {
 public:
  explicit TagReader(const Context& context)
      : context_(context),
        memory_(context.memory()),
        tagBytes_(J9MemTagPointer::elementSize(context)),
        headerEyecatcher_(
            static_cast<uint32_t>(PortConstants::J9MEMTAG_EYECATCHER_ALLOC_HEADER(context))),
        footerEyecatcher_(
            static_cast<uint32_t>(PortConstants::J9MEMTAG_EYECATCHER_ALLOC_FOOTER(context))),
        paddingByte_(static_cast<uint8_t>(PortConstants::J9MEMTAG_PADDING_BYTE(context))) {}

  std::string headerPattern() const { return patternOf(headerEyecatcher_); }
  std::string footerPattern() const { return patternOf(footerEyecatcher_); }

  std::optional<Allocation> blockAfter(Address header) const {
    if (!isTag(header, headerEyecatcher_)) return std::nullopt;
    Allocation block = describe(header, header);
    const Address footer = block.range.start + alignUp(block.range.size(), kBlockAlignment);
    if (!memory_.has(block.range.end, footer + tagBytes_ - block.range.end)) {
      block.damage = "its end is not in the dump";
    } else if (!isTag(footer, footerEyecatcher_)) {
      block.damage = "its footer is overwritten, likely by a write past its end";
    } else if (!isPadding({block.range.end, footer})) {
      block.damage = "its padding is overwritten, likely by a write just past its end";
    }
    return block;
  }

  /// The footer repeats the header, so it can stand in for one that is lost.
  std::optional<Allocation> headlessBlockBefore(Address footer) const {
    if (!isTag(footer, footerEyecatcher_)) return std::nullopt;
    const J9MemTagPointer tag(context_, footer);
    const Address header = tag.subOffset(tag.allocSize().roundUp(kBlockAlignment)).sub(1).address();
    if (isTag(header, headerEyecatcher_)) return std::nullopt;
    Allocation block = describe(header, footer);
    block.damage = memory_.has(header, tagBytes_)
                       ? "its header is overwritten, likely from the block before it"
                       : "its start is not in the dump";
    return block;
  }

 private:
  std::string patternOf(uint32_t eyecatcher) const {
    if (context_.target().byteOrder != std::endian::native) eyecatcher = byteSwap(eyecatcher);
    return {reinterpret_cast<const char*>(&eyecatcher), sizeof eyecatcher};
  }

  // Nothing lists the blocks, so all memory is searched for the eyecatchers of their tags. The
  // check sum covers the tag's own address, so neither chance nor a copy of a tag passes for one.
  bool isTag(Address address, uint32_t eyecatcher) const {
    if (!memory_.has(address, tagBytes_)) return false;
    auto sum = static_cast<uint32_t>(address ^ (address >> 32));
    for (uint64_t offset = 0; offset + sizeof sum <= tagBytes_; offset += sizeof sum)
      sum ^= memory_.read<uint32_t>(address + offset);
    return sum == 0 && J9MemTagPointer(context_, address).eyeCatcher() == eyecatcher;
  }

  bool isPadding(AddressRange range) const {
    return range.empty() || std::ranges::all_of(memory_.bytes(range.start, range.size()),
                                                [&](uint8_t each) { return each == paddingByte_; });
  }

  Allocation describe(Address header, Address soundTag) const {
    const J9MemTagPointer tag(context_, soundTag);
    Allocation block{J9MemTagPointer(context_, header).add(1).extent(tag.allocSize()), header,
                     kUnreadableName, kUnreadableName};
    // The text is in a library, which may have been unloaded, or be neither dumped nor at hand.
    if (memory_.has(tag.callSite().address()))
      Diagnostics().attempt("", [&] {
        block.callSite = memory_.readCString(tag.callSite().address(), kMaxCallSiteBytes);
      });
    Diagnostics().attempt("", [&] { block.category = tag.category().name(); });
    return block;
  }

  const Context& context_;
  const AddressSpace& memory_;
  uint64_t tagBytes_;
  uint32_t headerEyecatcher_;
  uint32_t footerEyecatcher_;
  uint8_t paddingByte_;
};

}  // namespace

Allocations findAllocations(const Jvm& jvm, Work& work) {
  const TagReader reader(jvm.context());
  jvm.context().noteRecognised("the VM's native blocks, by their tags");
  Allocations found;
  const auto search = [&](const std::string& pattern, auto blockAt) {
    searchMemory(jvm.memory(), pattern, {0, UINT64_MAX}, jvm.context().wordSize(), work.progress,
                 [&](Address tag) {
                   if (const auto block = std::invoke(blockAt, reader, tag))
                     found.blocks.push_back(*block);
                   return true;
                 });
  };
  search(reader.headerPattern(), &TagReader::blockAfter);
  search(reader.footerPattern(), &TagReader::headlessBlockBefore);
  std::ranges::sort(found.blocks, {}, &Allocation::range);
  for (const Allocation& block : found.blocks)
    if (!block.damage.empty())
      work.diagnostics.add(block.range.start,
                           fmt::format("the native block of {} bytes from {}: {}",
                                       block.range.size(), block.callSite, block.damage));
  if (const auto unnamed = std::ranges::count(found.blocks, kUnreadableName, &Allocation::callSite))
    work.diagnostics.warn(
        fmt::format("the call sites of {} are named in libraries that were unloaded or are not at "
                    "hand; --sysroot DIR supplies them",
                    countOf(static_cast<uint64_t>(unnamed), "block")));
  return found;
}

}  // namespace jddr::openj9
