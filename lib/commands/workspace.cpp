#include "commands/workspace.h"

#include <filesystem>
#include <fstream>

#include "commands/parsing.h"

namespace jddr {

Session& Workspace::session(Work& work) {
  if (session_ == nullptr) {
    if (path_.empty()) throw Unanswerable("no dump is open; 'open FILE' opens one");
    open(path_, work);
  }
  sessionUsed_ = true;
  return *session_;
}

void Workspace::open(const std::string& path, Work& work) {
  owned_ = std::make_unique<Session>(path, options_, work);
  session_ = owned_.get();
  path_ = std::filesystem::absolute(path);  // `cd` must not change which file this is.
  bookmarks = {};
}

void Workspace::close() {
  owned_.reset();
  session_ = nullptr;
  path_.clear();
  bookmarks = {};
}

void Workspace::run(const Command& command, const Arguments& arguments, Work& work, Report& report,
                    bool redact) {
  for (const Parameter& parameter : command.parameters)
    if (parameter.valueName.starts_with("FILE"))
      for (const std::string& path : arguments.all(keyOf(parameter))) refuseIfDump(path);
  if (session_ != nullptr && sessionUsed_) {
    Diagnostics ofFailedCommand;
    session_->collectDamage(ofFailedCommand);
  }
  sessionUsed_ = false;
  WorkspaceInvocation bare{*this, arguments, work, report, redact, command.needs};
  if (command.runInWorkspace != nullptr) {
    command.runInWorkspace(bare);
  } else {
    Invocation invocation = bare.opened();
    command.run(invocation);
  }
  if (sessionUsed_) session_->collectDamage(work.diagnostics);
}

std::shared_ptr<std::ostream> Workspace::openOutput(const std::string& path, bool append) const {
  refuseIfDump(path);
  auto file = std::make_shared<std::ofstream>(path, append ? std::ios::app : std::ios::trunc);
  if (!*file) throw UsageError("cannot write {}: {}", path, strerror(errno));
  return file;
}

void Workspace::refuseIfDump(const std::string& path) const {
  std::error_code eitherIsMissing;
  if (std::filesystem::equivalent(path, DumpName(path_).file, eitherIsMissing))
    throw UsageError("{} is the dump itself; name another file", path);
}

}  // namespace jddr
