#include "crashlog/lines.h"

#include <llvm/ADT/StringExtras.h>

#include "base/text.h"
#include "dump/mapped_file.h"
#include "native/names.h"

namespace jddr::crashlog {
namespace {

/// Of a name that the VM has already demangled: without its return type and its parameters.
std::string functionInSignature(Text signature) {
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < signature.size(); ++at) {
    const Text rest = signature.substr(at);
    if (depth == 0 && rest.startswith("operator"))
      return signature.slice(start, signature.find('(', at + 10)).str();
    if (depth == 0 && rest.startswith("(") && !rest.startswith("(anonymous"))
      return signature.slice(start, at).str();
    if (depth == 0 && rest.front() == ' ') start = at + 1;
    depth += Text("<(").contains(rest.front()) ? 1 : Text(">)").contains(rest.front()) ? -1 : 0;
  }
  return signature.split('.').first.str();
}

}  // namespace

std::vector<Text> linesOf(Bytes text, std::initializer_list<std::string_view> firstMarks) {
  std::string_view all = bytesAsText(text);
  size_t first = all.size();
  for (const std::string_view mark : firstMarks) first = std::min(first, all.find(mark));
  std::vector<Text> lines;
  for (const Text line : llvm::split(all.substr(first), '\n')) lines.push_back(line.rtrim());
  return lines;
}

Text between(Text line, Text start, Text end) {
  const size_t at = line.find(start);
  return at == Text::npos ? Text() : line.substr(at + start.size()).split(end).first;
}

std::optional<uint64_t> numberAfter(Text line, Text label) {
  Text rest = between(line, label).ltrim();
  uint64_t number = 0;
  return rest.consumeInteger(rest.consume_front("0x") ? 16 : 10, number) ? std::nullopt
                                                                         : std::optional(number);
}

std::optional<double> secondsAfter(Text line, Text label) {
  std::string digits = between(line, label).ltrim().split(' ').first.str();
  std::ranges::replace(digits, ',', '.');  // The VM writes it in the user's locale.
  double seconds = 0;
  return llvm::to_float(digits, seconds) && !digits.empty() ? std::optional(seconds) : std::nullopt;
}

void readPlatform(Text words, Dump& dump) {
  constexpr std::pair<std::string_view, std::string_view> kSystems[] = {
      {"linux", "linux"},  {"windows", "windows"}, {"bsd", "macos"},
      {"mac os", "macos"}, {"aix", "aix"},         {"z/os", "z/os"}};
  constexpr std::pair<std::string_view, Target> kMachines[] = {
      {"amd64", {Architecture::x86_64, 8, std::endian::little}},
      {"x86_64", {Architecture::x86_64, 8, std::endian::little}},
      {"aarch64", {Architecture::aarch64, 8, std::endian::little}},
      {"x86", {Architecture::x86, 4, std::endian::little}},
      {"ppc64le", {Architecture::ppc64, 8, std::endian::little}},
      {"ppc64", {Architecture::ppc64, 8, std::endian::big}},
      {"s390x", {Architecture::s390x, 8, std::endian::big}},
      {"riscv64", {Architecture::riscv64, 8, std::endian::little}},
      {"-arm", {Architecture::arm, 4, std::endian::little}}};
  for (const auto& [word, system] : kSystems)
    if (dump.operatingSystem.empty() && words.contains_insensitive(word))
      dump.operatingSystem = system;
  for (const auto& [word, target] : kMachines)
    if (dump.target.architecture == Architecture::unknown && words.contains_insensitive(word))
      dump.target = target;
}

std::string javaVersionIn(Text build) {
  const Text number = build.take_front(build.find_first_not_of("0123456789._"));
  const Text word = build.substr(number.size());
  const bool isPreRelease = word.startswith("-ea") || word.startswith("-internal");
  return number.str() + (isPreRelease ? word.take_front(word.find_first_of("+-)", 1)).str() : "");
}

VmFlag flagOfOption(Text option, std::string origin) {
  if (option.startswith("-XX:+") || option.startswith("-XX:-"))
    return {"-XX:" + option.substr(5).str(), option[4] == '+' ? "true" : "false",
            std::move(origin)};
  const bool isSized =
      option.startswith("-Xm") || option.startswith("-Xss") || option.startswith("-Xsoftmx");
  const size_t end =
      option.find_first_of(isSized                                                 ? "0123456789"
                           : option.startswith("-XX:") || !option.startswith("-X") ? "="
                                                                                   : ":=");
  return {option.take_front(end).str(),
          option.substr(end).drop_front(isSized || end == Text::npos ? 0 : 1).str(),
          std::move(origin)};
}

NativeFrame nativeFrameOf(const Dump& dump, Text place, Text symbol) {
  NativeFrame frame;
  frame.module = place.rsplit('+').first.str();
  frame.moduleOffset = parseHex(place.rsplit('+').second).value_or(0);
  const auto module = std::ranges::find(dump.modules, frame.module, &Module::name);
  if (module != dump.modules.end()) frame.pc = module->range.start + frame.moduleOffset;
  const size_t plus = symbol.rfind("+0x");
  const Text name = symbol.take_front(plus).trim();
  if (name.empty()) return frame;
  frame.symbolOffset = numberAfter(symbol.substr(plus), "+").value_or(0);
  frame.symbol = demangled(name);
  frame.function = name.startswith("_Z") ? functionNameOf(name) : functionInSignature(name);
  return frame;
}

Frame frameOfMethod(Text qualifiedName) {
  const auto [owner, method] = qualifiedName.rsplit('.');
  Frame frame{.className = owner.str(), .method = method.str()};
  const size_t address = std::min(frame.className.find("/0x"), frame.className.find("+0x"));
  std::replace(frame.className.begin(),
               frame.className.begin() + static_cast<ptrdiff_t>(std::min(address, owner.size())),
               '/', '.');
  frame.hidden = owner.contains("$$Lambda") || owner.contains("LambdaForm$");
  return frame;
}

}  // namespace jddr::crashlog
