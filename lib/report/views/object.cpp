#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>

#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

using answers::Contents;
using answers::Member;

/// Draws one object as indented lines and as a record.
class ObjectView {
 public:
  ObjectView(const Canvas& out, unsigned depth) : out_(out), depth_(depth) {}

  Value::Record draw(const answers::ObjectDetail& object) && {
    record_ = {{"address", Value::Hex{object.address}},
               {"class", object.klass->name},
               {"bytes", object.bytes}};
    if (object.header) drawHeader(*object.header);
    drawFields(object.fields);
    if (object.klass->isArray()) record_.emplace_back("length", object.length);
    if (const Contents* contents = out_.shown(object.contents)) {
      if (contents->elements) drawElements(*contents, object);
      if (contents->text) drawText(out_.shown(*contents->text), out_.shown(contents->textStart));
      if (contents->size) drawEntries(*contents, *contents->size);
    }
    return std::move(record_);
  }

 private:
  void drawHeader(const ObjectHeader& header) {
    std::vector<std::string> parts = header.flags;
    parts.insert(parts.begin(), header.lock);
    if (header.age) parts.push_back(fmt::format("age {}", *header.age));
    if (header.identityHash) parts.push_back(fmt::format("identity hash {}", *header.identityHash));
    std::erase(parts, "");
    line(fmt::format("header {}: {}", hex(header.word), fmt::join(parts, ", ")), Style::faint);
    record_.emplace_back("header", Value::Record{{"word", Value::Hex{header.word}},
                                                 {"identity_hash", header.identityHash},
                                                 {"age", header.age},
                                                 {"lock", Value::textOrNull(header.lock)},
                                                 {"flags", Value::listOf(header.flags)}});
  }

  void drawFields(const std::vector<Member>& fields) {
    size_t nameWidth = 0;
    for (const Member& each : fields) nameWidth = std::max(nameWidth, each.field->name.size());
    const auto drawField = [&](const Member& each) {
      const Field& field = *each.field;
      Value::Record record{
          {"name", field.name}, {"type", typeNameOf(field)}, {"offset", offsetValue(field)}};
      if (field.hidden) record.emplace_back("hidden", true);
      drawMember(fmt::format("{}{:{}}", offsetLabel(field), field.name, nameWidth), each, record);
      return record;
    };
    record_.emplace_back("fields", Value::listOf(fields, drawField));
  }

  /// As text if that is what it holds, up to any zeros at its end, and else as a hex dump.
  void drawArrayText(const std::string& all, const Object& array) {
    const std::string text = all.substr(0, all.find_last_not_of('\0') + 1);
    const auto* start = reinterpret_cast<const llvm::UTF8*>(text.data());
    const auto* const end = start + text.size();
    // The last character may have been cut.
    const bool isText = !text.empty() &&
                        (llvm::isLegalUTF8String(&start, end) != 0 ||
                         (all.size() < array.length && end - start < 4)) &&
                        std::ranges::none_of(text, [](uint8_t each) {
                          return each < ' ' && each != '\n' && each != '\r' && each != '\t';
                        });
    if (isText || array.klass->elementType == JavaType::character)
      return line(fmt::format("\"{}\"", text));
    constexpr size_t kRowBytes = 16;
    for (size_t offset = 0; offset < all.size(); offset += kRowBytes) {
      std::string digits, letters;
      for (const char each : all.substr(offset, kRowBytes)) {
        digits += fmt::format("{:02x} ", static_cast<uint8_t>(each));
        letters += each >= ' ' && each <= '~' ? each : '.';
      }
      line(fmt::format("{:08x}  {:{}} {}", offset, digits, 3 * kRowBytes, letters));
    }
  }

  void drawElements(const Contents& contents, const Object& array) {
    const uint64_t length = array.length;
    Value::List opened;
    if (contents.arrayText && length != 0) drawArrayText(out_.shown(*contents.arrayText), array);
    for (size_t index = 0; index < contents.members.size() && !contents.arrayText; ++index) {
      Value::Record member;
      drawMember(fmt::format("[{}]", index), contents.members[index], member);
      if (contents.members[index].opened) opened.push_back(std::move(member.back().second));
    }
    drawRest(contents.arrayText ? contents.elementsInText : contents.membersInText, length);
    const auto element = [all = contents.elements](size_t index) { return valueOf((*all)[index]); };
    record_.emplace_back("elements", Value::LazyList{contents.elements->size(), element});
    if (!opened.empty()) record_.emplace_back("element_objects", std::move(opened));
  }

  void drawText(const std::string& text, const std::string& start) {
    record_.emplace_back("text", text);
    line(fmt::format("\"{}\"{}", start, start == text ? "" : "... (--limit 0 shows all)"));
  }

  void drawEntries(const Contents& contents, uint64_t size) {
    if (depth_ == 1) line(countOf(size, "entry", "entries") + ":");
    Value::List entries;
    for (const Member& each : contents.members) {
      const std::string key =
          contents.isMap ? out_.shown(each.keySummary) : fmt::to_string(entries.size());
      Value::Record entry;
      if (contents.isMap) entry = {{"key", Value::address(each.key)}, {"key_summary", key}};
      if (entries.size() < contents.membersInText) {
        drawMember("[" + key + "]", each, entry);
      } else {
        entry.emplace_back("value", valueOf(each.value));
        entry.emplace_back("summary", out_.shown(each.summary));
      }
      entries.emplace_back(std::move(entry));
    }
    drawRest(contents.membersInText, size);
    record_.emplace_back("size", size);
    record_.emplace_back("entries", std::move(entries));
  }

  void drawMember(const std::string& label, const Member& member, Value::Record& record) {
    const std::string summary = out_.shown(member.summary);
    record.emplace_back("value", valueOf(member.value));
    if (member.value.type != JavaType::reference || member.value.address() == 0)
      return line(label + " = " + summary);
    record.emplace_back("summary", summary);
    line(fmt::format("{} = {} {}", label, hex(member.value.address()), summary));
    if (member.opened)
      record.emplace_back("object", ObjectView(out_, depth_ + 1).draw(*member.opened));
  }

  void drawRest(uint64_t shown, uint64_t count) {
    if (shown < count)
      line(fmt::format("({} more; --limit N shows more, --limit 0 all)", withCommas(count - shown)),
           Style::faint);
  }

  void line(const std::string& text, Style style = Style::plain) {
    out_->line(std::string(size_t{depth_} * 2, ' ') + text, style);
  }

  const Canvas& out_;
  unsigned depth_;
  Value::Record record_;
};

}  // namespace

Value offsetValue(const Field& field) { return field.hasVmOffset ? Value(field.offset) : Value(); }

std::string offsetLabel(const Field& field) {
  return field.hasVmOffset ? fmt::format("+{:<4}", field.offset) : "";
}

Value valueOf(const JavaValue& value) {
  switch (value.type) {
    case JavaType::reference: return Value::address(value.address());
    case JavaType::boolean: return value.bits != 0;
    case JavaType::singleFloat:
    case JavaType::doubleFloat: return value.floating();
    default: return value.integer();
  }
}

void draw(const Canvas& out, const answers::ObjectDetail& object) {
  const std::string length = object.klass->isArray() ? ", length " + withCommas(object.length) : "";
  out->print<Style::heading>("{} at {}, {}{}", object.klass->name, hex(object.address),
                             humanBytes(object.bytes), length);
  out->setAll(ObjectView(out, 1).draw(object));
}

}  // namespace jddr
