#include "commands/invocation.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/workspace.h"

namespace jddr {
namespace {

std::optional<uint64_t> parsedArgument(std::string_view name,
                                       const std::optional<std::string>& text,
                                       std::optional<uint64_t> (*parse)(std::string_view),
                                       std::string_view expected) {
  if (!text) return std::nullopt;
  const auto value = parse(*text);
  if (!value) throw UsageError("{} must be {}, not '{}'", name, expected, *text);
  return value;
}

}  // namespace

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::optional<uint64_t> Arguments::count(std::string_view name) const {
  return parsedArgument(name, text(name), parseCount, "a whole number");
}

std::optional<uint64_t> Arguments::byteSize(std::string_view name) const {
  return parsedArgument(name, text(name), parseByteSize, "a size such as 4096, 512m or 2GiB");
}

Address Invocation::address(std::string_view name) const {
  return evaluate(session, arguments.text(name).value_or("")).value;
}

std::optional<Address> Invocation::addressIfAny(std::string_view name) const {
  return has(name) ? std::optional(address(name)) : std::nullopt;
}

size_t Invocation::choose(std::string_view name, std::string given,
                          const std::vector<std::string_view>& names) {
  std::ranges::replace(given, '-', '_');
  for (size_t index = 0; index < names.size(); ++index)
    if (equalsIgnoringCase(given, names[index])) return index;
  throw UsageError("{} must be one of {}, not '{}'", name, fmt::join(names, ", "), given);
}

Invocation WorkspaceInvocation::opened() const {
  Session& session = workspace.session(work).answering(needs);
  if (!needs.empty()) session.source().require(needs);
  return {session, arguments, work, report, redact};
}

Command newCommand(std::string_view name, std::string_view summary,
                   std::vector<Parameter> parameters, std::string_view example,
                   std::variant<void (*)(Invocation&), void (*)(WorkspaceInvocation&)> run,
                   std::vector<Evidence> needs, std::vector<std::string_view> aliases) {
  return {name,
          summary,
          std::move(parameters),
          example,
          run.index() == 0 ? std::get<0>(run) : nullptr,
          std::move(aliases),
          run.index() == 1 ? std::get<1>(run) : nullptr,
          std::move(needs)};
}

std::vector<std::string> spellingsIn(const std::vector<CommandGroup>& groups) {
  std::vector<std::string> spellings;
  for (const CommandGroup& group : groups) {
    for (const Command& command : group.commands) {
      spellings.emplace_back(command.name);
      spellings.insert(spellings.end(), command.aliases.begin(), command.aliases.end());
    }
  }
  return spellings;
}

}  // namespace jddr
