#include "support/hotspot/vm_tables.h"

#include <sstream>

namespace jddr::test::hotspot {
namespace {

bool takePrefix(std::string& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  if (present) text.erase(0, prefix.size());
  return present;
}

}  // namespace

VmTables::VmTables(MemoryImage& image) : image_(image), word_(image.target().pointerSize) {
  types_ = {
      {"bool", {"", 1, true}},     {"u1", {"", 1, true, true}}, {"u2", {"", 2, true, true}},
      {"u4", {"", 4, true, true}}, {"int", {"", 4, true}},      {"size_t", {"", word_, true, true}},
      {"jint", {"", 4}},           {"jlong", {"", 8}},          {"address", {"", word_}},
      {"oop", {"", word_}},        {"OopHandle", {"", word_}}};
}

uint64_t VmTables::sizeOf(const std::string& type) const {
  return type.ends_with('*') ? word_ : types_.at(type).bytes;
}

void VmTables::type(const std::string& name, const std::string& members) {
  const std::string own = name.substr(0, name.find(" : "));
  Type& type = types_[own];
  if (own != name) type = {name.substr(own.size() + 3), sizeOf(name.substr(own.size() + 3))};
  std::istringstream list(members);
  for (std::string each; std::getline(list >> std::ws, each, ';');) {
    Member member;
    member.hidden = takePrefix(each, "hidden ");
    member.isStatic = takePrefix(each, "static ");
    member.type = each.substr(0, each.rfind(' '));
    const uint64_t bytes = sizeOf(member.type);
    if (member.isStatic) {
      member.place = image_.allocate(bytes);
    } else {
      member.place = alignUp(type.bytes, std::min<uint64_t>(bytes, word_));
      type.bytes = member.place + bytes;
    }
    members_[own + "::" + each.substr(each.rfind(' ') + 1)] = member;
  }
  type.bytes = alignUp(type.bytes, word_);
}

void VmTables::constants(const std::string& scope, const std::map<std::string, int64_t>& values) {
  for (const auto& [name, value] : values) constants_[scope + name] = value;
}

Address VmTables::make(const std::string& type, uint64_t extraBytes) {
  return image_.allocate(sizeOf(type) + extraBytes);
}

void VmTables::set(Address instance, const std::string& member, uint64_t value) {
  const Member& found = members_.at(member);
  image_.write(instance + found.place, value, static_cast<unsigned>(sizeOf(found.type)));
}

// The columns are stored last first, so that only a reader that asks for their offsets succeeds.
void VmTables::publishTable(const std::string& kind, const std::vector<Column>& columns,
                            const std::vector<Row>& rows) {
  const auto exportValue = [&](const std::string& suffix, uint64_t value, unsigned bytes) {
    image_.write(exports_["gHotSpotVM" + kind + suffix] = image_.allocate(8), value, bytes);
  };
  const uint64_t stride = columns.size() * 8;
  const Address table = image_.allocate((rows.size() + 1) * stride);
  exportValue("s", table, word_);
  exportValue("EntryArrayStride", stride, 8);
  for (size_t column = 0; column < columns.size(); ++column) {
    const uint64_t offset = stride - 8 * (column + 1);
    exportValue("Entry" + columns[column].name + "Offset", offset, 8);
    for (size_t row = 0; row < rows.size(); ++row)
      image_.write(table + row * stride + offset, rows[row][column], columns[column].bytes);
  }
}

std::map<std::string, Address, std::less<>> VmTables::publish() {
  std::vector<Row> types;
  std::vector<Row> fields;
  std::vector<Row> ints;
  std::vector<Row> longs;
  for (const auto& [name, type] : types_)
    types.push_back(
        {text(name), text(type.super), name == "oop", type.isInteger, type.isUnsigned, type.bytes});
  for (const auto& [name, member] : members_) {
    if (member.hidden) continue;
    const size_t scope = name.rfind("::");
    fields.push_back({text(name.substr(0, scope)), text(name.substr(scope + 2)), text(member.type),
                      member.isStatic, member.isStatic ? 0 : member.place,
                      member.isStatic ? member.place : 0});
  }
  for (const auto& [name, value] : constants_)
    (value == static_cast<int32_t>(value) ? ints : longs)
        .push_back({text(name), static_cast<uint64_t>(value)});
  publishTable("Type",
               {{"TypeName", word_},
                {"SuperclassName", word_},
                {"IsOopType", 4},
                {"IsIntegerType", 4},
                {"IsUnsigned", 4},
                {"Size", 8}},
               types);
  publishTable("Struct",
               {{"TypeName", word_},
                {"FieldName", word_},
                {"TypeString", word_},
                {"IsStatic", 4},
                {"Offset", 8},
                {"Address", word_}},
               fields);
  publishTable("IntConstant", {{"Name", word_}, {"Value", 4}}, ints);
  publishTable("LongConstant", {{"Name", word_}, {"Value", 8}}, longs);
  return exports_;
}

}  // namespace jddr::test::hotspot
