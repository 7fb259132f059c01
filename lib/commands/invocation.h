#pragma once

#include <map>

#include "analysis/answers/inquiry.h"
#include "report/canvas.h"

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
constexpr Parameter kLiveOnlyOption{"--live", "",
                                    "Count only the objects that are still reachable"};
constexpr Parameter kVirtualOption{"--virtual", "",
                                   "Include virtual threads, which may walk the heap"};
constexpr Parameter kHiddenOption{"--hidden", "",
                                  "Include the frames that Thread.getStackTrace() hides"};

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
  bool redact = false;  ///< For the writers.

  const Jvm& jvm() const { return session.jvm(); }
  operator Inquiry() const { return {session, work}; }

  bool has(std::string_view name) const { return arguments.has(name); }
  std::string text(std::string_view name, const char* otherwise = "") const {
    return arguments.text(name).value_or(otherwise);
  }
  std::optional<uint64_t> limit() const { return arguments.count(kLimitOption.name); }
  /// The value of an address parameter that was given: hexadecimal, or an expression.
  Address address(std::string_view name) const;
  std::optional<Address> addressIfAny(std::string_view name) const;
  /// The values of an option that takes the nameOf() one of `known`.
  template <class Choice, size_t Count>
  std::vector<Choice> choices(std::string_view name, const std::array<Choice, Count>& known) const {
    std::vector<std::string_view> names(Count);
    std::ranges::transform(known, names.begin(), [](Choice each) { return nameOf(each); });
    std::vector<Choice> chosen;
    for (const std::string& each : arguments.all(name))
      chosen.push_back(known[choose(name, each, names)]);
    return chosen;
  }

  Canvas canvas() const { return Canvas(report, redact, limit()); }
  template <class Answer>
  void show(Answer answer) const {
    draw(canvas(), std::move(answer));
  }
  /// As Canvas::limited().
  Table limited(Table table, size_t defaultTextRows = SIZE_MAX) const {
    return canvas().limited(std::move(table), defaultTextRows);
  }

 private:
  static size_t choose(std::string_view name, std::string given,
                       const std::vector<std::string_view>& names);
};

class Workspace;

/// One run of a command that acts on the shell, or that opens its dumps itself.
struct WorkspaceInvocation {
  Workspace& workspace;
  Arguments arguments;
  Work& work;
  Report& report;
  bool redact = false;
  std::span<const Evidence> needs = {};

  /// The same run on the workspace's dump. Throws Unanswerable if that cannot be opened, or is of a
  /// kind that lacks what the command needs.
  Invocation opened() const;
  template <class Answer>
  void show(Answer answer) const {
    draw(Canvas(report, redact), std::move(answer));
  }
};

struct Command {
  std::string_view name;  ///< Lower case. It may be two words, as "info class".
  std::string_view summary;
  std::vector<Parameter> parameters;
  std::string_view example;  ///< As typed in the REPL.
  void (*run)(Invocation&);
  std::vector<std::string_view> aliases = {};
  void (*runInWorkspace)(WorkspaceInvocation&) = nullptr;  ///< In place of `run`.
  std::vector<Evidence> needs = {};
};

Command newCommand(std::string_view name, std::string_view summary,
                   std::vector<Parameter> parameters, std::string_view example,
                   std::variant<void (*)(Invocation&), void (*)(WorkspaceInvocation&)> run,
                   std::vector<Evidence> needs = {}, std::vector<std::string_view> aliases = {});

using Commands = std::vector<Command>;

struct CommandGroup {
  std::string_view title;
  Commands commands;
};

/// Every name and alias.
std::vector<std::string> spellingsIn(const std::vector<CommandGroup>& groups);

}  // namespace jddr
