#pragma once

#include "openj9/containers/pool.h"

namespace jddr::openj9 {

/// Visits the address of each entry; a null table is empty. In a table of pointers, that is the
/// address of the pointer.
void forEachInHashTable(J9HashTablePointer table, const ElementVisitor& visit);

}  // namespace jddr::openj9
