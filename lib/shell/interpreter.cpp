#include "shell/interpreter.h"

#include <iomanip>
#include <sstream>

#include "base/text.h"
#include "report/writers.h"

namespace jddr {

ExitStatus worseOf(ExitStatus left, ExitStatus right) {
  if (left == ExitStatus::partial && right != ExitStatus::complete) return right;
  if (right == ExitStatus::partial && left != ExitStatus::complete) return left;
  return std::max(left, right);
}

ExitStatus Interpreter::runLine(std::string_view line) {
  Settings settings = settings_;
  return guarded(settings, [&] {
    Words words;
    std::istringstream in{std::string(line)};
    for (std::string word; in >> std::quoted(word);) words.push_back(word);
    settings = settings.changedBy(words);
    if (words.empty()) return ExitStatus::complete;
    const auto call = findCall(words);
    if (!call) throw UsageError("there is no command '" + words[0] + "'");
    return run(*call->command, parseArguments(call->command->parameters, call->words), settings);
  });
}

ExitStatus Interpreter::run(const Command& command, const Arguments& arguments,
                            const Settings& settings) {
  Work work{settings.jobs, settings.memoryLimitBytes};
  Report report;
  WorkspaceInvocation bare{workspace_, arguments, work, report, settings.redact};
  if (command.runInWorkspace != nullptr) {
    command.runInWorkspace(bare);
  } else {
    Invocation invocation = bare.opened();
    command.run(invocation);
  }
  if (Session* session = workspace_.openSession()) session->collectDamage(work.diagnostics);
  switch (settings.format) {
    case Format::text: writeText(out_, report, false); break;
    case Format::json: writeJson(out_, report, work.diagnostics); break;
    case Format::csv: writeCsv(out_, report); break;
  }
  if (!out_.flush()) throw Unanswerable("cannot write the answer");
  for (const Diagnostic& each : work.diagnostics)
    if (!settings.quiet)
      errors_ << "jddr: " << (each.address ? hex(*each.address) + ": " : "")
              << printable(each.message) << '\n';
  if (report.failed()) return ExitStatus::failed;
  return work.diagnostics.complete() ? ExitStatus::complete : ExitStatus::partial;
}

ExitStatus Interpreter::guarded(const Settings& settings, const std::function<ExitStatus()>& step) {
  Diagnostics failure;
  ExitStatus status = ExitStatus::unanswerable;
  try {
    return step();
  } catch (const UsageError& error) {
    failure.add(error.what());
    status = ExitStatus::usage;
  } catch (const CorruptData& damage) {
    failure.add(damage.address(), hex(damage.address()) + ": " + damage.what());
  } catch (const std::exception& error) {
    failure.add(error.what());
  }
  if (settings.format == Format::json) writeJson(out_, Report(), failure);
  errors_ << "jddr: " << printable(failure[0].message) << '\n';
  return status;
}

}  // namespace jddr
