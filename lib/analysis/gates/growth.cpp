#include <map>

#include "analysis/gates/baseline.h"
#include "base/text.h"

namespace jddr {

std::string stableClassName(std::string_view name) {
  const size_t address = std::min({name.find('/'), name.find("+0x"), name.find(".0x")});
  if (address == std::string_view::npos) return std::string(name);
  const size_t brackets = std::min(name.find('[', address), name.size());
  return std::string(name.substr(0, address)).append(name.substr(brackets));
}

std::vector<ClassGrowth> compareHistograms(const Histogram& before, const Histogram& after) {
  std::map<std::string, ClassGrowth> byName;
  for (const HistogramRow& row : before.rows) byName[stableClassName(row.name)].before += row.tally;
  for (const HistogramRow& row : after.rows) byName[stableClassName(row.name)].after += row.tally;
  std::vector<ClassGrowth> rows;
  rows.reserve(byName.size());
  for (const auto& [name, growth] : byName) rows.push_back({name, growth.before, growth.after});
  std::ranges::stable_sort(rows, std::greater(), &ClassGrowth::bytesDelta);
  return rows;
}

std::string signedBytes(int64_t delta) {
  const auto bits = static_cast<uint64_t>(delta);
  return delta < 0 ? "-" + humanBytes(0 - bits) : "+" + humanBytes(bits);
}

}  // namespace jddr
