#include "jvm/vm_info.h"

#include <fmt/format.h>

#include <charconv>
#include <map>

namespace jddr {
namespace {

std::pair<unsigned, unsigned> firstTwoNumbers(std::string_view version) {
  std::pair<unsigned, unsigned> numbers;
  const char* const end = version.data() + version.size();
  const char* const dot = std::from_chars(version.data(), end, numbers.first).ptr;
  if (dot != end) std::from_chars(dot + 1, end, numbers.second);
  return numbers;
}

}  // namespace

std::string javaVersionOfOpenJ9(std::string_view build) {
  for (const std::string_view mark : {"(build ", "JRE "}) {
    if (build.find(mark) == std::string_view::npos) continue;
    const std::string_view rest = build.substr(build.find(mark) + mark.size());
    const std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789._"));
    if (!version.empty()) return std::string(version);
  }
  return {};
}

std::string releaseOfOpenJ9(std::string_view text) {
  constexpr std::string_view kMark = "openj9-";
  if (text.find(kMark) == std::string_view::npos) return {};
  text.remove_prefix(text.find(kMark) + kMark.size());
  const std::string_view release = text.substr(0, text.find_first_not_of("0123456789."));
  return std::string(release.find('.') == std::string_view::npos ? "" : release);  // Or a commit.
}

std::string warningOfNewerVm(VmKind kind, const VmInfo& info) {
  constexpr unsigned kNewestJava = 25;
  constexpr std::pair<unsigned, unsigned> kNewestOpenJ9{0, 59};
  const auto warning = [](const std::string& found, const std::string& newest) {
    return fmt::format(
        "{} is newer than any of which jddr has read a real dump ({}). A field that it has lost "
        "is refused by name, but one that has changed its meaning may give a wrong answer",
        found, newest);
  };
  if (kind == VmKind::art) return {};
  if (firstTwoNumbers(info.release) > kNewestOpenJ9)
    return warning("OpenJ9 " + info.release,
                   fmt::format("{}.{}", kNewestOpenJ9.first, kNewestOpenJ9.second));
  const unsigned java = firstTwoNumbers(info.javaVersion).first;
  if (java <= kNewestJava) return {};
  return warning(fmt::format("Java {} on {}", java, kVmTraits[static_cast<size_t>(kind)].name),
                 std::to_string(kNewestJava));
}

std::vector<CallSiteTotal> totalByCallSite(const Allocations& allocations) {
  std::map<std::string_view, CallSiteTotal> bySite;
  for (const Allocation& block : allocations.blocks) {
    CallSiteTotal& total = bySite[block.callSite];
    total = {block.callSite, total.blocks + 1, total.bytes + block.range.size(),
             std::max(total.largestBytes, block.range.size())};
  }
  std::vector<CallSiteTotal> totals;
  totals.reserve(bySite.size());
  for (const auto& [site, total] : bySite) totals.push_back(total);
  std::ranges::stable_sort(totals, std::greater(), &CallSiteTotal::bytes);
  return totals;
}

}  // namespace jddr
