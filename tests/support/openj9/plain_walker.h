#pragma once

#include "jvm/jvm.h"

namespace jddr::test {

/// The objects of a range with no open buffer, arraylet or forwarded header, found one field at a
/// time through the typed pointers. The fast kernel must agree with it.
std::vector<HeapObject> walkJ9Plainly(const Jvm& jvm, AddressRange range);

}  // namespace jddr::test
