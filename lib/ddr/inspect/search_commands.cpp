#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/parsing.h"
#include "commands/workspace.h"
#include "ddr/groups.h"
#include "memory/address_space.h"

namespace jddr {
namespace {

constexpr uint64_t kMatchesListed = 20;
constexpr uint64_t kBytesShownByJdmpview = 256;

std::string bytesOfHex(llvm::StringRef digits) {
  digits.consume_front_insensitive("0x");
  std::string bytes;
  if (!llvm::tryGetFromHex(digits, bytes))
    throw UsageError("'{}' is not hexadecimal", digits.str());
  return bytes;
}

std::string bytesOfInteger(uint64_t value, unsigned size, std::endian order) {
  std::string bytes;
  for (unsigned index = 0; index < size; ++index) bytes += static_cast<char>(value >> (8 * index));
  if (order == std::endian::big) std::ranges::reverse(bytes);
  return bytes;
}

std::string bytesOfUtf16(const std::string& text, std::endian order) {
  llvm::SmallVector<llvm::UTF16> units;
  if (!llvm::convertUTF8ToUTF16String(text, units)) throw UsageError("the text is not UTF-8");
  std::string bytes;
  for (const llvm::UTF16 unit : units) bytes += bytesOfInteger(unit, 2, order);
  return bytes;
}

/// The arguments that jdmpview and DDR join with commas. Each may be empty or absent.
class CommaArguments {
 public:
  CommaArguments(const Invocation& call, size_t most)
      : session_(call.session), parts_(splitAt(',', call.arguments.text("PATTERN").value_or(""))) {
    if (parts_[0].empty()) throw UsageError("the pattern is empty");
    if (parts_.size() > most)
      throw UsageError("too many commas; spell a pattern that has one in hexadecimal");
  }

  const std::string& pattern() const { return parts_[0]; }
  bool hasOnlyPattern() const { return parts_.size() == 1; }

  Address address(size_t index, Address otherwise) const {
    return given(index) ? evaluate(session_, parts_[index]).value : otherwise;
  }

  uint64_t count(size_t index, uint64_t otherwise) const {
    if (!given(index)) return otherwise;
    if (const auto parsed = parseCount(parts_[index])) return *parsed;
    throw UsageError("'{}' is not a whole number", parts_[index]);
  }

 private:
  bool given(size_t index) const { return index < parts_.size() && !parts_[index].empty(); }

  Session& session_;
  Words parts_;
};

std::vector<Address> takeMatches(const Invocation& call, Bookmarks& search) {
  refuseIfRedacted(call);
  std::vector<Address> matches;
  searchMemory(call.session.memory(), search.searchPattern, search.unsearched,
               search.searchAlignment, call.work.progress, [&](Address match) {
                 matches.push_back(match);
                 return matches.size() != search.matchesPerSearch;
               });
  const bool stoppedEarly = !matches.empty() && matches.size() == search.matchesPerSearch;
  search.unsearched.start = stoppedEarly ? matches.back() + 1 : search.unsearched.end;
  return matches;
}

void runFindNext(WorkspaceInvocation& bare) {
  const Invocation call = bare.opened();
  Bookmarks& search = bare.workspace.bookmarks;
  if (search.searchPattern.empty())
    throw UsageError("findnext continues a search; run 'find' first");
  const std::vector<Address> matches = takeMatches(call, search);
  for (size_t index = 0; index < matches.size(); ++index)
    call.report.print("#{}: {:#x}", index, matches[index]);
  call.report.list("matches", matches, [](Address each) { return Value::Hex{each}; });
  call.report.set("stopped_early", !search.unsearched.empty());
  if (matches.empty()) return call.report.line("No matches found.");
  if (search.bytesShownPerSearch != 0) {
    const Address last = matches.back();
    const uint64_t bytes = std::min<uint64_t>(search.bytesShownPerSearch,
                                              call.session.memory().bytesFrom(last).size());
    showHexdump(call, last, bytes);
    search.hexdump = {last, last + bytes};
  } else if (!search.unsearched.empty()) {
    call.report.line("(there may be more: 'findnext' goes on, and --limit 0 finds all)",
                     Style::faint);
  }
}

void beginSearch(WorkspaceInvocation& call, const CommaArguments& parts, std::string pattern,
                 uint64_t usualAlignment) {
  const Address first = parts.address(1, 0);
  const Address last = parts.address(2, UINT64_MAX);
  const uint64_t alignment = parts.count(3, usualAlignment);
  if (first > last) throw UsageError("the start of the search is after its end");
  if (alignment == 0) throw UsageError("the alignment must be at least 1");
  Bookmarks& search = call.workspace.bookmarks;
  search.bytesShownPerSearch = parts.count(4, parts.hasOnlyPattern() ? 0 : kBytesShownByJdmpview);
  search.matchesPerSearch =
      call.arguments.count(kLimitOption.name)
          .value_or(parts.count(5, parts.hasOnlyPattern() ? kMatchesListed : 1));
  search.searchPattern = std::move(pattern);
  search.unsearched = {first, std::max(last, last + 1)};
  search.searchAlignment = alignment;
  runFindNext(call);
}

void runFind(WorkspaceInvocation& bare) {
  const Invocation call = bare.opened();
  const CommaArguments parts(call, 6);
  std::string pattern = parts.pattern();
  if (call.arguments.has("--utf16")) {
    pattern = bytesOfUtf16(pattern, call.session.memory().target().byteOrder);
  } else if (toLower(pattern).starts_with("0x") && pattern.size() > 2) {
    pattern = bytesOfHex(pattern);
  }
  beginSearch(bare, parts, pattern, 1);
}

void runFindPointer(WorkspaceInvocation& bare) {
  const Invocation call = bare.opened();
  const Target& target = call.session.memory().target();
  const CommaArguments parts(call, 6);
  beginSearch(bare, parts,
              bytesOfInteger(parts.address(0, 0), target.pointerSize, target.byteOrder),
              parts.hasOnlyPattern() ? target.pointerSize : 1);
}

void runFindPattern(Invocation& call) {
  const CommaArguments parts(call, 4);
  const Address start = parts.address(2, 0);
  Bookmarks search{.searchPattern = bytesOfHex(parts.pattern()),
                   .unsearched = {start, start + std::min(parts.count(3, UINT64_MAX), ~start)},
                   .searchAlignment = std::max<uint64_t>(parts.count(1, 1), 1)};
  if (search.searchPattern.empty()) throw UsageError("the pattern is empty");
  const std::vector<Address> matches = takeMatches(call, search);
  call.report.list("matches", matches, [](Address each) { return Value::Hex{each}; });
  call.report.line(matches.empty() ? "Result = No Match Found."
                                   : fmt::format("Result = 0x{:0{}X}", matches[0],
                                                 call.session.memory().target().pointerSize * 2));
}

}  // namespace

Commands searchCommands() {
  constexpr auto kRequired = Parameter::Count::required;
  return {
      newCommand(
          "find", "Search memory for text or bytes",
          {{"PATTERN", "",
            "Text, or bytes after 0x; then [,START,END,ALIGNMENT,BYTES_SHOWN,MATCHES]", kRequired},
           {"--utf16", "", "Search for the text in UTF-16, as some strings hold it"},
           kLimitOption},
          "find OutOfMemoryError", runFind),
      newCommand(
          "findptr", "Search memory for a pointer",
          {{"PATTERN", "", "An address; then the same as for 'find'", kRequired}, kLimitOption},
          "findptr 0x7f3a5c01d200", runFindPointer),
      newCommand("findnext", "Go on with the last search", {}, "findnext", runFindNext),
      newCommand(
          "!findpattern", "Find the first place that holds some bytes",
          {{"PATTERN", "", "Hexadecimal bytes; then [,ALIGNMENT,START,BYTES_SEARCHED]", kRequired}},
          "!findpattern 4a39564d524153,8", runFindPattern),
  };
}

}  // namespace jddr
