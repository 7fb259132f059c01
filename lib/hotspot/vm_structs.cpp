#include "hotspot/vm_structs.h"

#include <fmt/format.h>

namespace jddr::hotspot {
namespace {

// The longest table has about a thousand entries.
constexpr size_t kMaxTableEntries = 100'000;
constexpr size_t kMaxTableNameBytes = 4096;
constexpr std::string_view kUnscopedConstants = "Constants";

/// One of the four tables, whose entries are laid out as further exported variables say.
class ExportedTable {
 public:
  ExportedTable(const AddressSpace& memory, const ExportLookup& findExport, std::string_view kind)
      : memory_(memory), findExport_(findExport), kind_(kind) {}

  uint64_t offsetOf(std::string_view member) const {
    return memory_.read<uint64_t>(variable(fmt::format("Entry{}Offset", member)));
  }

  /// The entries before the one whose `firstName` is null.
  std::vector<Address> entries(std::string_view firstName) const {
    const uint64_t nameOffset = offsetOf(firstName);
    const auto stride = memory_.read<uint64_t>(variable("EntryArrayStride"));
    const Address first = memory_.readWord(variable("s"));
    std::vector<Address> found;
    for (Address entry = first; memory_.readWord(entry + nameOffset) != 0; entry += stride) {
      if (found.size() == kMaxTableEntries)
        throw CorruptData(first, "gHotSpotVM{}s has no end", kind_);
      found.push_back(entry);
    }
    return found;
  }

 private:
  Address variable(std::string_view suffix) const {
    const std::string name = fmt::format("gHotSpotVM{}{}", kind_, suffix);
    if (const auto address = findExport_(name)) return *address;
    throw CorruptData(0, name + " is not exported");
  }

  const AddressSpace& memory_;
  const ExportLookup& findExport_;
  std::string_view kind_;
};

class TableReader {
 public:
  TableReader(const AddressSpace& memory, const ExportLookup& findExport)
      : memory_(memory), findExport_(findExport) {}

  StructureTable read() && {
    readTypes();
    readFields();
    readConstants<int32_t>("IntConstant");
    readConstants<int64_t>("LongConstant");
    return {std::move(structures_), TypeNames(std::move(scalars_), memory_.target().pointerSize)};
  }

 private:
  std::string_view textAt(Address slot) const {
    const Address text = memory_.readWord(slot);
    return text == 0 ? std::string_view() : memory_.readCString(text, kMaxTableNameBytes);
  }

  bool flagAt(Address slot) const { return memory_.read<int32_t>(slot) != 0; }

  Structure& structureNamed(std::string_view name) {
    const auto [entry, isNew] = indexByName_.emplace(name, structures_.size());
    if (isNew) structures_.push_back({.name = name});
    return structures_[entry->second];
  }

  void readTypes() {
    const ExportedTable table(memory_, findExport_, "Type");
    const uint64_t name = table.offsetOf("TypeName");
    const uint64_t superName = table.offsetOf("SuperclassName");
    const uint64_t isOop = table.offsetOf("IsOopType");
    const uint64_t isInteger = table.offsetOf("IsIntegerType");
    const uint64_t isUnsigned = table.offsetOf("IsUnsigned");
    const uint64_t size = table.offsetOf("Size");
    for (const Address entry : table.entries("TypeName")) {
      Structure& type = structureNamed(textAt(entry + name));
      type.superName = textAt(entry + superName);
      type.bytes = memory_.read<uint64_t>(entry + size);
      if (flagAt(entry + isOop)) {
        scalars_[type.name] = FieldType::Kind::pointer;
      } else if (flagAt(entry + isInteger)) {
        scalars_[type.name] = flagAt(entry + isUnsigned) ? FieldType::Kind::unsignedInteger
                                                         : FieldType::Kind::signedInteger;
      }
    }
  }

  void readFields() {
    const ExportedTable table(memory_, findExport_, "Struct");
    const uint64_t owner = table.offsetOf("TypeName");
    const uint64_t name = table.offsetOf("FieldName");
    const uint64_t type = table.offsetOf("TypeString");
    const uint64_t isStatic = table.offsetOf("IsStatic");
    const uint64_t offset = table.offsetOf("Offset");
    const uint64_t address = table.offsetOf("Address");
    for (const Address entry : table.entries("TypeName")) {
      StructureField field{.name = textAt(entry + name), .type = textAt(entry + type)};
      if (flagAt(entry + isStatic)) {
        field.staticAddress = memory_.readWord(entry + address);
      } else {
        field.offset = memory_.read<uint64_t>(entry + offset);
      }
      structureNamed(textAt(entry + owner)).fields.push_back(field);
    }
  }

  template <class Value>
  void readConstants(std::string_view kind) {
    const ExportedTable table(memory_, findExport_, kind);
    const uint64_t nameOffset = table.offsetOf("Name");
    const uint64_t valueOffset = table.offsetOf("Value");
    for (const Address entry : table.entries("Name")) {
      const std::string_view name = textAt(entry + nameOffset);
      const auto value = static_cast<uint64_t>(int64_t{memory_.read<Value>(entry + valueOffset)});
      if (const size_t scope = name.rfind("::"); scope != std::string_view::npos) {
        structureNamed(name.substr(0, scope)).constants.push_back({name.substr(scope + 2), value});
      } else {
        structureNamed(kUnscopedConstants).constants.push_back({name, value});
      }
    }
  }

  const AddressSpace& memory_;
  const ExportLookup& findExport_;
  std::vector<Structure> structures_;
  std::unordered_map<std::string_view, size_t> indexByName_;
  TypeNames::Scalars scalars_;
};

}  // namespace

StructureTable readVmStructs(const AddressSpace& memory, const ExportLookup& findExport) {
  return TableReader(memory, findExport).read();
}

}  // namespace jddr::hotspot
