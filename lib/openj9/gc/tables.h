#pragma once

#include <functional>

#include "jvm/jvm.h"

// The tables that refer to objects without keeping them alive. Each walk visits what it can reach,
// and then throws CorruptData if it met damage.

namespace jddr::openj9::gc {

struct TableEntry {
  Address entry = 0;   ///< The slot, the J9ObjectMonitor or the J9JVMTIObjectTag.
  Address object = 0;  ///< Its copy, if a running collection has moved it.
};

using EntryVisitor = std::function<void(const TableEntry&)>;

void forEachInternedString(const Jvm& jvm, const EntryVisitor& visit);
void forEachMonitor(const Jvm& jvm, const EntryVisitor& visit);
/// The old objects that may refer to young ones. Only gencon has any.
void forEachRemembered(const Jvm& jvm, const EntryVisitor& visit);
/// If so, the set is incomplete, and only the objects' headers tell which are remembered.
bool hasRememberedSetOverflowed(const Jvm& jvm);

struct ObjectTag : TableEntry {
  Address environment = 0;  ///< The agent's J9JVMTIEnv.
  int64_t tag = 0;
};

void forEachTag(const Jvm& jvm, const std::function<void(const ObjectTag&)>& visit);

}  // namespace jddr::openj9::gc
