#pragma once

#include "commands/inspect/c_value.h"
#include "commands/parsing.h"
#include "jdk/object_reader.h"

namespace jddr {

// The steps of a field path. They go through VM structures and Java objects alike; a bare number
// is taken for an object's address. A wrong name throws UsageError, and damage CorruptData.

CValue fromJavaValue(const Jvm& jvm, const JavaValue& java, Address location);
/// `value` as a pointer to the structure or scalar `type`.
CValue castTo(const Jvm& jvm, std::string_view type, uint64_t value);
/// TYPE::name, for a static field or a constant of a structure, or a static field of a class.
CValue staticMember(const Jvm& jvm, std::string_view type, std::string_view name);
CValue memberOf(const Jvm& jvm, const CValue& holder, std::string_view name);
CValue elementOf(const Jvm& jvm, const CValue& array, uint64_t index);

Words staticMemberNames(const Jvm& jvm, std::string_view type);
Words memberNames(const Jvm& jvm, const CValue& holder);

}  // namespace jddr
