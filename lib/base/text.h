#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace jddr {

/// "0x7f00".
std::string hex(uint64_t value);
/// "312 MiB", "1.5 GiB", "24 bytes".
std::string humanBytes(uint64_t bytes);
/// "1,234,567".
std::string withCommas(uint64_t value);
/// "1 object", "1,200 objects". Give `plural` where it is not `singular` + "s".
std::string countOf(uint64_t count, std::string_view singular, std::string_view plural = {});

/// Hexadecimal in either case, with or without 0x.
std::optional<uint64_t> parseHex(std::string_view text);
/// Decimal, or hexadecimal with 0x. Commas and underscores may group the digits.
std::optional<uint64_t> parseCount(std::string_view text);
/// A count of bytes, or a number with a binary unit: "512m", "1.5 GiB", "64KB".
std::optional<uint64_t> parseByteSize(std::string_view text);

std::string toLower(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right);
/// `*` matches any run of characters; all else is literal, as class names hold `[` and `$`.
bool matchesWildcard(std::string_view pattern, std::string_view text);

/// "; did you mean 'histo'?", naming the candidates nearest to `typed`. Empty if none is near.
std::string didYouMean(std::string_view typed, const std::vector<std::string>& candidates);

/// Decodes UTF-16; a lone surrogate becomes U+FFFD.
std::string utf8FromUtf16(std::u16string_view units);

}  // namespace jddr
