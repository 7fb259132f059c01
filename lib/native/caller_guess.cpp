#include "native/unwinder.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxNativeFrameBytes = 1 << 20;
constexpr unsigned kMaxScannedWords = 256;
constexpr uint64_t kModuleHeaderBytes = 256;

bool isExecutable(const AddressSpace& memory, Address address) {
  const Module* module = memory.moduleAt(address);
  if (module != nullptr && address - module->range.start < kModuleHeaderBytes) return false;
  const Segment* segment = findByAddress(memory.dump().segments, address);
  // A small minidump has no permissions, and gcore lists no mapping that it left out.
  const bool knowsPermissions =
      segment != nullptr && (memory.dump().format == DumpFormat::elf || module == nullptr);
  return knowsPermissions ? segment->executable : module != nullptr;
}

// A call is E8 and four bytes, or FF with 2 in the next byte's middle field and up to five more.
bool followsX86Call(Bytes before) {
  if (before[before.size() - 5] == 0xE8) return true;
  for (const size_t length : {2U, 3U, 4U, 6U, 7U}) {
    const Bytes call = before.last(length);
    if (call[0] == 0xFF && (call[1] >> 3 & 7) == 2) return true;
  }
  return false;
}

bool couldBeReturnAddress(const AddressSpace& memory, Address address) {
  constexpr unsigned kLongestCallBytes = 7;
  if (!isExecutable(memory, address)) return false;
  const Architecture cpu = memory.target().architecture;
  const bool isX86 = cpu == Architecture::x86_64 || cpu == Architecture::x86;
  if (!isX86 || !memory.has(address - kLongestCallBytes, kLongestCallBytes)) return true;
  return followsX86Call(memory.bytes(address - kLongestCallBytes, kLongestCallBytes));
}

std::optional<Registers> followFrameChain(const AddressSpace& memory, const Registers& frame) {
  const auto word = [&](Address address) { return memory.tryReadWord(address).value_or(0); };
  const Target& target = memory.target();
  Registers caller;
  if (target.architecture == Architecture::ppc64 || target.architecture == Architecture::s390x) {
    caller.sp = word(frame.sp);
    caller.pc = word(caller.sp + (target.architecture == Architecture::ppc64 ? 16 : 112));
  } else {
    caller.sp = frame.fp + 2 * target.pointerSize;
    caller.fp = word(frame.fp);
    caller.pc = word(frame.fp + target.pointerSize);
  }
  if (caller.sp <= frame.sp || caller.sp - frame.sp > kMaxNativeFrameBytes ||
      !couldBeReturnAddress(memory, caller.pc))
    return std::nullopt;
  return caller;
}

std::optional<Registers> scanForCaller(const AddressSpace& memory, const Registers& frame) {
  const unsigned step = memory.target().pointerSize;
  for (unsigned index = 0; index < kMaxScannedWords; ++index) {
    const Address slot = frame.sp + uint64_t{index} * step;
    const auto word = memory.tryReadWord(slot);
    if (!word) break;
    if (couldBeReturnAddress(memory, *word))
      return Registers{.pc = *word, .sp = slot + step, .fp = frame.fp};
  }
  return std::nullopt;
}

}  // namespace

bool mayBeExecutable(const AddressSpace& memory, Address address) {
  const std::vector<Segment>& segments = memory.dump().segments;
  return isExecutable(memory, address) || (findByAddress(segments, address) != nullptr &&
                                           std::ranges::none_of(segments, &Segment::executable));
}

std::optional<Registers> guessCaller(const AddressSpace& memory, const Registers& frame) {
  // A call through a bad pointer faults before the callee has made a frame.
  if (!mayBeExecutable(memory, frame.pc)) {
    if (frame.link != 0) return Registers{.pc = frame.link, .sp = frame.sp, .fp = frame.fp};
  } else if (auto caller = followFrameChain(memory, frame)) {
    return caller;
  }
  return scanForCaller(memory, frame);
}

}  // namespace jddr
