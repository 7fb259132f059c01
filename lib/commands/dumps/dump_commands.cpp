#include "commands/dumps/dump_commands.h"

#include "base/text.h"
#include "commands/dumps/info.h"

namespace jddr {
namespace {

void listDumpModules(Invocation& invocation) {
  const AddressSpace& memory = invocation.session.memory();
  const std::string wanted = toLower(invocation.arguments.text("NAME").value_or(""));
  std::vector<Table::Row> rows;
  for (const Module& module : modulesFromFiles(memory)) {
    if (!matchesWildcard("*" + wanted + "*", toLower(module.path))) continue;
    rows.push_back({module.name(), Value::Hex{module.range.start}, Value::Size{module.range.size()},
                    Value::textOrNull(module.buildId), memory.matchingFile(module).has_value(),
                    module.path});
  }
  invocation.report.table(
      "modules",
      invocation.limited(Table::of({"name", "base", "bytes", "build_id", "file_at_hand", "path"},
                                   std::move(rows), std::identity())));
}

/// gcore writes no segment for a mapping that it leaves out, but still lists its file.
std::vector<Segment> allMappingsOf(const Dump& dump) {
  std::vector<Segment> mappings = dump.segments;
  for (const FileMapping& each : dump.fileMappings)
    if (findByAddress(dump.segments, each.range.start) == nullptr)
      mappings.push_back({.range = each.range, .readable = false});
  std::ranges::sort(mappings, {}, &Segment::range);
  return mappings;
}

std::string_view stateOfMapping(const Segment& segment) {
  if (segment.cutBytes > 0) return "truncated";
  if (segment.saved.size() == segment.range.size()) return "saved";
  return segment.saved.empty() ? "left out" : "partly saved";
}

Table::Row rowOfMapping(const AddressSpace& memory, const Segment& segment) {
  const Address start = segment.range.start;
  const FileMapping* file = findByAddress(memory.dump().fileMappings, start);
  const Module* module = memory.moduleAt(start);
  const std::string permissions{segment.readable ? 'r' : '-', segment.writable ? 'w' : '-',
                                segment.executable ? 'x' : '-'};
  const bool permissionsKnown = findByAddress(memory.dump().segments, start) != nullptr;
  return {Value::Hex{start},
          Value::Hex{segment.range.end},
          permissionsKnown ? Value(permissions) : Value(),
          Value::Size{segment.range.size()},
          Value::Size{segment.saved.size()},
          stateOfMapping(segment),
          file != nullptr     ? Value(file->path)
          : module != nullptr ? Value(module->path)
                              : Value()};
}

void listDumpMappings(Invocation& invocation) {
  const AddressSpace& memory = invocation.session.memory();
  std::vector<Segment> mappings = allMappingsOf(memory.dump());
  if (invocation.arguments.has("ADDRESS")) {
    const Address address = invocation.address("ADDRESS");
    std::erase_if(mappings, [&](const Segment& each) { return !each.range.contains(address); });
  }
  invocation.report.table(
      "maps", invocation.limited(Table::of(
                  {"start", "end", "permissions", "bytes", "saved_bytes", "state", "path"},
                  std::move(mappings),
                  [&memory](const Segment& each) { return rowOfMapping(memory, each); })));
}

}  // namespace

Commands dumpCommands() {
  return {
      {"info",
       "The process, its VM, and which commands this dump can answer",
       {},
       "info",
       reportInfo},
      {"modules",
       "The executable and its libraries, with their build-ids",
       {{"NAME", "", "Only those whose path has this in it"}, kLimitOption},
       "modules libjvm",
       listDumpModules},
      {"maps",
       "The process's memory, and how much of each mapping the dump has",
       {{"ADDRESS", "", "Only the mapping that holds this address"}, kLimitOption},
       "maps",
       listDumpMappings},
  };
}

}  // namespace jddr
