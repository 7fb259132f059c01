#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>

#include "base/text.h"
#include "ddr/inspect/field_text.h"

namespace jddr {
namespace {

/// Neither VM says which constants belong to which field, but their names begin alike.
struct FlagField {
  std::string_view structure;
  std::string_view field;
  std::string_view prefix;
};

constexpr auto kFlagFields = std::to_array<FlagField>({
    {"J9VMThread", "publicFlags", "J9_PUBLIC_FLAGS_"},
    {"J9VMThread", "privateFlags", "J9_PRIVATE_FLAGS_"},
    {"J9VMThread", "privateFlags2", "J9_PRIVATE_FLAGS2_"},
    {"J9JavaVM", "runtimeFlags", "J9_RUNTIME_"},
    {"J9JavaVM", "extendedRuntimeFlags", "J9_EXTENDED_RUNTIME_"},
    {"J9JavaVM", "extendedRuntimeFlags2", "J9_EXTENDED_RUNTIME2_"},
    {"J9JavaVM", "extendedRuntimeFlags3", "J9_EXTENDED_RUNTIME3_"},
    {"J9MemorySegment", "type", "MEMORY_TYPE_"},
    {"J9ClassLoader", "flags", "J9CLASSLOADER_"},
    {"J9ClassLoader", "gcFlags", "J9_GC_CLASS_LOADER_"},
    {"J9Class", "classFlags", "J9Class"},
    {"J9Thread", "flags", "J9THREAD_FLAG_"},
    {"J9ThreadMonitor", "flags", "J9THREAD_MONITOR_"},
    {"J9ThreadAbstractMonitor", "flags", "J9THREAD_MONITOR_"},
    {"J9JITExceptionTable", "flags", "JIT_METADATA_"},
    {"J9RASdumpAgent", "eventMask", "J9RAS_DUMP_ON_"},
    {"J9RASdumpAgent", "requestMask", "J9RAS_DUMP_DO_"},
    {"J9Pool", "flags", "POOL_"},
});

// Masks, shifts and sizes can be powers of two without being flags.
bool namesOneFlag(const StructureConstant& constant) {
  const std::string name = toLower(constant.name);
  return std::has_single_bit(constant.value) &&
         std::ranges::none_of(std::array{"mask", "shift", "size", "_any", "_max", "alignment"},
                              [&](const char* ending) { return name.ends_with(ending); });
}

std::string enumeratorName(const Structure& enumeration, const CValue& read) {
  for (const StructureConstant& constant : enumeration.constants)
    if (lowBits(constant.value, read.type.bytes * 8) == read.value)
      return std::string(constant.name);
  return {};
}

// HotSpot lists an enum's constants apart from its type.
std::string threadStateName(const Context& context, uint64_t state) {
  for (const Structure& structure : context.structures().all())
    for (const StructureConstant& constant : structure.constants)
      if (constant.name.starts_with("_thread_") && constant.value == state)
        return std::string(constant.name);
  return {};
}

}  // namespace

Words flagNames(const Context& context, std::string_view prefix, uint64_t flags) {
  std::map<uint64_t, std::string_view> byBit;
  for (const Structure& structure : context.structures().all()) {
    for (const StructureConstant& constant : structure.constants) {
      if ((flags & constant.value) == 0 || !constant.name.starts_with(prefix) ||
          !namesOneFlag(constant))
        continue;
      // A set of flags may have just one member, and then has the longer name.
      std::string_view& name = byBit[constant.value];
      if (name.empty() || constant.name.size() < name.size()) name = constant.name;
    }
  }
  Words names;
  for (const auto& [bit, name] : byBit) {
    names.emplace_back(name);
    flags &= ~bit;
  }
  if (flags != 0) names.push_back(hex(flags));
  return names;
}

std::string constantNames(const Context& context, const Structure& owner,
                          const StructureField& field, const CValue& read) {
  if (read.type.kind == FieldType::Kind::enumeration)
    if (const Structure* enumeration = context.structures().find(read.type.target))
      return enumeratorName(*enumeration, read);
  if (field.type.ends_with("JavaThreadState")) return threadStateName(context, read.value);
  for (const FlagField& known : kFlagFields)
    if (known.structure == owner.name && known.field == field.name)
      return fmt::to_string(fmt::join(flagNames(context, known.prefix, read.value), " | "));
  return {};
}

}  // namespace jddr
