#include "commands/command.h"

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
  if (!value) throw UsageError(fmt::format("{} must be {}, not '{}'", name, expected, *text));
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

Table Invocation::limited(Table table, size_t defaultTextRows) const {
  const std::optional<uint64_t> limit = arguments.count(kLimitOption.name);
  if (!limit) {
    table.textRows = defaultTextRows;
  } else if (*limit != 0) {
    table.rowCount = std::min<size_t>(table.rowCount, *limit);
  }
  return table;
}

Invocation WorkspaceInvocation::opened() const {
  return {workspace.session(work), arguments, work, report, redact};
}

}  // namespace jddr
