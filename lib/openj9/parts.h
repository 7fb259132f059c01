#pragma once

#include "jvm/jvm.h"

// The parts of the VmDriver that only it calls.
namespace jddr::openj9 {

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage);
/// The VM's options in the order that it read them, then what the collector made of them.
std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& damage);
NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage);

namespace gc {
std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage);
}

}  // namespace jddr::openj9
