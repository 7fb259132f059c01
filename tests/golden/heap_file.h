#pragma once

#include "session/session.h"

namespace jddr::test {

std::vector<HeapObject> everyObjectOf(const Jvm& process);

/// The heap of `process` as a heap dump would hold it: there is no memory, the objects are a list,
/// and each one's bytes stand alone. `process` must outlive it.
std::unique_ptr<Session> openAsHeapFile(Session& process, const Source& source);

}  // namespace jddr::test
