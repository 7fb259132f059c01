#include "hotspot/recovery/rebuilder.h"

#include <set>
#include <utility>

#include "hotspot/flags.h"

namespace jddr::hotspot::recovery {
namespace {

constexpr Address kRoomStart = 0xffff'9000'0000'0000;  // The kernel's, so no process has it.

}  // namespace

Rebuilder::Rebuilder(Context& vmContext, const Module& vmModule, const LibraryData& data)
    : context(vmContext),
      memory(context.memory()),
      module(vmModule),
      library(data),
      unwinder_(memory),
      nextRoom_(kRoomStart) {
  const Dump& dump = memory.dump();
  std::set<const Segment*> stacks;
  for (const NativeThread& thread : dump.threads)
    if (thread.registers) stacks.insert(findByAddress(dump.segments, thread.registers->sp));
  for (const Segment& segment : dump.segments) {
    // The kernel may join a stack that has no guard page to the memory below it.
    const bool isOnlyStack = stacks.contains(&segment) && segment.range.size() <= 1 << 20;
    if (segment.writable && !segment.executable && !isOnlyStack && !segment.saved.empty() &&
        findByAddress(dump.fileMappings, segment.range.start) == nullptr)
      searched_.push_back(&segment);
  }
  std::ranges::stable_sort(searched_, {}, [](const Segment* each) { return each->saved.size(); });
}

void Rebuilder::set(Address variable, uint64_t value, unsigned bytes) {
  if (std::ranges::count(rebuilt_, variable) == 0 && memory.has(variable, bytes)) return;
  rebuilt_.push_back(variable);
  const auto data = std::make_shared<std::vector<uint8_t>>();
  for (unsigned index = 0; index < bytes; ++index)
    data->push_back(static_cast<uint8_t>(value >> 8 * index));
  memory.supply(variable, *data, data);
}

void Rebuilder::setFlag(std::string_view name, uint64_t value) {
  const AddressRange place = placeOfFlag(context, name);
  if (!place.empty()) set(place.start, value, static_cast<unsigned>(place.size()));
}

Address Rebuilder::keep(std::vector<uint8_t> bytes) {
  const auto data = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
  memory.supply(nextRoom_, *data, data);
  return std::exchange(nextRoom_, alignUp(nextRoom_ + data->size() + 1, 16));
}

Address Rebuilder::keepWords(const std::vector<uint64_t>& words) {
  std::vector<uint8_t> bytes;
  for (const uint64_t each : words)
    for (unsigned index = 0; index < 8; ++index)
      bytes.push_back(static_cast<uint8_t>(each >> 8 * index));
  return keep(std::move(bytes));
}

Address Rebuilder::virtualTableOf(std::string_view className) const {
  const auto table =
      unwinder_.findSymbol(module, fmt::format("_ZTV{}{}", className.size(), className));
  return table ? table->start + 16 : 0;  // Past the offset to the top, and the type's description.
}

}  // namespace jddr::hotspot::recovery
