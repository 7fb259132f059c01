#pragma once

#include "hotspot/stacks/runtime.h"

// The VM's tables of references. Each function gives the addresses of their slots. vmStructs
// describes few of these tables, so each layout is checked against the dump as it is read.
namespace jddr::hotspot::execution {

/// A chain of JNIHandleBlocks, and the chains that PushLocalFrame set aside. Some slots hold the
/// links of a free list.
std::vector<Address> handleBlockSlots(const Runtime& runtime, Address block);

/// The slots that are in use in an OopStorage.
std::vector<Address> storageSlots(const Runtime& runtime, Address storage);
/// The OopStorages that keep objects alive, but for that of the JNI globals. Since JDK 14.
std::vector<Address> strongVmStorages(const Runtime& runtime);

/// What a ClassLoaderData keeps alive: mirrors, modules, other loaders.
std::vector<Address> loaderHandleSlots(const Runtime& runtime, Address loaderData);

}  // namespace jddr::hotspot::execution
