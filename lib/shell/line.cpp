#include "shell/line.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace jddr {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
// Text that is pasted from a wiki has no-break spaces.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

constexpr std::string_view kQueryCommand = "sql";

bool startsOption(std::string_view text) {
  return text.size() > 3 && text.starts_with(" --") &&
         std::isalpha(static_cast<uint8_t>(text[3])) != 0;
}

class LineScanner {
 public:
  explicit LineScanner(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skipBlanks();
    return takeHere(token);
  }

  /// Whether only blanks and a comment are left.
  bool atEnd() {
    skipBlanks();
    return rest_.empty() || (rest_.starts_with("//") && endsWord(rest_.substr(2))) ||
           (rest_.starts_with('#') && endsWord(rest_.substr(1)));
  }

  /// After `sql`, a query that is not in quotes is the rest of the line, up to any option: its own
  /// quotes, bars and angle brackets are SQL's.
  Words takeQuery() {
    skipBlanks();
    if (!startsQuery(rest_)) return {};
    rest_.remove_prefix(kQueryCommand.size());
    size_t end = 0;
    for (char quote = 0; end < rest_.size() && (quote != 0 || !startsOption(rest_.substr(end)));
         ++end) {
      const char each = rest_[end];
      if (each == quote || (quote == 0 && (each == '"' || each == '\'')))
        quote = each == quote ? '\0' : each;
    }
    const std::string query(rest_.substr(1, end - 1));
    rest_.remove_prefix(end);
    return {std::string(kQueryCommand), query};
  }

  /// Up to the next operator.
  Words takeWords() {
    Words words;
    while (!atEnd() && rest_[0] != '|' && rest_[0] != '>') words.push_back(takeWord());
    return words;
  }

 private:
  static bool endsWord(std::string_view text) {
    return text.empty() || text[0] == '|' || text.starts_with(kNoBreakSpace) ||
           kBlanks.find(text[0]) != std::string_view::npos;
  }

  bool takeHere(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  char takeCharacter() {
    const char first = rest_[0];
    rest_.remove_prefix(1);
    return first;
  }

  void skipBlanks() {
    do {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    } while (takeHere(kNoBreakSpace));
  }

  std::string takeWord() {
    std::string word;
    while (!endsWord(rest_)) {
      const char next = takeCharacter();
      word += next == '"' || next == '\'' ? takeQuoted(next) : std::string(1, next);
    }
    return word;
  }

  // A backslash stays, as patterns need it, unless it comes before a double quote.
  std::string takeQuoted(char quote) {
    std::string text;
    while (!takeHere({&quote, 1})) {
      if (rest_.empty()) throw UsageError(std::string("a closing ") + quote + " is missing");
      text += quote == '"' && takeHere("\\\"") ? '"' : takeCharacter();
    }
    return text;
  }

  std::string_view rest_;
};

}  // namespace

bool startsQuery(std::string_view line) {
  const size_t first = line.find_first_not_of(kBlanks, kQueryCommand.size());
  return first != std::string_view::npos && first > kQueryCommand.size() &&
         equalsIgnoringCase(line.substr(0, kQueryCommand.size()), kQueryCommand) &&
         std::isalpha(static_cast<uint8_t>(line[first])) != 0;
}

Line parseLine(std::string_view text) {
  LineScanner scanner(text);
  if (scanner.take("#") || scanner.take("//") || scanner.atEnd()) return {};
  Line line{scanner.takeQuery()};
  std::ranges::move(scanner.takeWords(), std::back_inserter(line.command));
  if (line.command.empty()) throw UsageError("a line must begin with a command");
  while (scanner.take("|")) {
    line.filters.push_back(scanner.takeWords());
    if (line.filters.back().empty()) throw UsageError("a filter such as grep must follow |");
  }
  const bool append = scanner.take(">>");
  if (append || scanner.take(">")) {
    const Words target = scanner.takeWords();
    if (target.size() != 1 || !scanner.atEnd())
      throw UsageError("one file name must follow >, and end the line");
    line.redirection = {target[0], append};
  }
  return line;
}

}  // namespace jddr
