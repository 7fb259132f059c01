#pragma once

#include "jvm/classes.h"

namespace jddr {

/// Whether a field of a java.lang.ref.Reference leaves its target free to be collected.
bool isWeakField(const Field& field);
bool isReferent(const Field& field);
/// The link of a Reference that has been enqueued, in HotSpot's library.
bool isQueueLink(const Field& field);

/// Throws CorruptData, with the name, if damage would keep the functions above from knowing a
/// field.
void checkReferenceClasses(const Classes& classes);

}  // namespace jddr
