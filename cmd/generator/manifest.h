#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jddr::generator {

/// A field or a constant. structures/README.md gives the syntax.
struct Member {
  enum class Kind { field, staticField, constant };

  Kind kind = Kind::field;
  std::string type;
  std::vector<std::string> names;  ///< The accessor's name, then those of other releases.
  bool optional = false;
};

struct Block {
  bool isStructure = true;         ///< Otherwise a group of constants.
  std::vector<std::string> names;  ///< The class's name, then those of other releases.
  std::string base;
  std::vector<Member> members;
};

struct Manifest {
  std::string nameSpace;
  std::vector<std::string> imports;
  std::vector<Block> blocks;
};

/// Throws std::runtime_error, with the line number, for a line that it cannot read.
Manifest parseManifest(std::string_view text);

struct GeneratedCode {
  std::string header;
  std::string source;
};

/// The pointer classes of a manifest. The source includes the header as `headerName`.
GeneratedCode emit(const Manifest& manifest, std::string_view headerName);

}  // namespace jddr::generator
