#include <llvm/ADT/StringRef.h>
#include <regex.h>

#include <deque>

#include "base/text.h"
#include "shell/filters.h"

namespace jddr {
namespace {

using LineTest = std::function<bool(const std::string&)>;

const std::vector<Parameter> kGrepParameters = {
    {"-i,--ignore-case"}, {"-v,--invert-match"}, {"-F,--fixed-strings"},
    {"-r,-G,-E,--regex"}, {"-b,--block"},        {"-A", "N"},
    {"-B", "N"},          {"-C", "N"},           {"PATTERN", "", "", Parameter::Count::required}};

// jdmpview also writes -A 3 as +3, -B 3 as -3 and -C 3 as +-3. The last word is the pattern.
Words respellContextOptions(Words words) {
  for (size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string word = words[index];
    const size_t digits = std::min(word.find_first_not_of("+-"), word.size());
    if (digits == 0 || !parseCount(word.substr(digits))) continue;
    words[index] = (digits > 1 ? "-C" : word[0] == '+' ? "-A" : "-B") + word.substr(digits);
  }
  if (!words.empty() && words.back().starts_with('-') && parseCount(words.back().substr(1)))
    words.insert(words.end() - 1, "--");
  return words;
}

// Java's patterns have \d, which POSIX's lack.
std::string asPosixPattern(std::string_view pattern) {
  std::string posix;
  bool inBrackets = false;
  for (size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] != '\\' || index + 1 == pattern.size()) {
      inBrackets = pattern[index] == '[' || (inBrackets && pattern[index] != ']');
      posix += pattern[index];
    } else if (pattern[++index] == 'd') {
      posix += inBrackets ? "0-9" : "[0-9]";
    } else {
      posix += pattern[index] == 'D' ? "[^0-9]" : pattern.substr(index - 1, 2);
    }
  }
  return posix;
}

LineTest regexTest(const std::string& pattern, bool ignoreCase) {
  auto compiled = std::make_unique<regex_t>();
  const int flags = REG_EXTENDED | REG_NOSUB | (ignoreCase ? REG_ICASE : 0);
  if (regcomp(compiled.get(), asPosixPattern(pattern).c_str(), flags) != 0)
    throw UsageError("'" + pattern + "' is not a regular expression");
  const std::shared_ptr<regex_t> regex(compiled.release(), [](regex_t* finished) {
    regfree(finished);
    delete finished;
  });
  return [regex](const std::string& line) {
    return regexec(regex.get(), line.c_str(), 0, nullptr, 0) == 0;
  };
}

// "[one|two]" matches either.
Words alternativesOf(const std::string& pattern) {
  if (!pattern.starts_with('[') || !pattern.ends_with(']') || pattern == "[]") return {pattern};
  Words alternatives = splitAt('|', pattern.substr(1, pattern.size() - 2));
  for (std::string& each : alternatives) each = llvm::StringRef(each).trim().str();
  std::erase(alternatives, "");
  return alternatives;
}

LineTest textTest(const std::string& pattern, bool ignoreCase, bool fixed) {
  return [alternatives = alternativesOf(ignoreCase ? toLower(pattern) : pattern), ignoreCase,
          fixed](const std::string& line) {
    const std::string text = ignoreCase ? toLower(line) : line;
    return std::ranges::any_of(alternatives, [&](const std::string& each) {
      return fixed ? text.find(each) != std::string::npos : matchesWildcard("*" + each + "*", text);
    });
  };
}

/// Passes each matching line with its neighbours, or with its block: the lines between blank ones.
struct Grep {
  std::vector<std::string> operator()(const std::string& line) {
    if (inBlocks && llvm::StringRef(line).trim().empty()) {
      held.clear();
      return std::exchange(stillToPass, 0) == 0 ? Words() : Words{line};
    }
    held.push_back(line);
    if (matches(line) != invert) {
      stillToPass = linesAfter;
    } else if (stillToPass != 0) {
      --stillToPass;
    } else {
      if (held.size() > linesBefore) held.pop_front();
      return {};
    }
    Words passed(held.begin(), held.end());
    held.clear();
    return passed;
  }

  LineTest matches;
  bool invert = false;
  bool inBlocks = false;
  uint64_t linesBefore = 0;
  uint64_t linesAfter = 0;
  std::deque<std::string> held;
  uint64_t stillToPass = 0;
};

}  // namespace

Filter makeGrep(const Words& words) {
  const Arguments given = parseArguments(kGrepParameters, respellContextOptions(words));
  const std::string pattern = given.text("PATTERN").value_or("");
  const bool ignoreCase = given.has("--ignore-case");
  const bool fixed = given.has("--fixed-strings");
  if (fixed && given.has("--regex")) throw UsageError("give grep -F or -r, not both");
  const uint64_t around = given.has("--block") ? UINT64_MAX : given.count("-C").value_or(0);
  return Grep{
      .matches = given.has("--regex") ? regexTest(pattern, ignoreCase)
                                      : textTest(pattern, ignoreCase, fixed),
      .invert = given.has("--invert-match"),
      .inBlocks = given.has("--block"),
      .linesBefore = given.count("-B").value_or(around),
      .linesAfter = given.count("-A").value_or(around),
  };
}

}  // namespace jddr
