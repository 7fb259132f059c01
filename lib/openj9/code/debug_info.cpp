#include "openj9/code/rom_method.h"

// Both tables hold differences from the entry before, in forms that the first byte's leading ones
// tell apart. runtime/util/optinfo.c writes them.

namespace jddr::openj9::code {
namespace {

class TableCursor {
 public:
  explicit TableCursor(const RawPointer& start) : next_(U8Pointer::cast(start)) {}

  Address address() const { return next_.address(); }

  uint64_t take(unsigned bytes) {
    const uint64_t value = next_.memory().readUnsigned(address(), bytes);
    next_ = next_.add(bytes);
    return value;
  }

  std::string_view takeText() {
    const J9UTF8Pointer text = SelfRelativeTo<J9UTF8Pointer>::cast(next_).at(0);
    take(sizeof(int32_t));
    return textOf(text);
  }

 private:
  U8Pointer next_;
};

int formOf(uint64_t firstByte) { return std::countl_one(static_cast<uint8_t>(firstByte)); }

/// Where the compressed line table is.
struct LineTablePlace {
  U8Pointer start;
  uint32_t entries = 0;
  uint32_t bytes = 0;
};

LineTablePlace placeOfLineTable(const J9MethodDebugInfoPointer& info) {
  const uint32_t packed = info.lineNumberCount().value();
  const U32Pointer after = U32Pointer::cast(info.add(1));
  if ((packed & 1) == 0) return {U8Pointer::cast(after), (packed >> 1) & 0x7FFF, packed >> 16};
  return {U8Pointer::cast(after.add(1)), packed >> 1, after.at(0).value()};
}

struct LineStep {
  uint64_t bci;
  int64_t line;
};

LineStep takeLineStep(TableCursor& cursor) {
  uint64_t bits = cursor.take(1);
  switch (formOf(bits)) {
    case 0: return {bits >> 2, static_cast<int64_t>(lowBits(bits, 2))};
    case 1: bits = bits << 8 | cursor.take(1); return {lowBits(bits >> 9, 5), signExtend(bits, 9)};
    case 2:
      bits = bits << 16 | cursor.take(2);
      return {lowBits(bits >> 14, 7), signExtend(bits, 14)};
    case 3: return {cursor.take(2), signExtend(cursor.take(2), 16)};
    default: throw CorruptData(cursor.address(), "the line table has an entry of no known form");
  }
}

struct VariableStep {
  uint64_t slot;
  int64_t start;
  int64_t length;
};

VariableStep takeVariableStep(TableCursor& cursor) {
  uint64_t bits = cursor.take(1);
  switch (formOf(bits)) {
    case 0: return {bits >> 6, 0, signExtend(bits, 6)};
    case 1: return {bits >> 5 & 1, signExtend(bits, 5), signExtend(cursor.take(1), 8)};
    case 2:
      bits = bits << 16 | cursor.take(2);
      return {bits >> 20 & 1, signExtend(bits >> 11, 9), signExtend(bits, 11)};
    case 3:
      bits = bits << 16 | cursor.take(2);
      return {bits >> 18 & 3, signExtend(cursor.take(2), 16), signExtend(bits, 18)};
    case 4: return {cursor.take(4), signExtend(cursor.take(4), 32), signExtend(cursor.take(4), 32)};
    default:
      throw CorruptData(cursor.address(), "the variable table has an entry of no known form");
  }
}

U8Pointer variableTableOf(const J9MethodDebugInfoPointer& info) {
  const bool followsLines = U32Pointer::cast(info.srpToVarInfoEA()).at(0).anyBitsIn(1);
  if (!followsLines) return info.srpToVarInfo();
  const LineTablePlace lines = placeOfLineTable(info);
  return lines.start.add(lines.bytes);
}

}  // namespace

std::vector<LineEntry> readLineTable(const RomMethod& method) {
  const J9MethodDebugInfoPointer info = method.debugInfo();
  if (info.isNull()) return {};
  const LineTablePlace place = placeOfLineTable(info);
  if (place.entries > place.bytes || !info.memory().has(place.start.address(), place.bytes))
    throw CorruptData(info.address(), "the line table's size is impossible");

  std::vector<LineEntry> table;
  TableCursor cursor(place.start);
  LineEntry entry;
  while (table.size() < place.entries) {
    const LineStep step = takeLineStep(cursor);
    entry.bci += static_cast<uint32_t>(step.bci);
    entry.line = static_cast<uint16_t>(entry.line + step.line);
    table.push_back(entry);
  }
  return table;
}

std::optional<int> lineAt(const std::vector<LineEntry>& table, int bci) {
  const auto after = std::partition_point(table.begin(), table.end(), [&](const LineEntry& entry) {
    return int64_t{entry.bci} <= bci;
  });
  if (after == table.begin()) return std::nullopt;
  return std::prev(after)->line;
}

std::vector<LocalVariable> readLocalVariables(const RomMethod& method) {
  const J9MethodDebugInfoPointer info = method.debugInfo();
  if (info.isNull() || info.varInfoCount() == 0) return {};
  const uint16_t count = info.varInfoCount().as<uint16_t>();
  const uint64_t hasGeneric =
      RomClassFlags::J9_ROMCLASS_OPTINFO_VARIABLE_TABLE_HAS_GENERIC(info.context());

  std::vector<LocalVariable> variables;
  TableCursor cursor(variableTableOf(info));
  LocalVariable variable;
  while (variables.size() < count) {
    const VariableStep step = takeVariableStep(cursor);
    variable.slot += static_cast<uint32_t>(step.slot);
    variable.start += static_cast<uint32_t>(step.start);
    variable.length += static_cast<uint32_t>(step.length);
    variable.name = cursor.takeText();
    variable.descriptor = cursor.takeText();
    if ((variable.length & hasGeneric) != 0) cursor.takeText();
    variable.length &= ~static_cast<uint32_t>(hasGeneric);
    variables.push_back(variable);
  }
  return variables;
}

}  // namespace jddr::openj9::code
