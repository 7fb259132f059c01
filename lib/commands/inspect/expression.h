#pragma once

#include "commands/parsing.h"
#include "jdk/object_reader.h"
#include "types/context.h"

namespace jddr {

/// A J9Method keeps flags in the low bits of its pointer to the constant pool.
constexpr uint64_t kConstantPoolTagMask = 0xF;

/// A field or an element of a VM structure, read as its type says.
struct CValue {
  FieldType type;
  Address location = 0;
  uint64_t stored = 0;  ///< Its own bits, sign-extended. 0 where it is not read whole.
  /// A number; what any kind of pointer points to; or the location of a structure or an array.
  uint64_t value = 0;

  bool isAddress() const;
};

/// The field of the structure at `base`. Throws CorruptData if the dump lacks its bytes.
CValue readCValue(const Context& context, Address base, const StructureField& field);

/// By its name in any letter case, or null.
const Structure* structureCalled(const Context& context, std::string_view name);
/// The structure that OpenJ9's collector says is at `address`: `declared` or one derived from it.
const Structure& runtimeStructure(const Context& context, const Structure& declared,
                                  Address address);

Words structureNames(const Jvm& jvm);

/// Whether a pointer to that type points into the Java heap.
bool isObjectType(std::string_view type);

// The steps of a field path. They go through VM structures and Java objects alike; a bare number
// is taken for an object's address. A wrong name throws UsageError, and damage CorruptData.

CValue fromJavaValue(const Jvm& jvm, const JavaValue& java, Address location);
/// `value` as a pointer to the structure or scalar `type`.
CValue castTo(const Jvm& jvm, std::string_view type, uint64_t value);
/// TYPE::name, for a static field or a constant of a structure, or a static field of a class.
CValue staticMember(const Jvm& jvm, std::string_view type, std::string_view name);
CValue memberOf(const Jvm& jvm, const CValue& holder, std::string_view name);
CValue elementOf(const Jvm& jvm, const CValue& array, uint64_t index);

/// A library's function, as its address, or its variable. `module` may be empty. Nothing if no
/// library at hand has that symbol. Throws UsageError if several do.
std::optional<CValue> nativeSymbol(Session& session, std::string_view module,
                                   std::string_view name);

Words staticMemberNames(const Jvm& jvm, std::string_view type);
Words memberNames(const Jvm& jvm, const CValue& holder);

/// The value of an address expression: C's `+ - *`, `&`, casts, `->`, `.` and `[]`, on numbers,
/// `vm`, `TYPE::name` and `[library!]symbol`. The first number is hexadecimal; later ones are
/// decimal unless they have 0x. Sums count bytes and wrap at the target's word. Only names need a
/// JVM. The result may refer to the text of `expression`. Throws UsageError for a wrong expression,
/// and CorruptData where the dump lacks what it reads.
CValue evaluate(Session& session, std::string_view expression);

/// The names that may follow `path`, which ends in "->" or "::".
Words membersAfter(Session& session, std::string_view path);

}  // namespace jddr
