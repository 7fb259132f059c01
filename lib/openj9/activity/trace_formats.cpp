#include <fmt/format.h>

#include <bit>
#include <filesystem>
#include <fstream>

#include "openj9/activity/trace.h"

namespace jddr::openj9::activity {
namespace {

/// Takes a tracepoint's packed arguments off, as printf() conversions ask for them.
class Arguments {
 public:
  Arguments(const Target& target, std::string_view bytes) : target_(target), rest_(bytes) {}

  bool fitted() const { return rest_.empty() && !ranOut_; }

  /// `modifiers` stand between the % and the conversion's letter.
  DumpText take(std::string_view modifiers, char conversion) {
    if (conversion == 's') return text(modifiers.ends_with(".*"));
    if (conversion == 'p') return DumpText::format("{:#x}", number(target_.pointerSize));
    if (conversion == 'c') return DumpText::format("{}", static_cast<char>(number(1)));
    if (conversion == 'f') return DumpText::format("{:g}", std::bit_cast<double>(number(8)));
    const unsigned bytes = modifiers.ends_with("ll")  ? 8
                           : modifiers.ends_with('z') ? target_.pointerSize
                           : modifiers.ends_with('h') ? 2
                                                      : 4;
    const uint64_t value = number(bytes);
    if (conversion == 'x' || conversion == 'X') return DumpText::format("{:x}", value);
    if (conversion == 'u') return DumpText::format("{}", value);
    const unsigned spare = 64 - 8 * bytes;
    return DumpText::format("{}", static_cast<int64_t>(value << spare) >> spare);
  }

 private:
  std::string_view bytes(size_t count) {
    ranOut_ = ranOut_ || count > rest_.size();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t number(unsigned size) {
    const std::string_view taken = bytes(size);
    if (taken.size() < size) return 0;
    return loadUnsigned(reinterpret_cast<const uint8_t*>(taken.data()), size, target_.byteOrder);
  }

  std::string text(bool isCounted) {
    if (isCounted) return std::string(bytes(number(2)));
    const std::string_view taken = bytes(rest_.find('\0'));
    bytes(1);
    return std::string(taken);
  }

  const Target& target_;
  std::string_view rest_;
  bool ranOut_ = false;
};

/// Nothing if the arguments are not those of this format.
std::optional<DumpText> formatted(std::string_view format, Arguments arguments) {
  DumpText text;
  for (size_t mark = 0; (mark = format.find('%')) != std::string_view::npos;) {
    const size_t end = format.find_first_of("%spcfdiuxX", mark + 1);
    if (end == std::string_view::npos) break;
    text = DumpText::format("{}{}{}", text, format.substr(0, mark),
                            format[end] == '%'
                                ? DumpText::plain("%")
                                : arguments.take(format.substr(mark, end - mark), format[end]));
    format.remove_prefix(end + 1);
  }
  if (!arguments.fitted()) return std::nullopt;
  return DumpText::format("{}{}", text, format);
}

/// The runs of printable characters, which are mostly names.
std::string textIn(std::string_view bytes) {
  constexpr std::ptrdiff_t kLeastCharacters = 8;  // A pointer may look like fewer.
  const auto isPrintable = [](char each) { return each >= ' ' && each <= '~'; };
  std::string text;
  for (const auto* start = bytes.begin(); start != bytes.end();) {
    const auto* end = std::find_if_not(start, bytes.end(), isPrintable);
    if (end - start >= kLeastCharacters) text.append(" ").append(start, end);
    start = std::find_if(end, bytes.end(), isPrintable);
  }
  return text;
}

}  // namespace

// The files have no build-id, so they count only beside a library that has the right one.
TraceFormats::TraceFormats(const AddressSpace& memory) : target_(memory.target()) {
  const auto module = std::ranges::find_if(
      memory.modules(), [](const Module& each) { return each.name().starts_with("libj9trc"); });
  const auto library =
      module == memory.modules().end() ? std::nullopt : memory.matchingFile(*module);
  if (!library) return;
  const std::filesystem::path above = std::filesystem::path(*library).parent_path().parent_path();
  for (const std::filesystem::path& folder : {above, above.parent_path()}) {  // Java 8 has amd64/.
    for (const char* name : {"J9TraceFormat.dat", "OMRTraceFormat.dat"}) {
      std::ifstream file(folder / name);
      // j9mm.395 0 1 1 N Trc_MM_Name "its format"
      for (std::string line; std::getline(file, line);) {
        const size_t open = line.find('"'), close = line.rfind('"');
        if (open >= close) continue;
        const size_t start = line.find_first_not_of(' ', open + 1);
        formats_.emplace(line.substr(0, line.find(' ')), line.substr(start, close - start));
      }
    }
  }
}

DumpText TraceFormats::describe(const Tracepoint& point) const {
  const std::string name = fmt::format("{}.{}", point.component, point.number);
  if (const auto format = formats_.find(name); format != formats_.end())
    if (auto text = formatted(format->second, {target_, point.arguments})) return *text;
  return {name + textIn(point.arguments), name};
}

}  // namespace jddr::openj9::activity
