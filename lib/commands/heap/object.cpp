#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"
#include "jdk/collections.h"
#include "jvm/heap_walk.h"

namespace jddr {
namespace {

constexpr uint64_t kShownItems = 20;
constexpr uint64_t kShownCharacters = 2000;
constexpr uint64_t kMaxObjectDepth = 32;

/// Writes one object as a JSON record and as indented lines, and those it refers to, to a depth.
class ObjectPrinter {
 public:
  explicit ObjectPrinter(const Invocation& invocation)
      : invocation_(invocation),
        jvm_(invocation.jvm()),
        reader_(jvm_),
        summarize_(jvm_, invocation.redact),
        limit_(invocation.arguments.count(kLimitOption.name)),
        maxDepth_(invocation.arguments.count("--depth").value_or(1)) {
    if (maxDepth_ == 0 || maxDepth_ > kMaxObjectDepth)
      throw UsageError(fmt::format("--depth must be from 1 to {}", kMaxObjectDepth));
  }

  Value::Record print(const Object& object, unsigned depth) {
    opened_.insert(object.address);
    Value::Record record{{"address", Value::Hex{object.address}},
                         {"class", object.klass->name},
                         {"bytes", object.bytes}};
    if (depth == 1) printHeading(object, record);
    if (object.klass->isArray()) {
      record.emplace_back("fields", Value::List());
      record.emplace_back("length", object.length);
      if (!invocation_.redact) attempt([&] { printElements(object, depth, record); });
      return record;
    }
    // Below the top, a collection's entries say more than its nodes and tables.
    const bool byContents = depth > 1 && isCollection(*object.klass) && !invocation_.redact;
    record.emplace_back(
        "fields", byContents ? Value::List()
                             : printFields(object.address,
                                           jvm_.classes().fields(*object.klass).instance, depth));
    if (invocation_.redact) return record;
    attempt([&] { printText(object, record); });
    attempt([&] { printEntries(object, depth, record); });
    return record;
  }

 private:
  void printHeading(const Object& object, Value::Record& record) {
    invocation_.report.line(
        fmt::format("{} at {}, {}{}", object.klass->name, hex(object.address),
                    humanBytes(object.bytes),
                    object.klass->isArray() ? ", length " + withCommas(object.length) : ""),
        Style::heading);
    attempt([&] {
      const ObjectHeader header = jvm_.objects().header(object);
      std::vector<std::string> parts = header.flags;
      parts.insert(parts.begin(), header.lock);
      if (header.age) parts.push_back(fmt::format("age {}", *header.age));
      if (header.identityHash)
        parts.push_back(fmt::format("identity hash {}", *header.identityHash));
      std::erase(parts, "");
      line(1, fmt::format("header {}: {}", hex(header.word), fmt::join(parts, ", ")), Style::faint);
      record.emplace_back("header",
                          Value::Record{{"word", Value::Hex{header.word}},
                                        {"identity_hash", header.identityHash},
                                        {"age", header.age},
                                        {"lock", Value::textOrNull(header.lock)},
                                        {"flags", Value::listOf(header.flags, std::identity())}});
    });
  }

  Value::List printFields(Address object, const std::vector<Field>& fields, unsigned depth) {
    size_t nameWidth = 0;
    for (const Field& field : fields) nameWidth = std::max(nameWidth, field.name.size());
    Value::List records;
    for (const Field& field : fields) {
      attempt([&] {
        Value::Record record{
            {"name", field.name}, {"type", typeNameOf(field)}, {"offset", field.offset}};
        if (field.hidden) record.emplace_back("hidden", true);
        printMember(fmt::format("+{:<4}{:{}}", field.offset, field.name, nameWidth),
                    reader_.read(object, field), depth, record);
        records.emplace_back(std::move(record));
      });
    }
    return records;
  }

  void printElements(const Object& array, unsigned depth, Value::Record& record) {
    const auto elements = std::make_shared<const std::vector<JavaValue>>(
        reader_.elements(array, 0, itemsInData(depth)));
    const size_t shown = std::min<size_t>(elements->size(), itemsInText());
    Value::List opened;
    for (size_t i = 0; i < shown; ++i) {
      Value::Record member;
      printMember(fmt::format("[{}]", i), (*elements)[i], depth, member);
      for (auto& [key, value] : member)
        if (key == "object") opened.push_back(std::move(value));
    }
    printRest(depth, shown, array.length);
    record.emplace_back("elements", Value::LazyList{elements->size(), [elements](size_t index) {
                                                      return valueOf((*elements)[index]);
                                                    }});
    if (!opened.empty()) record.emplace_back("element_objects", std::move(opened));
  }

  void printText(const Object& object, Value::Record& record) {
    const std::optional<std::string> text = summarize_.textOf(object);
    if (!text) return;
    record.emplace_back("text", *text);
    const std::string shown = limit_ == 0 ? *text : *summarize_.textOf(object, kShownCharacters);
    line(1, fmt::format("\"{}\"{}", shown, shown == *text ? "" : "... (--limit 0 shows all)"));
  }

  void printEntries(const Object& object, unsigned depth, Value::Record& record) {
    const auto collection = readCollection(reader_, object, itemsInData(depth));
    if (!collection) return;
    if (depth == 1) line(depth, countOf(collection->size, "entry", "entries") + ":");
    Value::List entries;
    for (const auto& [key, value] : collection->entries) {
      Value::Record entry;
      if (collection->isMap)
        entry = {{"key", Value::address(key)}, {"key_summary", describe({.bits = key})}};
      if (entries.size() < itemsInText()) {
        const std::string label =
            collection->isMap ? describe({.bits = key}) : fmt::to_string(entries.size());
        printMember("[" + label + "]", {.bits = value}, depth, entry);
      } else {
        entry.emplace_back("value", Value::address(value));
        entry.emplace_back("summary", describe({.bits = value}));
      }
      entries.emplace_back(std::move(entry));
    }
    printRest(depth, std::min<uint64_t>(entries.size(), itemsInText()), collection->size);
    record.emplace_back("size", collection->size);
    record.emplace_back("entries", std::move(entries));
  }

  void printMember(const std::string& label, const JavaValue& value, unsigned depth,
                   Value::Record& record) {
    const std::string summary = describe(value);
    record.emplace_back("value", valueOf(value));
    if (value.type != JavaType::reference || value.address() == 0)
      return line(depth, label + " = " + summary);
    record.emplace_back("summary", summary);
    line(depth, fmt::format("{} = {} {}", label, hex(value.address()), summary));
    if (depth == maxDepth_ || opened_.contains(value.address())) return;
    attempt([&] {
      const Object object = reader_.at(value.address());
      const bool isWhollySummarized = summarize_.unboxed(object) || summarize_.textOf(object, 0) ||
                                      object.klass->name == "java.lang.Class";
      if (!isWhollySummarized) record.emplace_back("object", print(object, depth + 1));
    });
  }

  /// Its contents in short, or else its class.
  std::string describe(const JavaValue& value) {
    std::string text = "(damaged)";
    attempt([&] {
      std::string summary = summarize_(value);
      if (value.type == JavaType::reference && value.address() != 0) {
        const Class& klass = *reader_.at(value.address()).klass;
        if (summary.empty() || klass.isArray() || isCollection(klass))
          summary = summary.empty() ? klass.name : klass.name + " " + summary;
      }
      text = std::move(summary);
    });
    return text;
  }

  void printRest(unsigned depth, uint64_t shown, uint64_t count) {
    if (shown < count)
      line(depth,
           fmt::format("({} more; --limit N shows more, --limit 0 all)", withCommas(count - shown)),
           Style::faint);
  }

  uint64_t itemsInText() const { return limit_ == 0 ? UINT64_MAX : limit_.value_or(kShownItems); }
  /// JSON has all of the object that was asked for, but only the start of those below it.
  uint64_t itemsInData(unsigned depth) const {
    return depth == 1 && !limit_ ? UINT64_MAX : itemsInText();
  }

  void line(unsigned depth, const std::string& text, Style style = Style::plain) {
    invocation_.report.line(std::string(size_t{depth} * 2, ' ') + text, style);
  }

  void attempt(const std::function<void()>& step) {
    invocation_.work.diagnostics.attempt("a part of the object", step);
  }

  const Invocation& invocation_;
  const Jvm& jvm_;
  ObjectReader reader_;
  Summarizer summarize_;
  std::optional<uint64_t> limit_;
  uint64_t maxDepth_;
  std::unordered_set<Address> opened_;
};

Object requireObject(const Jvm& jvm, Work& work, Address address) {
  if (findByAddress(jvm.heap().regions(), address) == nullptr)
    throw Unanswerable(
        fmt::format("{0} is not in the heap; 'whatis {0}' says what it is", hex(address)));
  try {
    return jvm.objects().objectAt(address);
  } catch (const CorruptData& damage) {
    const auto around = objectContaining(jvm, work, address);
    if (!around)
      throw Unanswerable(fmt::format("no object starts at {}: {}", hex(address), damage.what()));
    throw Unanswerable(fmt::format("{} is inside the {} that starts at {}", hex(address),
                                   jvm.classes().all()[around->classIndex].name,
                                   hex(around->address)));
  }
}

void runObject(Invocation& invocation) {
  const Object object =
      requireObject(invocation.jvm(), invocation.work, invocation.address("ADDRESS"));
  for (auto& [key, value] : ObjectPrinter(invocation).print(object, 1))
    invocation.report.set(key, std::move(value));
}

}  // namespace

Command objectCommand() {
  return {"object",
          "Show an object's header, fields and contents",
          {{"ADDRESS", "", "Where the object starts", Parameter::Count::required},
           {"--depth", "N", "Open the objects that it refers to, N levels in all (default 1)"},
           {kLimitOption.name, "N", "Give at most N elements or entries; 0 gives all"}},
          "object 0xfff01230 --depth 2",
          runObject};
}

}  // namespace jddr
