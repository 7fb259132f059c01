#pragma once

#include <functional>
#include <string>

#include "base/diagnostics.h"
#include "structures/openj9/core.h"

namespace jddr::openj9 {

/// Visits every J9Class, those of the primitive types too. Damage costs one class, or the rest of
/// its segment.
void forEachRamClass(J9JavaVMPointer vm, Diagnostics& damage,
                     const std::function<void(J9ClassPointer)>& visit);

/// Visits the J9Classes that were unloaded, but are kept while dead objects still point to them.
/// Their ROM classes and loaders are gone, unless they are arrays.
void forEachUndeadClass(J9JavaVMPointer vm, Diagnostics& damage,
                        const std::function<void(J9ClassPointer)>& visit);

/// Whether the dump has a J9Class at that address.
bool isRamClass(J9ClassPointer ramClass);
bool isArrayClass(J9ClassPointer ramClass);
/// Its totalInstanceSize is no size: the VM keeps its count of methods there.
bool isInterface(J9ClassPointer ramClass);
/// int.class and its kin.
bool isPrimitiveClass(J9ClassPointer ramClass);
/// An instance's size without its header.
uint32_t instanceFieldBytes(J9ClassPointer ramClass);
/// Null for java.lang.Object.
J9ClassPointer superclassOf(J9ClassPointer ramClass);

/// As in Java source: "java.util.HashMap$Node[]".
std::string classNameOf(J9ClassPointer ramClass);

}  // namespace jddr::openj9
