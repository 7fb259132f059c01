#pragma once

#include <memory>
#include <string>

#include "commands/session.h"

namespace jddr {

/// What lasts from one command to the next.
class Workspace {
 public:
  /// The dump at `path` is opened when a command first needs it.
  Workspace(std::string path, OpenOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}
  /// Works on a session that the caller keeps.
  explicit Workspace(Session& session)
      : path_(session.dump().path), options_(session.options()), session_(&session) {}

  const std::string& path() const { return path_; }
  const OpenOptions& options() const { return options_; }

  /// Throws Unanswerable if the file is no dump that we read.
  Session& session(Work& work);
  /// Null until a command has needed the dump.
  Session* openSession() const { return session_; }

 private:
  std::string path_;
  OpenOptions options_;
  std::unique_ptr<Session> owned_;
  Session* session_ = nullptr;
};

}  // namespace jddr
