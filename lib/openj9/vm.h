#pragma once

#include <functional>

#include "jvm/jvm.h"
#include "structures/openj9/core.h"

namespace jddr::openj9 {

inline J9JavaVMPointer javaVm(const Jvm& jvm) { return {jvm.context(), jvm.anchor()}; }

/// Modified UTF-8, in place; empty for null.
std::string_view textOf(J9UTF8Pointer utf8);

/// Visits the ring of threads, the main thread first. Throws CorruptData where the ring is broken.
void forEachVmThread(J9JavaVMPointer vm, const std::function<void(J9VMThreadPointer)>& visit);

/// A constant of DDRAlgorithmVersions. An algorithm that it does not list is at version 0.
uint64_t algorithmVersion(const Context& context, std::string_view name);

/// Whether the VM was built with a flag such as "J9VM_GC_COMPRESSED_POINTERS".
bool hasBuildFlag(const Context& context, std::string_view name);

}  // namespace jddr::openj9
