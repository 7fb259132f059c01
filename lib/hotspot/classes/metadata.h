#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "structures/hotspot/classes.h"

// Small readers of class metadata. Damage throws CorruptData.
namespace jddr::hotspot {

/// In modified UTF-8, as a view of the dump.
std::string_view textOf(const SymbolPointer& symbol);
/// The text of a Utf8 entry.
std::string_view symbolAt(const ConstantPoolPointer& pool, uint32_t index);

/// As in Java source: "java.util.HashMap$Node[]".
std::string nameOf(const KlassPointer& klass);
/// Empty if the class file named none.
std::string sourceFileOf(const InstanceKlassPointer& klass);

std::string nameOf(const MethodPointer& method);
std::string descriptorOf(const MethodPointer& method);
InstanceKlassPointer holderOf(const MethodPointer& method);

/// The pointers in an Array<T*>; none if `array` is null.
std::vector<Address> elementsOf(const WordArrayPointer& array);

/// The slot of the array of strings and call sites that the class has resolved, or 0.
Address resolvedReferencesSlot(const InstanceKlassPointer& klass);
/// The slot of a field that is an oop in older releases and an OopHandle in newer ones; 0 for an
/// empty handle. `field` is as `KlassPointer::_java_mirrorNames()`.
Address oopSlot(const RawPointer& owner, const MemberNames& field);
/// The word in that slot, still to be passed to ObjectModel::decodeHandle().
uint64_t oopField(const RawPointer& owner, const MemberNames& field);

}  // namespace jddr::hotspot
