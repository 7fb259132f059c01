#include "golden/transcript.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "support/dump_files.h"

namespace jddr::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCaseMark = "$ ";
constexpr int kWrongUsage = 2;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string contentOf(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::vector<std::string> linesOfText(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

/// JSON comes on one line. Only line breaks are added, so that a change shows as a short diff.
std::string withJsonBroken(std::string text) {
  text = replaced(replaced(std::move(text), "[{\"", "[\n{\""), "},{\"", "},\n{\"");
  return replaced(replaced(std::move(text), "}],\"", "}],\n\""), "},\"", "},\n\"");
}

/// A page's style and code are the same for every dump.
std::string withoutElement(std::string page, const std::string& name) {
  const size_t start = page.find("<" + name + ">");
  if (start != std::string::npos)
    page.erase(start + name.size() + 2, page.find("</" + name, start) - start - name.size() - 2);
  return page;
}

std::string describeWrittenFile(const fs::path& path) {
  std::string content = contentOf(path);
  if (content.find('\0') != std::string::npos)
    content = fmt::format("{} bytes, xxHash64 {:016x}\n", content.size(), llvm::xxHash64(content));
  content = withoutElement(withoutElement(std::move(content), "style"), "script");
  return fmt::format("[file {}]\n{}", path.filename().string(), withJsonBroken(content));
}

struct Rendering {
  int status = 0;
  std::string text;
};

/// Runs the lines in a folder of their own, which has the files that they name.
Rendering render(const std::string& lines, const GoldenDump& dump, bool withFiles) {
  static const std::map<std::string, std::string> kInputs = {
      {"first.core", openJ9Core(0)}, {"later.core", openJ9Core(5)}, {"look.txt", "pwd\nflags\n"}};
  const TestFolder folder;
  for (const auto& [name, content] : kInputs)
    if (lines.find(name) != std::string::npos) folder.write(name, content);
  const auto goBack =
      llvm::make_scope_exit([home = fs::current_path()] { fs::current_path(home); });
  fs::current_path(folder.path());
  const std::string here = fs::current_path();

  setenv("XDG_CACHE_HOME", here.c_str(), 1);

  const CommandResult result = runCommand(*dump.open(), lines);

  std::string text = withJsonBroken(result.out);
  if (!text.empty() && !text.ends_with('\n')) text += "[no line end]\n";
  for (const std::string& line : linesOfText(result.errors)) text += "[stderr] " + line + "\n";
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(here), {}))
    if (withFiles && !kInputs.contains(path.filename())) text += describeWrittenFile(path);
  if (!text.empty() && !text.ends_with('\n')) text += "\n";
  if (result.status != 0) text += fmt::format("[exit {}]\n", result.status);
  return {result.status, replaced(std::move(text), here, "{folder}")};
}

}  // namespace

std::vector<std::string> GoldenCase::lines(const GoldenDump& dump) const {
  std::string text = replaced(command, " ;; ", "\n");
  for (const auto& [name, address] : dump.addresses)
    text = replaced(std::move(text), fmt::format("{{{}}}", name), fmt::format("{:#x}", address));
  return linesOfText(text);
}

bool GoldenCase::isAnswered() const {
  const auto isWhole = [&](size_t start) {
    const std::string section = answers.substr(start, answers.find("--- --", start) - start);
    return !section.empty() && section.find("[exit ") == std::string::npos;
  };
  constexpr std::string_view kJsonMark = "--- --json\n";
  const size_t json = answers.find(kJsonMark);
  return json != std::string::npos && isWhole(0) && isWhole(json + kJsonMark.size());
}

std::vector<GoldenCase> readTranscript(const fs::path& path) {
  std::vector<GoldenCase> cases;
  for (const std::string& line : linesOfText(contentOf(path))) {
    if (line.starts_with(kCaseMark)) {
      cases.push_back({line.substr(kCaseMark.size())});
    } else {
      cases.at(cases.size() - 1).answers += line + "\n";
    }
  }
  return cases;
}

void writeTranscript(const fs::path& path, const std::vector<GoldenCase>& cases) {
  std::ofstream out(path, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  for (const GoldenCase& each : cases) out << kCaseMark << each.command << '\n' << each.answers;
  out.close();
}

std::string answersOf(const GoldenCase& golden, const GoldenDump& dump) {
  const std::string lines = fmt::to_string(fmt::join(golden.lines(dump), "\n"));
  std::string answers;
  for (const std::string format : {"", " --json", " --csv"}) {
    const Rendering plain = render(lines + format, dump, format.empty());
    // Only an answer that is a table has a CSV form.
    if (format == " --csv" && plain.status == kWrongUsage) continue;
    answers += (format.empty() ? "" : "---" + format + "\n") + plain.text;
    const Rendering redacted = render(lines + format + " --redact", dump, format.empty());
    if (redacted.text != plain.text) answers += "---" + format + " --redact\n" + redacted.text;
  }
  return answers + "\n";
}

}  // namespace jddr::test
