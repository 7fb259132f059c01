#include "analysis/gates/baseline.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace jddr {
namespace {

// A histogram of a million classes is smaller.
constexpr size_t kMaxBaselineBytes = 256 << 20;

[[noreturn]] void refuseBaseline(const std::string& path, std::string_view cause) {
  throw UsageError("the baseline {} {}", path, cause);
}

[[noreturn]] void refuseShape(const std::string& path, std::string_view cause) {
  refuseBaseline(path, fmt::format("is not the output of 'jddr histo DUMP --json': {}", cause));
}

nlohmann::json parseJson(std::string_view bytes, const std::string& path) {
  std::string decoded;
  const llvm::ArrayRef<char> raw(bytes.data(), bytes.size());
  if (llvm::hasUTF16ByteOrderMark(raw) && llvm::convertUTF16ToUTF8String(raw, decoded))
    bytes = decoded;
  try {
    return nlohmann::json::parse(bytes, nullptr, true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    refuseShape(path, cause.substr(cause.find(' ') + 1, 200));  // After the library's error number.
  }
}

// Tools that rewrite JSON may spell a whole number as 1e6 or 12.0, or quote it.
uint64_t wholeNumberIn(const nlohmann::json& row, const char* key, std::string_view subject,
                       const std::string& path) {
  const auto found = row.find(key);
  if (found == row.end()) refuseShape(path, fmt::format("{} has no '{}'", subject, key));
  if (found->is_number_unsigned()) return found->get<uint64_t>();
  if (found->is_string())
    if (const auto count = parseCount(found->get_ref<const std::string&>())) return *count;
  const double number = found->is_number() ? found->get<double>() : -1;
  if (number < 0 || number >= 0x1p63 || number != std::floor(number))
    refuseShape(path, fmt::format("'{}' of {} is no whole number", key, subject));
  return static_cast<uint64_t>(number);
}

Tally savedTally(const nlohmann::json& row, std::string_view subject, const std::string& path) {
  return {wholeNumberIn(row, "instances", subject, path),
          wholeNumberIn(row, "bytes", subject, path)};
}

}  // namespace

Baseline parseBaseline(std::string_view bytes, const std::string& path) {
  const nlohmann::json saved = parseJson(bytes, path);
  if (!saved.is_object()) refuseShape(path, "it is no JSON object");
  if (saved.value("complete", nlohmann::json()) == false)
    refuseBaseline(path, "is a partial answer, so it counts too little; save it from a whole dump");
  if (saved.value("filtered", nlohmann::json()) == true)
    refuseBaseline(path, "was saved with --class; save the whole histogram");
  if (!saved.contains("classes") || !saved["classes"].is_array())
    refuseShape(path, "it has no list 'classes'");

  Baseline baseline;
  Tally sum;
  for (const nlohmann::json& row : saved["classes"]) {
    if (!row.contains("name") || !row["name"].is_string())
      refuseShape(path, "a class has no 'name'");
    const auto& name = row["name"].get_ref<const std::string&>();
    baseline.histogram.rows.push_back({name, savedTally(row, name, path)});
    sum += baseline.histogram.rows.back().tally;
  }
  if (!saved.contains("total")) refuseShape(path, "it has no 'total'");
  baseline.histogram.total = savedTally(saved["total"], "the total", path);
  baseline.hasEveryClass = sum.bytes >= baseline.histogram.total.bytes;
  if (saved.contains("live") && saved["live"].is_boolean())
    baseline.live = saved["live"].get<bool>();
  return baseline;
}

Baseline readBaseline(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block; file;) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<size_t>(file.gcount()));
    if (bytes.size() > kMaxBaselineBytes)
      refuseBaseline(path, "is past the limit of " + humanBytes(kMaxBaselineBytes) +
                               "; is it a dump, and not its 'histo --json'?");
  }
  if (!file.eof()) refuseBaseline(path, fmt::format("cannot be read: {}", std::strerror(errno)));
  return parseBaseline(bytes, path);
}

}  // namespace jddr
