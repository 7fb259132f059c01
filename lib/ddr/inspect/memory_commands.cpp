#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "analysis/answers/inquiry.h"
#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/parsing.h"
#include "commands/workspace.h"
#include "ddr/groups.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxBytesShown = 16 << 20;
constexpr uint64_t kHexdumpBytes = 256;
constexpr uint64_t kJ9xBytes = 32;
constexpr size_t kBytesPerLine = 16;
constexpr int64_t kNearbyBytes = 4096;

/// As many of the bytes as come before a gap, in whole units. Says why, if that is not all.
Bytes bytesToShow(const Invocation& call, Address start, uint64_t count, unsigned unit = 1) {
  refuseIfRedacted(call);
  if (count > kMaxBytesShown)
    throw UsageError("at most {} can be shown at once", humanBytes(kMaxBytesShown));
  const AddressSpace& memory = call.session.memory();
  memory.bytes(start, unit);
  const std::vector<Gap> gaps = memory.gapsIn({start, start + std::min(count, ~start)});
  if (!gaps.empty()) {
    count = gaps[0].range.start - start;
    call.work.diagnostics.add(start + count, "the memory from here " + memory.explain(gaps[0]));
  }
  const Bytes bytes = memory.bytes(start, count - count % unit);
  call.report.set("address", Value::Hex{start});
  call.report.set("hex", llvm::toHex(llvm::ArrayRef(bytes.data(), bytes.size()), true));
  return bytes;
}

Bytes sliceOf(Bytes bytes, size_t offset, size_t count) {
  return bytes.subspan(offset, std::min(count, bytes.size() - offset));
}

std::string asAscii(Bytes bytes) {
  std::string text(bytes.begin(), bytes.end());
  std::ranges::replace_if(
      text, [](char each) { return !llvm::isPrint(each); }, '.');
  return text;
}

void showAndRemember(WorkspaceInvocation& call, Address start, uint64_t bytes) {
  showHexdump(call.opened(), start, bytes);
  call.workspace.bookmarks.hexdump = {start, start + bytes};
}

void runHexdump(WorkspaceInvocation& call) {
  showAndRemember(call, call.opened().address("ADDRESS"),
                  call.arguments.byteSize("BYTES").value_or(kHexdumpBytes));
}

template <bool Forwards>
void runHexdumpStep(WorkspaceInvocation& call) {
  const AddressRange last = call.workspace.bookmarks.hexdump;
  if (last.empty()) throw UsageError("+ and - continue a hexdump; run 'hexdump ADDRESS' first");
  showAndRemember(call, Forwards ? last.end : last.start - last.size(), last.size());
}

// DDR reads a count as hexadecimal, unless it begins with d.
uint64_t parseJ9xCount(const std::string& text) {
  auto count = text.starts_with('d') ? parseCount(text.substr(1)) : std::nullopt;
  if (!count) count = parseHex(text);
  if (!count) throw UsageError("'{}' is no count of bytes", text);
  return *count;
}

/// Takes START, START,COUNT, START,-COUNT or START..END off the front of `parts`.
AddressRange takeJ9xRange(Session& session, Words& parts) {
  const std::string first = parts[0];
  parts.erase(parts.begin());
  const size_t dots = first.find("..");
  const Address start = evaluate(session, first.substr(0, dots)).value;
  if (dots != std::string::npos) return {start, evaluate(session, first.substr(dots + 2)).value};
  if (parts.empty()) return {start, start + kJ9xBytes};
  const std::string count = parts[0];
  parts.erase(parts.begin());
  if (count.starts_with('-')) return {start - parseJ9xCount(count.substr(1)), start};
  return {start, start + parseJ9xCount(count)};
}

void runJ9x(Invocation& call) {
  const Target& target = call.session.memory().target();
  Words parts = splitAt(',', fmt::to_string(fmt::join(call.arguments.all("ADDRESS"), "")));
  const AddressRange range = takeJ9xRange(call.session, parts);
  const uint64_t unit = parts.empty() ? target.pointerSize : parseCount(parts[0]).value_or(0);
  if (unit > 8 || !std::has_single_bit(unit)) throw UsageError("the width must be 1, 2, 4 or 8");
  const uint64_t columns =
      parts.size() < 2 ? kBytesPerLine / unit : parseCount(parts[1]).value_or(0);
  if (columns == 0 || columns > kHexdumpBytes || parts.size() > 2 || range.end < range.start)
    throw UsageError("usage: !j9x {START[,COUNT]|START..END}[,WIDTH[,COLUMNS]]");
  const auto width = static_cast<unsigned>(unit);
  const Bytes bytes = bytesToShow(call, range.start, range.size(), width);
  for (size_t offset = 0; offset < bytes.size(); offset += columns * unit) {
    const Bytes row = sliceOf(bytes, offset, columns * unit);
    std::string words;
    for (size_t at = 0; at < row.size(); at += unit)
      words += fmt::format(" {:0{}x}", loadUnsigned(&row[at], width, target.byteOrder), unit * 2);
    call.report.print("0x{:08X} : {:{}} [ {} ]", range.start + offset, words,
                      columns * (unit * 2 + 1), asAscii(row));
  }
}

using UnitFormat = std::function<std::string(Address address, uint64_t bits)>;

void showUnits(const Invocation& call, unsigned unit, bool isSigned, const UnitFormat& format) {
  const Address start = call.address("ADDRESS");
  const uint64_t count = std::min(call.arguments.count("--count").value_or(1), kMaxBytesShown + 1);
  const Bytes bytes = bytesToShow(call, start, count * unit, unit);
  Value::List values;
  for (size_t at = 0; at < bytes.size(); at += unit) {
    const uint64_t bits = loadUnsigned(&bytes[at], unit, call.session.memory().target().byteOrder);
    values.push_back(isSigned ? Value(signExtend(bits, unit * 8)) : Value(bits));
    call.report.line(format(start + at, bits));
  }
  call.report.set("values", std::move(values));
}

template <bool Decimal>
void runExamine(Invocation& call) {
  const std::string letter = call.arguments.text("--unit").value_or("w");
  const size_t order = std::string_view("bhwg").find(letter);
  if (letter.size() != 1 || order == std::string_view::npos)
    throw UsageError("the unit must be b, h, w or g");
  const unsigned unit = 1U << order;
  showUnits(call, unit, Decimal, [&](Address address, uint64_t bits) {
    return Decimal ? fmt::format("\t{:#x}: {}", address, signExtend(bits, unit * 8))
                   : fmt::format("\t{:#x}: {:0{}x}", address, bits, unit * 2);
  });
}

void runExamineStack(Invocation& call) {
  const AddressSpace& memory = call.session.memory();
  const unsigned unit = memory.target().pointerSize;
  showUnits(call, unit, false, [&](Address address, uint64_t word) {
    std::string meaning;
    if (memory.moduleAt(word) != nullptr) {
      const NativeFrame place = unwinderOf(call).describe(word);
      meaning = place.symbol.empty() ? fmt::format("   {}+{:#x}", place.module, place.moduleOffset)
                                     : fmt::format("   {}::{}+{:#x}", place.module, place.symbol,
                                                   place.symbolOffset);
    } else if (const auto distance = static_cast<int64_t>(word - address);
               distance >= -kNearbyBytes && distance <= kNearbyBytes) {
      meaning = fmt::format("   .{:+}", distance);
    }
    return fmt::format("\t{:#x}:   {:0{}x}{}", address, word, unit * 2, meaning);
  });
}

/// `Size` is 0 for a word.
template <unsigned Size, bool IsSigned>
void runScalar(Invocation& call) {
  const unsigned unit = Size == 0 ? call.session.memory().target().pointerSize : Size;
  showUnits(call, unit, IsSigned, [&](Address address, uint64_t bits) {
    return fmt::format(
        "{:#x}: 0x{:0{}X} ({})", address, bits, unit * 2,
        IsSigned ? std::to_string(signExtend(bits, unit * 8)) : std::to_string(bits));
  });
}

}  // namespace

void refuseIfRedacted(const Invocation& call) {
  if (call.redact) throw UsageError("raw memory cannot be redacted; run this without --redact");
}

void showHexdump(const Invocation& call, Address start, uint64_t bytes) {
  const Bytes shown = bytesToShow(call, start, bytes);
  for (size_t offset = 0; offset < shown.size(); offset += kBytesPerLine) {
    const Bytes row = sliceOf(shown, offset, kBytesPerLine);
    std::string digits;
    for (size_t at = 0; at < row.size(); at += 4)
      digits += fmt::format(" {:02x}", fmt::join(sliceOf(row, at, 4), ""));
    call.report.print("{:x}:{:36}  |{:16}|", start + offset, digits, asAscii(row));
  }
}

Commands memoryViewCommands() {
  constexpr Parameter kStart{"ADDRESS", "", "Where to start", Parameter::Count::required};
  constexpr Parameter kCount{"--count", "N", "How many to show; x/8x says the same"};
  constexpr Parameter kUnit{"--unit", "b|h|w|g",
                            "1, 2, 4 (the default) or 8 bytes; x/gx says the same"};
  const std::vector<Parameter> scalar = {kStart, {"--count", "N", "How many to show"}};
  return {
      newCommand("hexdump", "Show memory as bytes and text",
                 {kStart, {"BYTES", "", "How many; the default is 256"}}, "hexdump 0xffe01230 64",
                 runHexdump),
      newCommand("+", "Show the memory after the last hexdump", {}, "+", runHexdumpStep<true>),
      newCommand("-", "Show the memory before the last hexdump", {}, "-", runHexdumpStep<false>),
      newCommand("!j9x", "Show memory as words",
                 {{"ADDRESS", "",
                   "START[,COUNT] or START..END, then [,WIDTH[,COLUMNS]]; COUNT is hexadecimal",
                   Parameter::Count::any}},
                 "!j9x 0xffe01230,40,4", runJ9x, {}, {"!j9xx"}),
      newCommand("x/x", "Show integers in hexadecimal", {kStart, kCount, kUnit}, "x/4gx 0xffe01230",
                 runExamine<false>),
      newCommand("x/d", "Show integers in decimal", {kStart, kCount, kUnit}, "x/8bd 0xffe01230",
                 runExamine<true>),
      newCommand("x/k", "Show words as a stack, with the symbol that each points to",
                 {kStart, kCount, {"--unit", "b|h|w|g"}}, "x/32k 0x7ffd5e1c0a40", runExamineStack),
      newCommand("!u8", "Show an unsigned byte", scalar, "!u8 0xffe01230", runScalar<1, false>),
      newCommand("!u16", "Show an unsigned 16-bit integer", scalar, "!u16 0xffe01230",
                 runScalar<2, false>),
      newCommand("!u32", "Show an unsigned 32-bit integer", scalar, "!u32 0xffe01230",
                 runScalar<4, false>),
      newCommand("!u64", "Show an unsigned 64-bit integer", scalar, "!u64 0xffe01230",
                 runScalar<8, false>),
      newCommand("!udata", "Show an unsigned word", scalar, "!udata 0xffe01230",
                 runScalar<0, false>),
      newCommand("!i8", "Show a signed byte", scalar, "!i8 0xffe01230", runScalar<1, true>),
      newCommand("!i16", "Show a signed 16-bit integer", scalar, "!i16 0xffe01230",
                 runScalar<2, true>),
      newCommand("!i32", "Show a signed 32-bit integer", scalar, "!i32 0xffe01230",
                 runScalar<4, true>),
      newCommand("!i64", "Show a signed 64-bit integer", scalar, "!i64 0xffe01230",
                 runScalar<8, true>),
      newCommand("!idata", "Show a signed word", scalar, "!idata 0xffe01230", runScalar<0, true>),
  };
}

}  // namespace jddr
