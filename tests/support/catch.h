#pragma once

// Catch2 3 has a header for each part, and Catch2 2 one for all.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

namespace jddr::test {

/// Matches text, or in CHECK_THROWS_WITH a message, that has `part` in it.
inline auto containing(const std::string& part) {
#if __has_include(<catch2/catch_all.hpp>)
  return Catch::Matchers::ContainsSubstring(part);
#else
  return Catch::Matchers::Contains(part);
#endif
}

}  // namespace jddr::test
