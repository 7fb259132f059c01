#include <fmt/format.h>

#include "hotspot/code/code_cache.h"
#include "hotspot/compressed_stream.h"
#include "memory/probing.h"
#include "structures/hotspot/code_cache.h"

namespace jddr::hotspot::execution {
namespace {

struct EncodedOopMap {
  Address data = 0;
  uint16_t count = 0;
};

std::optional<EncodedOopMap> findImmutableMap(ImmutableOopMapSetPointer set, int64_t offset) {
  const auto pairs = ImmutableOopMapPairPointer::cast(set.add(1));
  const auto count = set._count().as<uint32_t>();
  const uint64_t index =
      firstAtLeast(count, offset, [&](uint64_t i) { return pairs.at(i)._pc_offset().value(); });
  if (index == count || pairs.at(index)._pc_offset() != offset) return std::nullopt;
  const auto map =
      ImmutableOopMapPointer::cast(pairs.add(count).addOffset(pairs.at(index)._oopmap_offset()));
  return EncodedOopMap{map.add(1).address(), map._count().as<uint16_t>()};
}

std::optional<EncodedOopMap> findMutableMap(OopMapSetPointer set, int64_t offset) {
  const auto maps = set._om_data();
  const auto count = set._om_count().as<uint32_t>();
  const uint64_t index =
      firstAtLeast(count, offset, [&](uint64_t i) { return maps.at(i)._pc_offset().value(); });
  if (index == count || maps.at(index)._pc_offset() != offset) return std::nullopt;
  return EncodedOopMap{maps.at(index)._omv_data().address(),
                       maps.at(index)._omv_count().as<uint16_t>()};
}

// Stack slots of four bytes are numbered after the registers.
Place placeOfNumber(const Context& context, uint64_t number) {
  const uint64_t registers = VMRegImplPointer::registerCount(context);
  uint64_t firstSlot = VMRegImplPointer::stack0(context).value();
  // Since JDK 20 stack0 is a pointer, and its number is the next multiple of eight (vmreg.hpp).
  if (firstSlot > alignUp(registers, 8)) firstSlot = alignUp(registers, 8);
  return number < firstSlot ? Place{true, number} : Place{false, (number - firstSlot) * 4};
}

}  // namespace

std::optional<OopMap> findOopMap(const Context& context, const CodeBlob& blob, Address pc) {
  if (blob.oopMaps == 0) return std::nullopt;
  const auto offset = static_cast<int64_t>(pc - blob.code.start);
  const auto encoded = ImmutableOopMapSetPointer::exists(context)
                           ? findImmutableMap({context, blob.oopMaps}, offset)
                           : findMutableMap({context, blob.oopMaps}, offset);
  if (!encoded) return std::nullopt;

  OopMap map;
  if (encoded->count == 0) return map;
  CompressedStream stream(context, encoded->data);
  for (unsigned i = 0; i < encoded->count; ++i) {
    const uint64_t value = stream.readUnsigned();
    const uint64_t type = value & OopMapValue::typeMask(context);
    const Place place = placeOfNumber(context, value >> (OopMapValue::registerShift(context) % 32));
    if (type == OopMapValue::calleeSaved(context)) {
      map.savedRegisters.push_back({stream.readUnsigned(), place});
    } else if (type == OopMapValue::derived(context)) {
      stream.readUnsigned();  // Its base, which has an entry of its own.
    } else if (type == OopMapValue::oop(context) || type == OopMapValue::narrowOop(context)) {
      map.references.push_back({place, type == OopMapValue::narrowOop(context)});
    }
  }
  return map;
}

std::string registerName(const Context& context, uint64_t number) {
  if (number < VMRegImplPointer::registerCount(context)) {
    const Address name =
        probeWord(context.memory(), VMRegImplPointer::regName(context).add(number).address());
    if (name != 0 && context.memory().has(name))
      return std::string(context.memory().readCString(name, 64));
  }
  return fmt::format("register {}", number);
}

}  // namespace jddr::hotspot::execution
