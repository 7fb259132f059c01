// The small formats. An input's first byte chooses the parser; see kFormatParsers.

#include <sstream>

#include "analysis/gates/baseline.h"
#include "base/text.h"
#include "commands/parsing.h"
#include "fuzz/answer_check.h"
#include "generator/manifest.h"
#include "golden/dumps/golden_dump.h"
#include "hotspot/code/method.h"
#include "jvm/java_type.h"
#include "openj9/openj9.h"

namespace jddr::test {
namespace {

void fuzzScript(std::string_view text) {
  std::istringstream in{std::string(text)};
  forEachScriptLine(in, [](const std::string& line) {
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) std::abort();
    return true;
  });
}

void fuzzBaseline(std::string_view text) { parseBaseline(text, "input"); }

void fuzzJavaNames(std::string_view text) {
  utf8FromModified(text);
  Diagnostics ignored;
  ignored.attempt("class", [&] { sourceNameOfClass(text); });
  ignored.attempt("descriptor", [&] { sourceNameOfDescriptor(text); });
  typeOfDescriptor(text);
}

void fuzzNumbersAndWildcards(std::string_view text) {
  if (const auto number = parseHex(text); number && parseHex(hex(*number)) != number) std::abort();
  if (const auto count = parseCount(text); count && parseCount(withCommas(*count)) != count)
    std::abort();
  if (const auto bytes = parseByteSize(text)) humanBytes(*bytes);
  if (!matchesWildcard(text, text)) std::abort();
  matchesWildcard(text.substr(0, text.size() / 2), text.substr(text.size() / 2));
}

void fuzzManifest(std::string_view text) {
  try {
    generator::parseManifest(text);
  } catch (const std::runtime_error&) {
    return;
  }
}

void fuzzHotSpotLineTable(std::string_view text) {
  constexpr Address kStart = 0x1000;
  const Bytes bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  const Dump dump{.segments = {{{kStart, kStart + text.size() + 1}, bytes}}};
  const AddressSpace memory(dump);
  const Context context(memory, StructureTable({}, {}));
  hotspot::execution::findLine(hotspot::CompressedStream(context, kStart), 500);
}

/// The input replaces a J9ROMMethod from its modifiers on: sizes, bytecodes, handlers, debug data.
void fuzzOpenJ9Method(std::string_view text) {
  constexpr uint64_t kHeaderBytesAfterName = 12;
  constexpr size_t kMaxBytes = 256;
  static const GoldenDump kGolden = openJ9Dump(false);
  static const Dump kSound = kGolden.open()->dump();
  const Address start = kGolden.addresses.at("bytecodes") - kHeaderBytesAfterName;

  Dump dump = kSound;
  Segment& segment = *std::ranges::find_if(
      dump.segments, [&](const Segment& each) { return each.range.contains(start); });
  std::vector<uint8_t> bytes(segment.saved.begin(), segment.saved.end());
  std::ranges::copy(text.substr(0, kMaxBytes), &bytes[start - segment.range.start]);
  segment.saved = bytes;
  Session session(std::move(dump), [](const auto& memory) { return openj9::findJvm(memory); });
  runAndCheck(session, "!bytecodes " + hex(kGolden.addresses.at("method")) + ",maps --json");
}

// In the order of formatSeeds().
constexpr std::array kFormatParsers = {
    fuzzScript,   fuzzBaseline,         fuzzJavaNames,   fuzzNumbersAndWildcards,
    fuzzManifest, fuzzHotSpotLineTable, fuzzOpenJ9Method};

}  // namespace
}  // namespace jddr::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using jddr::test::kFormatParsers;
  if (size == 0 || data[0] >= kFormatParsers.size()) return 0;
  try {
    kFormatParsers[data[0]]({reinterpret_cast<const char*>(data + 1), size - 1});
  } catch (const jddr::UsageError&) {
    return 0;
  } catch (const jddr::CorruptData&) {
    return 0;
  }
  return 0;
}
