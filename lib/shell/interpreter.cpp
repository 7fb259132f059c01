#include "shell/interpreter.h"

#include <fmt/format.h>

#include <chrono>
#include <ostream>

#include "base/text.h"
#include "report/writers.h"
#include "shell/output.h"
#include "shell/progress_display.h"

namespace jddr {
namespace {

constexpr std::chrono::seconds kSlowCommand(2);
constexpr unsigned kMaxScriptDepth = 8;

// DDR's commands explain themselves when their one argument is "help".
bool asksDdrForHelp(const Words& words) {
  return words.size() == 2 && words[0].starts_with('!') && equalsIgnoringCase(words[1], "help");
}

CommandCall callOfLine(Words words, const Settings& settings) {
  if (words.empty() && !settings.help) throw UsageError("a line must have a command");
  if (settings.help || asksDdrForHelp(words)) {
    std::erase_if(words, [](const std::string& word) { return word.starts_with("--"); });
    words.resize(std::min<size_t>(words.size(), 2));
    words.insert(words.begin(), "help");
  }
  return requireCall(words);
}

bool isCommentOrBlank(std::string_view text) {
  try {
    return parseLine(text).command.empty();
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

ExitStatus worseOf(ExitStatus left, ExitStatus right) {
  if (left == ExitStatus::partial && right != ExitStatus::complete) return right;
  if (right == ExitStatus::partial && left != ExitStatus::complete) return left;
  return std::max(left, right);
}

ExitStatus Interpreter::runLine(std::string_view text) {
  if (isCommentOrBlank(text)) return ExitStatus::complete;
  transcribe(fmt::format("> {}\n", printable(text)));
  Settings settings = settings_;
  const ExitStatus status = guarded(settings, [&] {
    Line line = parseLine(text);
    settings = settings.changedBy(line.command);
    const CommandCall call = callOfLine(line.command, settings);
    if (call.command->name != "history") workspace_.shell.history.emplace_back(text);
    Route route{.redirection = line.redirection};
    for (const Words& filter : line.filters) route.filters.push_back(makeFilter(filter));
    return answer(*call.command, call.parse(), settings, std::move(route));
  });
  return worseOf(status, runNextLines(settings));
}

ExitStatus Interpreter::runLines(const std::vector<std::string>& lines, bool echo) {
  ExitStatus status = ExitStatus::complete;
  for (size_t index = 0; index < lines.size() && goesOn(status); ++index) {
    if (echo && settings_.format == Format::text && !isCommentOrBlank(lines[index]))
      out_ << "> " << printable(lines[index]) << std::endl;
    status = worseOf(status, runLine(lines[index]));
  }
  return status;
}

ExitStatus Interpreter::runCommand(const Command& command, const Arguments& arguments) {
  const ExitStatus status =
      guarded(settings_, [&] { return answer(command, arguments, settings_, {}); });
  return worseOf(status, runNextLines(settings_));
}

ExitStatus Interpreter::openDump() {
  return guarded(settings_, [&] {
    const InterruptFlag interrupt(true);
    ProgressDisplay display(errors_, terminal_.progress && !settings_.quiet, settings_.verbose);
    Work work{
        settings_.jobs, settings_.memoryLimitBytes, {display.listener(), &interrupt.raised()}};
    workspace_.session(work);
    for (const Diagnostic& each : work.diagnostics)
      if (!settings_.quiet) complain(each);
    return work.diagnostics.complete() ? ExitStatus::complete : ExitStatus::partial;
  });
}

ExitStatus Interpreter::answer(const Command& command, const Arguments& arguments,
                               const Settings& settings, Route route) {
  const InterruptFlag interrupt(!terminal_.interactive);
  std::optional<ProgressDisplay> display;
  display.emplace(errors_, terminal_.progress && !settings.quiet, settings.verbose);
  Work work{settings.jobs, settings.memoryLimitBytes, {display->listener(), &interrupt.raised()}};
  Report report;
  const auto start = std::chrono::steady_clock::now();
  workspace_.run(command, arguments, work, report, settings.redact);
  const bool wasSlow = std::chrono::steady_clock::now() - start > kSlowCommand;
  if (const Session* session = workspace_.openSession())
    for (const std::string& each : session->recognised())
      display->note("recognised by its contents: " + each);
  display.reset();
  work.diagnostics.foldByCause();

  if (workspace_.shell.nextLines.empty()) {
    write(report, work.diagnostics, settings.format, std::move(route), interrupt.raised());
  } else if (route.redirection || !route.filters.empty()) {
    workspace_.shell.nextLines.clear();
    throw UsageError("| and > take one command's answer; to keep a script's, use 'set logging'");
  }
  if (!settings.quiet) {
    for (const Diagnostic& each : work.diagnostics) complain(each);
    if (work.diagnostics.unlisted() != 0)
      complain({.message = fmt::format("and {} more", withCommas(work.diagnostics.unlisted()))});
    if (const Session* session = workspace_.openSession();
        wasSlow && terminal_.progress && !terminal_.interactive && session != nullptr &&
        wouldGainFromIndex(*session))
      complain({.message = "'jddr index DUMP' would make the next such question quick"});
  }
  if (report.failed()) return ExitStatus::failed;
  return work.diagnostics.complete() ? ExitStatus::complete : ExitStatus::partial;
}

void Interpreter::write(const Report& report, const Diagnostics& diagnostics, Format format,
                        Route route, const std::atomic<bool>& interrupted) {
  if (interrupted) throw Interrupted();
  std::shared_ptr<std::ostream> file;
  if (route.redirection)
    file = workspace_.openOutput(route.redirection->path, route.redirection->append);
  std::ostream& target = file ? *file : out_;
  std::optional<Pager> pager;
  if (!file && !terminal_.pager.empty()) pager.emplace(terminal_.pager, out_);
  const bool colour =
      terminal_.colour && !file && route.filters.empty() && !workspace_.shell.transcript.file;

  SinkStream stream(filtered(std::move(route.filters), [&](std::string_view text) {
    if (interrupted) return false;
    if (!file) transcribe(text);
    return pager ? pager->write(text) : !(target << text).fail();
  }));
  switch (format) {
    case Format::text: writeText(stream, report, colour); break;
    case Format::json: writeJson(stream, report, diagnostics); break;
    case Format::csv: writeCsv(stream, report); break;
  }
  stream.flush();
  if (!target.flush()) throw Unanswerable("cannot write the answer: {}", strerror(errno));
  if (interrupted) throw Interrupted();
}

ExitStatus Interpreter::runNextLines(const Settings& settings) {
  const std::vector<std::string> lines = std::exchange(workspace_.shell.nextLines, {});
  if (lines.empty()) return ExitStatus::complete;
  return guarded(settings, [&] {
    if (scriptDepth_ == kMaxScriptDepth)
      throw UsageError("scripts run one another more than {} deep", kMaxScriptDepth);
    Interpreter nested(workspace_, settings, out_, errors_, terminal_);
    nested.scriptDepth_ = scriptDepth_ + 1;
    return nested.runLines(lines, true);
  });
}

ExitStatus Interpreter::guarded(const Settings& settings, const std::function<ExitStatus()>& step) {
  Diagnostics failure;
  ExitStatus status = ExitStatus::unanswerable;
  try {
    return step();
  } catch (const UsageError& error) {
    failure.add(error.what());
    status = ExitStatus::usage;
  } catch (const Interrupted& interruption) {
    failure.add(interruption.what());
    status = ExitStatus::interrupted;
  } catch (const CorruptData& damage) {
    failure.add(damage.address(), damage.what());
  } catch (const std::bad_alloc&) {
    failure.add("out of memory; --memory-limit SIZE moves large arrays to temporary files");
  } catch (const std::exception& error) {
    failure.add(error.what());
  }
  if (settings.format == Format::json) {
    writeJson(out_, Report(), failure);
    out_.flush();
  }
  complain(failure[0]);
  return status;
}

void Interpreter::complain(const Diagnostic& diagnostic) {
  std::string message = printable(diagnostic.message);
  if (diagnostic.address && message.find(hex(*diagnostic.address)) == std::string::npos)
    message = hex(*diagnostic.address) + ": " + message;
  const std::string text = "jddr: " + message + "\n";
  errors_ << text;
  transcribe(text);
}

void Interpreter::transcribe(std::string_view text) {
  Transcript& transcript = workspace_.shell.transcript;
  if (!transcript.file || (*transcript.file << text).flush()) return;
  transcript.file.reset();
  transcript.lost = true;
  complain({.message = fmt::format("cannot write {}: {}", transcript.path, strerror(errno))});
}

}  // namespace jddr
