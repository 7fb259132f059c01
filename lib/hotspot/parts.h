#pragma once

#include "jvm/jvm.h"

// The parts of the VmDriver that only it calls.
namespace jddr::hotspot {

/// False early in its start, as while an agent is loaded.
bool hasMadeHeap(const Context& context);

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& damage);
NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage);
std::map<Address, uint64_t> readMetadataBytesByLoader(const Jvm& jvm);

std::unique_ptr<Threads> readThreads(const Jvm& jvm, Diagnostics& damage);

}  // namespace jddr::hotspot
