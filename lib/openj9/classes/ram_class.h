#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/diagnostics.h"
#include "jvm/classes.h"
#include "jvm/jvm.h"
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

/// The class's own fields: declared, static and hidden. The VM keeps no offsets, so they are worked
/// out again. Throws CorruptData if they disagree with the class's size or its reference map.
std::vector<Field> layOutFields(J9JavaVMPointer vm, J9ClassPointer ramClass);

/// Where an instance has references, from the collector's own map. Inherited ones too.
std::vector<uint32_t> referenceOffsets(J9ClassPointer ramClass);

/// Where an instance has its lock word, if it has one.
std::optional<uint32_t> lockOffsetOf(J9ClassPointer ramClass);

struct JavaModule {
  Address address = 0;  ///< The J9Module.
  std::string name;
  std::string version;
  Address loader = 0;
  Address object = 0;  ///< Its java.lang.Module.
};

/// Empty for null and for an unnamed module.
std::string moduleNameOf(const Jvm& jvm, J9ModulePointer module);

/// The named modules of every loader, by name. Java 8 has none.
std::vector<JavaModule> readJavaModules(const Jvm& jvm, Diagnostics& damage);

/// Visits the fields, static or not, in the class file's order.
void forEachRomField(J9ROMClassPointer romClass,
                     const std::function<void(J9ROMFieldShapePointer)>& visit);

/// The part that a J9_ROMCLASS_OPTINFO_* bit stands for, or null if the class has none.
VoidPointer optionalInfo(J9ROMClassPointer romClass, uint64_t bit);

/// Empty if the class was compiled without it.
std::string_view sourceFileOf(J9ROMClassPointer romClass);

/// The ROM method lies just before its bytecodes.
J9ROMMethodPointer romMethodOf(J9MethodPointer method);

}  // namespace jddr::openj9
