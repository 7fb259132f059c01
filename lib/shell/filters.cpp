#include "shell/filters.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "base/text.h"
#include "commands/parsing.h"

namespace jddr {
namespace {

constexpr uint64_t kHeadLines = 10;

bool takeFilterFlag(Words& words, std::initializer_list<std::string_view> spellings) {
  return std::erase_if(words, [&](const std::string& word) {
           return std::ranges::find(spellings, toLower(word)) != spellings.end();
         }) != 0;
}

Filter makeHead(Words words) {
  takeFilterFlag(words, {"-n"});
  std::optional<uint64_t> count = kHeadLines;
  if (!words.empty()) count = parseCount(llvm::StringRef(words[0]).ltrim('-'));
  if (!count || words.size() > 1) throw UsageError("usage: head [-n COUNT]");
  return [left = *count](const std::string& line) mutable -> Words {
    if (left == 0) return {};
    --left;
    return {line};
  };
}

Filter makeCut(Words words, bool keepsTail) {
  const bool ignoreCase = takeFilterFlag(words, {"-i", "-ignorecase"});
  const bool keepOthers = takeFilterFlag(words, {"-keep"});
  const bool cutAfter =
      keepsTail ? takeFilterFlag(words, {"-e", "-exclude"}) : takeFilterFlag(words, {"-include"});
  if (words.size() != 1) throw UsageError("charsFrom and charsTo take one pattern");
  return [=, pattern = words[0]](const std::string& line) -> Words {
    const llvm::StringRef text = line;
    const size_t found = ignoreCase ? text.find_insensitive(pattern) : text.find(pattern);
    if (found == llvm::StringRef::npos) return keepOthers ? Words{line} : Words();
    const size_t cut = found + (cutAfter ? pattern.size() : 0);
    return {keepsTail ? line.substr(cut) : line.substr(0, cut)};
  };
}

/// Positions count from 1, or from -1 at the right.
struct TokenRange {
  int64_t first = 1;
  int64_t last = -1;
};

TokenRange parseTokenRange(llvm::StringRef text) {
  auto [first, last] = text.split("..");
  if (!text.contains("..")) last = first;
  TokenRange range;
  if ((!first.empty() && first.getAsInteger(10, range.first)) ||
      (!last.empty() && last.getAsInteger(10, range.last)))
    throw UsageError("'{}' is no range of tokens, as 2, -1 or 2..4", text.str());
  return range;
}

Filter makeTokens(Words words) {
  const bool keepOthers = takeFilterFlag(words, {"-keep"});
  std::vector<TokenRange> ranges;
  for (const std::string& word : words)
    for (const std::string& part : splitAt(',', word))
      if (!part.empty()) ranges.push_back(parseTokenRange(part));
  if (ranges.empty()) throw UsageError("usage: tokens [-keep] RANGE[,RANGE]...");
  return [=](const std::string& line) -> Words {
    llvm::SmallVector<llvm::StringRef> tokens;
    llvm::SplitString(line, tokens);
    const auto count = static_cast<int64_t>(tokens.size());
    const auto fromLeft = [&](int64_t place) { return place < 0 ? count + 1 + place : place; };
    std::vector<llvm::StringRef> chosen;
    for (const auto& [first, last] : ranges)
      for (int64_t at = std::max<int64_t>(fromLeft(first), 1);
           at <= std::min(fromLeft(last), count); ++at)
        chosen.push_back(tokens[static_cast<size_t>(at - 1)]);
    return chosen.empty() && !keepOthers ? Words() : Words{llvm::join(chosen, " ")};
  };
}

}  // namespace

Filter makeFilter(const Words& words) {
  const std::string name = toLower(words.at(0));
  Words rest(words.begin() + 1, words.end());
  if (name == "grep-") rest.insert(rest.begin(), "-v");
  if (name == "grep" || name == "grep-") return makeGrep(rest);
  if (name == "head") return makeHead(rest);
  if (name == "charsfrom" || name == "charsto") return makeCut(rest, name == "charsfrom");
  if (name == "tokens") return makeTokens(rest);
  throw UsageError("there is no filter '{}', only {}{}", words[0], fmt::join(filterNames(), ", "),
                   didYouMean(name, filterNames()));
}

Words filterNames() { return {"grep", "grep-", "head", "charsFrom", "charsTo", "tokens"}; }

}  // namespace jddr
