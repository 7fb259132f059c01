#pragma once

#include <array>
#include <string>
#include <string_view>

// The names of C and C++ functions and variables.
namespace jddr {

/// With its parameters. A name that is not mangled is returned as it is.
std::string demangled(std::string_view symbol);

/// "Table<void (*)(int)>::insert": with no return type, parameters or suffix such as ".cold".
std::string functionNameOf(std::string_view symbol);

/// The two ways in which the linker's name for a C++ variable or function may begin.
std::array<std::string, 2> mangledPrefixesOf(std::string_view qualifiedName);

}  // namespace jddr
