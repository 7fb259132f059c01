
#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

std::string_view stateOfMapping(const Segment& segment) {
  if (segment.cutBytes > 0) return "truncated";
  if (segment.saved.size() == segment.range.size()) return "saved";
  return segment.saved.empty() ? "left out" : "partly saved";
}

}  // namespace

void draw(const Canvas& out, std::vector<answers::ModuleDetail> modules) {
  const auto row = [](const answers::ModuleDetail& each) -> Table::Row {
    return {each.name(),
            Value::Hex{each.range.start},
            Value::Size{each.range.size()},
            Value::textOrNull(each.buildId),
            each.fileAtHand,
            each.path};
  };
  out.table("modules", {"name", "base", "bytes", "build_id", "file_at_hand", "path"},
            std::move(modules), row);
}

void draw(const Canvas& out, std::vector<answers::Mapping> maps) {
  const auto row = [](const answers::Mapping& each) -> Table::Row {
    const std::string permissions{each.readable ? 'r' : '-', each.writable ? 'w' : '-',
                                  each.executable ? 'x' : '-'};
    return {Value::Hex{each.range.start},
            Value::Hex{each.range.end},
            each.hasPermissions ? Value(permissions) : Value(),
            Value::Size{each.range.size()},
            Value::Size{each.saved.size()},
            stateOfMapping(each),
            Value::textOrNull(each.path)};
  };
  out.table("maps", {"start", "end", "permissions", "bytes", "saved_bytes", "state", "path"},
            std::move(maps), row);
}

void draw(const Canvas& out, answers::Flags flags) {
  const auto row = [out](const VmFlag& flag) {
    return Table::Row{flag.name, flag.origin, out.shown(flag.value)};
  };
  out.table("flags", {"name", "origin", "value"}, std::move(flags.flags), row, flags.notable);
}

void draw(const Canvas& out, answers::Properties properties) {
  const auto row = [out](const auto& each) {
    return Table::Row{each.first, out.value(each.second)};
  };
  out->table("properties", Table::of({"name", "value"}, std::move(properties), row));
}

}  // namespace jddr
