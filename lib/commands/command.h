#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/session.h"
#include "report/report.h"

namespace jddr {

/// An option or a positional argument of a command.
struct Parameter {
  enum class Count { optional, required, any };

  /// "--class" or "-o,--output" for an option, known by its last spelling; else as "ADDRESS".
  std::string_view name;
  std::string_view valueName;  ///< Of an option. Empty for a flag.
  std::string_view help;
  Count count = Count::optional;
};

constexpr Parameter kLimitOption{"--limit", "N", "Give at most N rows; 0 gives all"};

/// What the user gave for each parameter, by its name. Bad values throw UsageError.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  explicit Arguments(Values values = {}) : values_(std::move(values)) {}

  bool has(std::string_view name) const { return values_.contains(name); }
  std::vector<std::string> all(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;
  std::optional<uint64_t> count(std::string_view name) const;
  std::optional<uint64_t> byteSize(std::string_view name) const;

 private:
  Values values_;
};

/// One run of one command.
struct Invocation {
  Session& session;
  Arguments arguments;
  Work& work;
  Report& report;
  /// Leave out string and array contents, property values and the command line.
  bool redact = false;

  const Jvm& jvm() const { return session.jvm(); }
  /// The value of an address parameter that was given: hexadecimal, or an expression.
  Address address(std::string_view name) const;
  /// Applies --limit to every format. Without it, only text is cut, to `defaultTextRows`.
  Table limited(Table table, size_t defaultTextRows = SIZE_MAX) const;
};

class Workspace;

/// One run of a command that acts on the shell, or that opens its dumps itself.
struct WorkspaceInvocation {
  Workspace& workspace;
  Arguments arguments;
  Work& work;
  Report& report;
  bool redact = false;

  /// The same run on the workspace's dump. Throws Unanswerable if that cannot be opened.
  Invocation opened() const;
};

struct Command {
  std::string_view name;  ///< Lower case. It may be two words, as "info class".
  std::string_view summary;
  std::vector<Parameter> parameters;
  std::string_view example;  ///< As typed in the REPL.
  void (*run)(Invocation&);
  std::vector<std::string_view> aliases = {};
  void (*runInWorkspace)(WorkspaceInvocation&) = nullptr;  ///< In place of `run`.
};

using Commands = std::vector<Command>;

struct CommandGroup {
  std::string_view title;
  Commands commands;
};

/// The one table: dispatch, help, completion and the manual all read it.
const std::vector<CommandGroup>& commandTable();

}  // namespace jddr
