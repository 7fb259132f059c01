#include "base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <cmath>

namespace jddr {

std::string hex(uint64_t value) { return fmt::format("{:#x}", value); }

std::string humanBytes(uint64_t bytes) {
  if (bytes < 1024) return countOf(bytes, "byte");
  static constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  const bool whole = amount >= 100 || amount == std::floor(amount);
  return fmt::format("{:.{}f} {}", amount, whole ? 0 : 1, kUnits[unit]);
}

std::string withCommas(uint64_t value) { return fmt::to_string(fmt::group_digits(value)); }

std::string countOf(uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  if (plural.empty()) return fmt::format("{} {}s", withCommas(count), singular);
  return fmt::format("{} {}", withCommas(count), plural);
}

std::optional<uint64_t> parseHex(std::string_view text) {
  llvm::StringRef digits = llvm::StringRef(text).trim();
  digits.consume_front_insensitive("0x");
  uint64_t value = 0;
  if (digits.getAsInteger(16, value)) return std::nullopt;
  return value;
}

std::optional<uint64_t> parseCount(std::string_view text) {
  std::string digits = llvm::StringRef(text).trim().lower();
  if (digits.starts_with("0x")) return parseHex(digits);
  std::erase_if(digits, [](char each) { return each == ',' || each == '_'; });
  uint64_t value = 0;
  if (llvm::StringRef(digits).getAsInteger(10, value)) return std::nullopt;
  return value;
}

std::optional<uint64_t> parseByteSize(std::string_view text) {
  if (const auto plain = parseCount(text)) return plain;
  const std::string lowered = llvm::StringRef(text).trim().lower();
  llvm::StringRef number = lowered;
  if (!number.consume_back("ib")) number.consume_back("b");
  const size_t unit = number.empty() ? std::string::npos : std::string("kmgt").find(number.back());
  if (unit == std::string::npos) return parseCount(number);
  double amount = 0;
  if (number.drop_back().trim().getAsDouble(amount)) return std::nullopt;
  const double bytes = std::ldexp(amount, 10 * static_cast<int>(unit + 1));
  if (!(bytes >= 0 && bytes < std::ldexp(1.0, 64))) return std::nullopt;
  return static_cast<uint64_t>(bytes);
}

std::string toLower(std::string_view text) { return llvm::StringRef(text).lower(); }

bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return llvm::StringRef(left).equals_insensitive(right);
}

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::string utf8FromUtf16(std::u16string_view units) {
  std::string text(units.size() * 3, '\0');
  const auto* from = reinterpret_cast<const llvm::UTF16*>(units.data());
  const auto* const end = from + units.size();
  auto* const begin = reinterpret_cast<llvm::UTF8*>(text.data());
  auto* to = begin;
  while (llvm::ConvertUTF16toUTF8(&from, end, &to, begin + text.size(), llvm::strictConversion) !=
         llvm::conversionOK) {
    to = std::copy_n("\uFFFD", 3, to);
    ++from;
  }
  text.resize(static_cast<size_t>(to - begin));
  return text;
}

}  // namespace jddr
