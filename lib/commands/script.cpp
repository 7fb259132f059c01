#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/errors.h"
#include "base/text.h"
#include "commands/parsing.h"

namespace jddr {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr uint64_t kMaxScriptBytes = 64 << 20;

// Windows PowerShell saves text as UTF-16.
std::string decodeUtf16Script(std::istream& in) {
  const std::vector<char> bytes{std::istreambuf_iterator<char>(in), {}};
  std::string text;
  if (!llvm::hasUTF16ByteOrderMark(bytes) || !llvm::convertUTF16ToUTF8String(bytes, text))
    throw UsageError("the script is neither UTF-8 nor UTF-16 text");
  return text;
}

/// Reads to a line's end: LF, CRLF or a bare CR. It never looks past a CR, so that a program that
/// feeds us through a pipe has its answer before it sends more.
bool readScriptLine(std::istream& in, std::string& line, bool& afterCarriageReturn) {
  line.clear();
  for (char each = 0; in.get(each);) {
    const bool endsCrLf = each == '\n' && afterCarriageReturn;
    afterCarriageReturn = each == '\r';
    if (endsCrLf) continue;
    if (each == '\n' || each == '\r') return true;
    if (each == '\0') throw UsageError("the script is binary data, not lines of commands");
    line += each;
  }
  return !line.empty();
}

}  // namespace

void forEachScriptLine(std::istream& in, const std::function<bool(const std::string&)>& visit) {
  std::istringstream decoded;
  const bool isUtf16 = in.peek() >= 0xFE;
  if (isUtf16) decoded.str(decodeUtf16Script(in));
  bool afterCarriageReturn = false;
  for (std::string line; readScriptLine(isUtf16 ? decoded : in, line, afterCarriageReturn);) {
    if (line.starts_with(kUtf8Mark)) line.erase(0, kUtf8Mark.size());
    if (!visit(line)) return;
  }
}

std::vector<std::string> readScript(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw UsageError("cannot read the script {}: {}", path, strerror(errno));
  if (std::filesystem::is_directory(path)) throw UsageError(path + " is a folder, not a script");
  if (std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > kMaxScriptBytes)
    throw UsageError("{} is larger than {}, the limit for a script", path,
                     humanBytes(kMaxScriptBytes));
  std::vector<std::string> lines;
  forEachScriptLine(in, [&](const std::string& line) {
    lines.push_back(line);
    return true;
  });
  return lines;
}

}  // namespace jddr
