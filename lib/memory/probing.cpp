#include "memory/probing.h"

#include <algorithm>

namespace jddr {
namespace {

std::string_view charactersAt(const AddressSpace& memory, Address address, uint64_t maxBytes) {
  const Bytes bytes = memory.bytesFrom(address);
  return {reinterpret_cast<const char*>(bytes.data()), std::min<size_t>(bytes.size(), maxBytes)};
}

}  // namespace

std::string_view probeText(const AddressSpace& memory, Address address, size_t maxBytes) {
  const std::string_view text = charactersAt(memory, address, maxBytes);
  const auto end = std::ranges::find_if(
      text, [](unsigned char each) { return each < ' ' && each != '\n' && each != '\t'; });
  return end != text.end() && *end == 0 ? std::string_view(text.begin(), end) : std::string_view();
}

std::string_view probeConstantText(const AddressSpace& memory, Address pointer) {
  const Address text = probeWord(memory, pointer);
  return memory.moduleAt(text) == nullptr ? std::string_view() : probeText(memory, text);
}

AddressRange stackAbove(const AddressSpace& memory, Address sp, uint64_t maxBytes) {
  const Segment* segment = findByAddress(memory.dump().segments, sp);
  if (segment == nullptr) return {};
  return AddressRange{segment->range.start, segment->range.start + segment->saved.size()}
      .intersection({sp, sp + maxBytes});
}

Address findLastText(const AddressSpace& memory, AddressRange range, std::string_view text) {
  const size_t at = charactersAt(memory, range.start, range.size()).rfind(text);
  return at == std::string_view::npos ? 0 : range.start + at;
}

}  // namespace jddr
