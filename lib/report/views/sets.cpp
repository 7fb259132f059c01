#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kSetTextRows = 40;
// Text leaves out the branches that have less than this part of the set, once it is long.
constexpr uint64_t kShownParts = 100;

template <class Row>
void drawSetSize(const Canvas& out, const answers::OfSet<Row>& set) {
  out->set("set",
           Value::Record{
               {"instances", set.live.instances}, {"bytes", set.live.bytes}, {"dead", set.dead}});
  out->fact("Set",
            fmt::format("{} of {}{}", countOf(set.live.instances, "live object"),
                        humanBytes(set.live.bytes),
                        set.dead == 0 ? "" : fmt::format(", and {} dead", withCommas(set.dead))));
  out->line();
}

}  // namespace

void draw(const Canvas& out, answers::OfSet<MergedStep> paths) {
  drawSetSize(out, paths);
  const auto data = [](const MergedStep& each) -> Table::Row {
    return {each.depth,   each.link,    each.className,
            each.members, each.objects, Value::Hex{each.example}};
  };
  std::vector<MergedStep> shown = paths.rows;
  if (shown.size() > kSetTextRows)
    std::erase_if(shown, [&](const MergedStep& each) {
      return each.members * kShownParts < paths.live.instances;
    });
  const size_t hidden = paths.rows.size() - shown.size();
  out->set("steps",
           out.limited(Table::of({"depth", "field", "class", "members", "objects", "example"},
                                 std::move(paths.rows), data))
               .toValue());
  const auto text = [](const MergedStep& each) -> Table::Row {
    return {each.members, each.objects, Value::Hex{each.example},
            fmt::format("{}{}{} {}", std::string(size_t{each.depth} * 2, ' '), each.link,
                        each.depth == 0 ? ":" : " ->", each.className)};
  };
  out->show(
      out.limited(Table::of({"members", "objects", "example", "path"}, std::move(shown), text),
                  2 * kSetTextRows));
  if (hidden != 0)
    out->print<Style::faint>("({} with under 1% of the set; --json has all)",
                             countOf(hidden, "more step"));
}

void draw(const Canvas& out, answers::OfSet<ReferrerGroup> referrers) {
  drawSetSize(out, referrers);
  const auto row = [](const ReferrerGroup& each) -> Table::Row {
    return {each.references, each.referrers, each.className,          each.field,
            each.isStatic,   each.strong,    Value::Hex{each.example}};
  };
  out.table("groups", {"references", "referrers", "class", "field", "static", "strong", "example"},
            std::move(referrers.rows), row, kSetTextRows);
}

void draw(const Canvas& out, answers::OfSet<DominatorGroup> dominators) {
  drawSetSize(out, dominators);
  const auto row = [](const DominatorGroup& each) -> Table::Row {
    return {each.members.instances,          Value::Size{each.members.bytes},
            Value::Size{each.retainedBytes}, each.dominators,
            Value::address(each.example),    Value::textOrNull(each.className)};
  };
  out.table("groups", {"members", "bytes", "retained_bytes", "dominators", "example", "class"},
            std::move(dominators.rows), row, kSetTextRows);
}

}  // namespace jddr
