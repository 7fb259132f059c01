#include "commands/graph/waste_command.h"

#include "analysis/graph/waste.h"
#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "jdk/object_reader.h"

namespace jddr {
namespace {

constexpr size_t kWasteTextRows = 15;
constexpr uint64_t kShownCharacters = 200;

/// Adds a heading and a table, and returns the bytes that the groups waste.
template <class Group, class Row>
uint64_t reportWaste(Invocation& call, const std::string& key, const std::string& title,
                     std::vector<std::string> columns, std::vector<Group> groups, const Row& row) {
  uint64_t bytes = 0;
  for (const Group& group : groups) bytes += group.wastedBytes;
  if (!call.report.blocks().empty()) call.report.line();
  call.report.line(title + " waste " + humanBytes(bytes), Style::heading);
  call.report.table(
      key, call.limited(Table::of(std::move(columns), std::move(groups), row), kWasteTextRows));
  return bytes;
}

uint64_t reportDuplicateStrings(Invocation& call, const Marking& marking) {
  const auto row = [&marking, reader = ObjectReader(call.jvm()),
                    redact = call.redact](const DuplicateStrings& group) -> Table::Row {
    const Object string = marking.graph().object(group.example);
    return {Value::address(string.address), group.copies, Value::Size{group.wastedBytes},
            reader.textLength(string),
            redact ? Value() : Value(reader.text(string, kShownCharacters))};
  };
  return reportWaste(call, "duplicate_strings", "Duplicate strings",
                     {"address", "copies", "wasted_bytes", "length", "text"},
                     findDuplicateStrings(marking, call.work), row);
}

uint64_t reportWastefulCollections(Invocation& call, const Marking& marking) {
  const auto row = [](const WastefulCollections& group) -> Table::Row {
    return {group.klass->name, group.isEmpty ? "empty" : "sparse", group.instances,
            Value::Size{group.wastedBytes}, Value::address(group.worst)};
  };
  return reportWaste(call, "collections", "Empty and sparse collections",
                     {"class", "kind", "instances", "wasted_bytes", "worst"},
                     findWastefulCollections(marking, call.work), row);
}

void listWaste(Invocation& call) {
  const Marking& marking = markingOf(call.session, call.work);
  const bool strings = call.arguments.has("--strings");
  const bool collections = call.arguments.has("--collections");
  Value::Record total;
  if (strings || !collections)
    total.emplace_back("duplicate_string_bytes", reportDuplicateStrings(call, marking));
  if (collections || !strings)
    total.emplace_back("collection_bytes", reportWastefulCollections(call, marking));
  call.report.set("total", std::move(total));
}

}  // namespace

Command wasteCommand() {
  return {"waste",
          "Find duplicate strings, and empty or sparse collections",
          {{"--strings", "", "Only duplicate strings"},
           {"--collections", "", "Only collections"},
           kLimitOption},
          "waste --limit 30",
          listWaste};
}

}  // namespace jddr
