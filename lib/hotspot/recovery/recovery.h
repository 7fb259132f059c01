#pragma once

#include <memory>

#include "types/context.h"

namespace jddr::hotspot {

/// Whether the end of the file has taken any of the library's variables.
bool lostVariablesToCut(const AddressSpace& memory, const Module& module);

/// Reads vmStructs from libjvm's file, and puts back the variables that lead to the heap, the
/// threads, the classes and the code. Throws Unanswerable, saying what is lost.
std::unique_ptr<Context> recoverContext(const AddressSpace& memory, const Module& module);

/// Fills the parts of class data sharing archives that the dump left out, from files that match.
void fillFromArchives(const AddressSpace& memory);
/// Throws Unanswerable, with the file to get, if such a part is still missing.
void requireArchives(const AddressSpace& memory);

}  // namespace jddr::hotspot
