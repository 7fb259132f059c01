#include <numeric>

#include "base/text.h"
#include "report/html/page_data.h"

namespace jddr {
namespace {

constexpr size_t kPortraitsKibibytes = 1300, kTilesKibibytes = 450, kClassesKibibytes = 500;
constexpr size_t kRegionsKibibytes = 200, kTableKibibytes = 60;
constexpr size_t kHeldClasses = 8, kPortraitMembers = 60;

Value holdsValue(PageData& page, const Histogram& holds) {
  const auto row = [&](const HistogramRow& each) {
    return Value::List{page.text(each.name), each.tally.instances, each.tally.bytes};
  };
  return Value::Record{{"items", Value::listOf(firstOf(holds.rows, kHeldClasses), row)},
                       {"left_out", holds.rows.size() - firstOf(holds.rows, kHeldClasses).size()}};
}

Value leaksValue(PageData& page, const answers::Leaks& leaks) {
  const auto suspect = [&](size_t index) {
    const LeakSuspect& each = leaks.suspects[index];
    const auto path = [&](const Canvas& out) {
      drawPath(out, leaks.rootDescriptions[index], each.path);
    };
    return Value::Record{{"address", Value::address(each.object.address)},
                         {"class", page.text(each.object.klass->name)},
                         {"instances", each.instances},
                         {"retained_bytes", each.retainedBytes},
                         {"share", each.share},
                         {"summary", page.text(each.summary)},
                         {"holds", holdsValue(page, each.holds)},
                         {"path", page.lines(path)}};
  };
  return Value::Record{{"live_bytes", leaks.liveHeap.bytes},
                       {"suspects", page.list(kTableKibibytes, leaks.suspects.size(), suspect)}};
}

Value growthValue(PageData& page, const answers::Growth& growth) {
  const auto klass = [&](const ClassGrowth& each) {
    return Value::List{page.text(each.name), each.instancesDelta(), each.bytesDelta(),
                       each.after.bytes};
  };
  const auto holder = [&](const answers::HolderGrowth& each) {
    return Value::List{page.text(each.path), each.delta(), each.after};
  };
  return Value::Record{
      {"since", growth.since},
      {"live", growth.live},
      {"before_bytes", growth.classes.total.before.bytes},
      {"after_bytes", growth.classes.total.after.bytes},
      {"classes", page.list(kTableKibibytes, growth.classes.classes, klass)},
      {"holders", growth.holders ? page.list(kTableKibibytes, *growth.holders, holder) : Value()}};
}

/// Largest first, which puts each after its parent, so that the list can be cut anywhere.
Value tilesValue(PageData& page, const std::vector<Tile>& tiles,
                 const std::vector<Address>& objects) {
  std::vector<size_t> order(tiles.size()), places(tiles.size()), parents(tiles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t index) { return tiles[index].retainedBytes; });
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (size_t index = 0; index < tiles.size(); ++index)
    for (const uint32_t child : tiles[index].children) parents[child] = places[index];
  return page.list(kTilesKibibytes, order, [&](size_t index) {
    const Tile& tile = tiles[index];
    return Value::List{page.text(tile.name), page.text(tile.field),          tile.retainedBytes,
                       parents[index],       Value::address(objects[index]), tile.address == 0};
  });
}

Value heapGroupsValue(PageData& page,
                      const std::map<GroupBy, std::vector<answers::HeapGroup>>& groups) {
  const auto row = [&](const answers::HeapGroup& each) {
    const Tally live = each.live.value_or(Tally());
    return Value::List{page.text(each.name),
                       each.all.instances,
                       each.all.bytes,
                       live.instances,
                       live.bytes,
                       each.retainedBytes,
                       Value::address(each.largest)};
  };
  const std::vector<answers::HeapGroup>& classes = groups.at(GroupBy::klass);
  Value::Record keys{{"has_live", !classes.empty() && classes.front().live.has_value()}};
  for (const auto& [by, rows] : groups)
    keys.emplace_back(
        nameOf(by),
        page.list(by == GroupBy::klass ? kClassesKibibytes : kTableKibibytes, rows, row));
  return keys;
}

/// Its fields, then its first elements or entries: a name, a value, and what that refers to.
Value membersValue(PageData& page, const answers::ObjectDetail& object) {
  const Canvas& out = page.out();
  Value::List rows;
  const auto add = [&](const std::string& name, const std::string& value, Address target = 0) {
    if (rows.size() < kPortraitMembers)
      rows.emplace_back(Value::List{page.text(name), page.text(value), Value::address(target)});
  };
  const auto addMember = [&](const std::string& name, const answers::Member& member) {
    add(name, out.shown(member.summary),
        member.value.type == JavaType::reference ? member.value.address() : 0);
  };
  uint64_t total = object.fields.size();
  for (const answers::Member& each : object.fields) addMember(each.field->name, each);
  if (const answers::Contents* contents = out.shown(object.contents)) {
    const bool isText = contents->text || contents->arrayText;
    if (isText) add("text", out.shown(contents->arrayText.value_or(contents->textStart)));
    for (size_t index = 0; index < contents->members.size() && !isText; ++index)
      addMember(fmt::format("[{}]", contents->isMap ? out.shown(contents->members[index].keySummary)
                                                    : std::to_string(index)),
                contents->members[index]);
    total += isText ? 1 : contents->size.value_or(object.length);
  }
  const uint64_t leftOut = total - std::min<uint64_t>(total, rows.size());
  return Value::Record{{"items", std::move(rows)}, {"left_out", leftOut}};
}

Value portraitValue(PageData& page, const answers::Portrait& portrait) {
  const auto path = [&](const Canvas& out) {
    if (portrait.path) return drawPath(out, portrait.root, *portrait.path);
    out->print("... more than {} steps from a root", answers::Portrait::kMaxSteps);
  };
  return Value::Record{
      {"address", Value::Hex{portrait.address}},
      {"name", page.text(displayNameOf(portrait, portrait.mirrored))},
      {"bytes", portrait.bytes},
      {"retained_bytes", portrait.retainedBytes},
      {"members", portrait.detail ? membersValue(page, *portrait.detail) : Value()},
      {"holds", holdsValue(page, portrait.holds)},
      {"path", page.lines(path)}};
}

Value regionsValue(PageData& page, const answers::Regions& regions) {
  const auto sizeOf = [](const RegionUsage& usage) {
    return usage.objectBytes + usage.freeBytes + usage.overheadBytes + usage.unknownBytes;
  };
  const auto kind = [&](const answers::KindOfRegion& each) {
    return Value::List{page.text(each.kind), each.regions, sizeOf(each.usage),
                       each.usage.objectBytes, each.usage.unknownBytes};
  };
  const auto region = [&](size_t index) {
    const RegionUsage& usage = regions.usage[index];
    return Value::List{page.text(regions.regions[index].kind),
                       Value::Hex{regions.regions[index].range.start}, sizeOf(usage),
                       usage.objectBytes, usage.unknownBytes};
  };
  return Value::Record{{"kinds", Value::listOf(regions.kinds, kind)},
                       {"regions", page.list(kRegionsKibibytes, regions.regions.size(), region)}};
}

Value nativeValue(PageData& page, const answers::Native& native) {
  const auto part = [&](const FootprintPart& each) {
    return Value::List{page.text(each.label), each.bytes};
  };
  const auto held = [&](const HeldMemory& each) {
    return Value::List{page.text(each.holder.empty() ? "dead objects" : each.holder),
                       page.text(labelOfKey(nameOf(each.kind))), each.tally.instances,
                       each.tally.bytes};
  };
  return Value::Record{{"writable_bytes", native.writableBytes},
                       {"parts", Value::listOf(native.parts, part)},
                       {"held", page.list(kTableKibibytes / 4, native.held, held)}};
}

}  // namespace

Value::Record memoryKeys(PageData& page, const answers::Overview& overview) {
  const auto with = [&](auto* convert) { return std::bind_front(convert, std::ref(page)); };
  const auto tiles = [&](const std::vector<Tile>& all) {
    return tilesValue(page, all, overview.tileObjects);
  };
  return {{"leaks", page.part(overview.leaks, with(leaksValue))},
          {"growth", overview.growth ? growthValue(page, *overview.growth) : Value()},
          {"treemap", page.part(overview.treemap, tiles)},
          {"groups", page.part(overview.groups, with(heapGroupsValue))},
          {"portraits", page.list(kPortraitsKibibytes, overview.portraits, with(portraitValue))},
          {"regions", page.part(overview.regions, with(regionsValue))},
          {"native", page.part(overview.native, with(nativeValue))}};
}

}  // namespace jddr
