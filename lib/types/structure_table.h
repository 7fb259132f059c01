#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/address.h"

namespace jddr {

/// What a field's type string means.
struct FieldType {
  enum class Kind {
    unknown,
    unsignedInteger,
    signedInteger,
    boolean,
    floatingPoint,
    enumeration,
    pointer,
    selfRelativePointer,
    objectReference,   ///< A heap slot, which may be compressed.
    classReference,    ///< An object's class word.
    monitorReference,  ///< An object's lock word.
    embedded,
    array,
  };

  Kind kind = Kind::unknown;
  unsigned bytes = 0;       ///< 0 if unknown.
  std::string_view target;  ///< The type that is pointed to, embedded, enumerated or repeated.
};

// The names below are views of the dump, which outlives the table.

struct StructureField {
  std::string_view name;
  std::string_view type;
  uint64_t offset = 0;  ///< For a bit field, that of the cell of its base type.
  std::optional<Address> staticAddress;
  uint8_t bitWidth = 0;  ///< 0 unless it is a bit field.
  uint8_t bitShift = 0;  ///< From the cell's low bit.
};

struct StructureConstant {
  std::string_view name;
  uint64_t value = 0;  ///< Sign-extended, if the VM says that it is signed.
};

struct Structure {
  std::string_view name;
  std::string_view superName;
  uint64_t bytes = 0;
  std::vector<StructureField> fields;
  std::vector<StructureConstant> constants;
};

/// The VM's description of its own structures: OpenJ9's DDR blob or HotSpot's vmStructs.
class StructureTable {
 public:
  /// Each VM spells types its own way.
  using Classifier = std::function<FieldType(const StructureTable&, std::string_view type)>;

  StructureTable(std::vector<Structure> structures, Classifier classifier);

  const std::vector<Structure>& all() const { return structures_; }
  const Structure* find(std::string_view name) const;
  /// The structure and its supertypes, the structure first.
  std::vector<const Structure*> lineage(const Structure& structure) const;
  /// Looks through the supertypes too.
  const StructureField* findField(const Structure& structure, std::string_view name) const;
  std::optional<uint64_t> findConstant(const Structure& structure, std::string_view name) const;
  /// Searches every structure, since macros move between pseudo-structures.
  std::optional<uint64_t> findConstant(std::string_view name) const;
  FieldType classify(std::string_view type) const { return classifier_(*this, type); }

 private:
  std::vector<Structure> structures_;
  std::unordered_map<std::string_view, size_t> indexByName_;
  Classifier classifier_;
};

}  // namespace jddr
