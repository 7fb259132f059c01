#pragma once

#include <string>

#include "generator/manifest.h"

namespace jddr::generator {

struct GeneratedCode {
  std::string header;
  std::string source;
};

/// The pointer classes of a manifest. The source includes the header as `headerName`.
GeneratedCode emit(const Manifest& manifest, std::string_view headerName);

}  // namespace jddr::generator
