#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "commands/invocation.h"

namespace jddr {

/// A copy of everything that the shell prints, which `set logging` and -outfile turn on.
struct Transcript {
  std::string path;
  bool overwrite = false;
  std::shared_ptr<std::ostream> file;  ///< Null while logging is off.
  bool lost = false;                   ///< A write failed.
};

/// What commands that act on the shell share with it.
struct ShellState {
  std::vector<std::string> history;
  std::vector<std::string> nextLines;  ///< To be run as soon as this command ends.
  Transcript transcript;
  bool quit = false;
};

/// Where commands that continue another left off. It is forgotten with the dump.
struct Bookmarks {
  AddressRange hexdump;
  std::string searchPattern;  ///< Bytes.
  AddressRange unsearched;
  uint64_t searchAlignment = 1;
  uint64_t matchesPerSearch = 1;
  uint64_t bytesShownPerSearch = 0;
  std::string heapdumpPath;
};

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
  /// Keeps the present dump if the new one cannot be opened.
  void open(const std::string& path, Work& work);
  void close();

  /// Runs the command, and adds the dump's damage to `work` if the command used the dump.
  void run(const Command& command, const Arguments& arguments, Work& work, Report& report,
           bool redact);

  /// Throws UsageError if `path` is the dump or cannot be written.
  std::shared_ptr<std::ostream> openOutput(const std::string& path, bool append) const;

  ShellState shell;
  Bookmarks bookmarks;

 private:
  void refuseIfDump(const std::string& path) const;

  std::string path_;
  OpenOptions options_;
  std::unique_ptr<Session> owned_;
  Session* session_ = nullptr;
  bool sessionUsed_ = false;
};

}  // namespace jddr
