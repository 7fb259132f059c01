#pragma once

#include "jvm/jvm.h"

// The parts of the VmDriver that only it calls, and what they share.
namespace jddr::openj9 {

VmInfo readVmInfo(const Jvm& jvm, Diagnostics& damage);
/// The VM's options in the order that it read them, then what the collector made of them.
std::vector<VmFlag> readFlags(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Classes> readClasses(const Jvm& jvm, Diagnostics& damage);
std::unique_ptr<Roots> readRoots(const Jvm& jvm, Diagnostics& damage);
NativeMemory readNativeMemory(const Jvm& jvm, Diagnostics& damage);
std::map<Address, uint64_t> readMetadataBytesByLoader(const Jvm& jvm);
std::unique_ptr<Activity> readActivity(const Jvm& jvm, const Unwinder& unwinder);
/// By the J9Thread's category, if that is the collector's or the compiler's.
std::optional<ThreadKind> kindOfThread(const Context& context, Address osThread);

namespace gc {
std::unique_ptr<Heap> readHeap(const Jvm& jvm, Diagnostics& damage);
}

}  // namespace jddr::openj9
