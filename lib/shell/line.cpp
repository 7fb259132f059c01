#include "shell/line.h"

namespace jddr {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
// Text that is pasted from a wiki has no-break spaces.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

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

Line parseLine(std::string_view text) {
  LineScanner scanner(text);
  if (scanner.take("#") || scanner.take("//") || scanner.atEnd()) return {};
  Line line{scanner.takeWords()};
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
