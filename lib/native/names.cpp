#include "native/names.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <memory>

namespace jddr {
namespace {

// The demangler recurses, and a name is the dump's to choose.
constexpr size_t kMaxMangledBytes = 2048;

}  // namespace

std::string demangled(std::string_view symbol) {
  const bool isMangled = symbol.starts_with("_Z") || symbol.starts_with('?');
  const std::string text(symbol);
  return isMangled && text.size() <= kMaxMangledBytes ? llvm::demangle(text) : text;
}

std::string functionNameOf(std::string_view symbol) {
  const std::string whole(symbol.substr(0, symbol.find('.')));
  llvm::ItaniumPartialDemangler parts;
  if (whole.starts_with("_Z") && whole.size() <= kMaxMangledBytes &&
      !parts.partialDemangle(whole.c_str()) && parts.isFunction()) {
    const std::unique_ptr<char, decltype(&free)> name(parts.getFunctionName(nullptr, nullptr),
                                                      free);
    return name.get();
  }
  const std::string text = demangled(whole);
  return text.substr(0, text.find('(', 1));
}

std::array<std::string, 2> mangledPrefixesOf(std::string_view qualifiedName) {
  std::string parts;
  for (const llvm::StringRef part : llvm::split(qualifiedName, "::"))
    parts += fmt::format("{}{}", part.size(), part.str());
  // L marks what is local to its file, and K a const member function.
  if (qualifiedName.find("::") == std::string_view::npos) return {"_Z" + parts, "_ZL" + parts};
  return {"_ZN" + parts + "E", "_ZNK" + parts + "E"};
}

}  // namespace jddr
