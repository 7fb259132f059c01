#include "hotspot/flags.h"

#include <fmt/format.h>

#include <array>

#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

constexpr uint64_t kMaxFlags = 20'000;

struct FlagType {
  enum class Kind { boolean, signedInteger, unsignedInteger, floatingPoint, text };

  std::string_view name;
  Kind kind;
  unsigned bytes;  ///< 0 for a word.
};

// In the order of JVMFlag::FlagType (runtime/flags/jvmFlag.hpp), which is not exported.
constexpr std::array<FlagType, 10> kFlagTypes = {{
    {"bool", FlagType::Kind::boolean, 1},
    {"int", FlagType::Kind::signedInteger, 4},
    {"uint", FlagType::Kind::unsignedInteger, 4},
    {"intx", FlagType::Kind::signedInteger, 0},
    {"uintx", FlagType::Kind::unsignedInteger, 0},
    {"uint64_t", FlagType::Kind::unsignedInteger, 8},
    {"size_t", FlagType::Kind::unsignedInteger, 0},
    {"double", FlagType::Kind::floatingPoint, 8},
    {"ccstr", FlagType::Kind::text, 0},
    {"ccstrlist", FlagType::Kind::text, 0},
}};

// JVMFlagOrigin, in the low bits of _flags. The numbers are the same since 8.
constexpr uint32_t kFlagOriginMask = 15;
constexpr std::array<std::string_view, 9> kFlagOrigins = {
    "default",   "command line", "environment", "config file",  "management",
    "ergonomic", "attach",       "internal",    "runtime image"};

const FlagType& typeOfFlag(const JVMFlagPointer& flag) {
  const uint64_t type = flag._type().value();
  const Binding& field = flag.context().require(JVMFlagPointer::_typeNames());
  if (field.type.kind == FieldType::Kind::pointer) {
    const auto named =
        std::ranges::find(kFlagTypes, flag.memory().readCString(type), &FlagType::name);
    if (named != kFlagTypes.end()) return *named;
  } else if (type < kFlagTypes.size()) {
    return kFlagTypes[type];
  }
  throw CorruptData(flag.address(), "{} has an unknown type", flag._name());
}

uint64_t bitsOfFlag(const JVMFlagPointer& flag, const FlagType& type) {
  const unsigned bytes = type.bytes != 0 ? type.bytes : flag.context().wordSize();
  const uint64_t bits = flag.memory().readUnsigned(flag._addr().address(), bytes);
  const bool isSigned = type.kind == FlagType::Kind::signedInteger;
  return isSigned ? static_cast<uint64_t>(signExtend(bits, bytes * 8)) : bits;
}

std::string textOfFlag(const JVMFlagPointer& flag) {
  const FlagType& type = typeOfFlag(flag);
  const uint64_t bits = bitsOfFlag(flag, type);
  switch (type.kind) {
    case FlagType::Kind::boolean: return bits != 0 ? "true" : "false";
    case FlagType::Kind::signedInteger: return std::to_string(static_cast<int64_t>(bits));
    case FlagType::Kind::unsignedInteger: return std::to_string(bits);
    case FlagType::Kind::floatingPoint: return fmt::format("{}", std::bit_cast<double>(bits));
    case FlagType::Kind::text: break;
  }
  return bits == 0 ? std::string() : std::string(flag.memory().readCString(bits));
}

/// Without the empty entry that ends the table.
uint64_t countFlags(const Context& context) {
  const uint64_t count = JVMFlagPointer::numFlags(context).value();
  if (count == 0 || count > kMaxFlags ||
      !JVMFlagPointer::flags(context).at(count - 1)._name().empty()) {
    throw CorruptData(JVMFlagPointer::numFlagsEA(context).address(),
                      "the VM claims to have {} options", count);
  }
  return count - 1;
}

std::optional<JVMFlagPointer> findFlag(const Context& context, std::string_view name) {
  const AddressSpace& memory = context.memory();
  const uint64_t count = countFlags(context);
  const uint64_t stride = JVMFlagPointer::elementSize(context);
  const uint64_t nameOffset = JVMFlagPointer::_nameOffset(context);
  const Address first = JVMFlagPointer::flags(context).address();
  const Bytes table = memory.bytes(first, count * stride + nameOffset + context.wordSize());
  // The names lie side by side, and most differ in their first letter.
  Address poolStart = 0;
  Bytes pool;
  for (uint64_t index = 0; index < count; ++index) {
    const Address text = loadUnsigned(&table[index * stride + nameOffset], context.wordSize(),
                                      context.target().byteOrder);
    if (text - poolStart >= pool.size()) pool = memory.bytesFrom(poolStart = text);
    if (!pool.empty() && !name.starts_with(static_cast<char>(pool[text - poolStart]))) continue;
    if (memory.readCString(text) != name) continue;
    const JVMFlagPointer flag(context, first + index * stride);
    if (flag._addr().isNull()) break;
    return flag;
  }
  return std::nullopt;
}

}  // namespace

std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage) {
  if (jvm.context().lostItsVariables)
    throw Unanswerable(
        "the VM's options were among the variables that the dump lacks; an hs_err file has them");
  std::vector<VmFlag> flags;
  const uint64_t count = countFlags(jvm.context());
  JVMFlagPointer flag = JVMFlagPointer::flags(jvm.context());
  for (uint64_t index = 0; index < count; ++index, flag = flag.add(1)) {
    damage.attempt("an option", [&] {
      if (flag._addr().isNull()) return;  // It exists only in debug builds.
      const uint32_t origin = flag._flags().value() & kFlagOriginMask;
      flags.push_back({std::string(flag._name()), textOfFlag(flag),
                       std::string(origin < kFlagOrigins.size() ? kFlagOrigins[origin] : "other")});
    });
  }
  return flags;
}

std::optional<uint64_t> flagValue(const Context& context, std::string_view name) {
  const auto flag = findFlag(context, name);
  return flag ? std::optional(bitsOfFlag(*flag, typeOfFlag(*flag))) : std::nullopt;
}

AddressRange placeOfFlag(const Context& context, std::string_view name) {
  const auto flag = findFlag(context, name);
  if (!flag) return {};
  const unsigned bytes = typeOfFlag(*flag).bytes;
  return flag->_addr().extent(bytes != 0 ? bytes : context.wordSize());
}

}  // namespace jddr::hotspot
