#include "analysis/answers/object.h"

#include <unordered_set>

#include "base/text.h"
#include "jdk/collections.h"
#include "jdk/summary.h"

namespace jddr::answers {
namespace {

constexpr uint64_t kShownItems = 20;
constexpr uint64_t kShownBytes = 256;
constexpr uint64_t kShownCharacters = 2000;
constexpr uint64_t kMaxObjectDepth = 32;

/// Reads one object, and those that it refers to, to a depth. Damage costs only the part it is in.
class ObjectOpener {
 public:
  ObjectOpener(const Inquiry& inquiry, const ObjectQuery& query)
      : jvm_(inquiry.jvm()), diagnostics_(inquiry.work.diagnostics), query_(query) {}

  ObjectDetail open(const Object& object, unsigned depth) {
    opened_.insert(object.address);
    ObjectDetail detail{object};
    if (depth == 1 && jvm_.store() == nullptr)
      attempt([&] { detail.header = jvm_.objects().header(object); });
    // Below the top, a collection's entries say more than its nodes and tables.
    if (depth == 1 || !query_.withContents || !isCollection(*object.klass)) {
      const Classes& classes = jvm_.classes();
      for (const Field& field : depth == 1 && query_.staticsOf != nullptr
                                    ? classes.fields(*query_.staticsOf).statics
                                    : classes.fields(*object.klass).instance)
        attempt([&] {
          detail.fields.push_back(memberOf(reader_.read(object.address, field), depth, &field));
        });
    }
    if (!query_.withContents) return detail;
    Contents contents;
    if (object.klass->isArray()) {
      attempt([&] { readElements(object, depth, contents); });
    } else {
      attempt([&] { readText(object, contents); });
      attempt([&] { readEntries(object, depth, contents); });
    }
    contents.membersInText = std::min<uint64_t>(contents.members.size(), itemsInText());
    detail.contents = std::move(contents);
    return detail;
  }

 private:
  void readElements(const Object& array, unsigned depth, Contents& contents) {
    contents.elementsInText = query_.limit ? itemsInText() : kShownBytes;
    contents.arrayText = reader_.textOfArray(array, contents.elementsInText);
    contents.elements = std::make_shared<const std::vector<JavaValue>>(
        reader_.elements(array, 0, itemsInData(depth)));
    for (size_t i = 0; i < std::min<size_t>(contents.elements->size(), itemsInText()); ++i)
      contents.members.push_back(memberOf((*contents.elements)[i], depth));
  }

  void readText(const Object& object, Contents& contents) {
    contents.text = summarize_.textOf(object);
    if (contents.text)
      contents.textStart =
          query_.limit == 0 ? *contents.text : *summarize_.textOf(object, kShownCharacters);
  }

  void readEntries(const Object& object, unsigned depth, Contents& contents) {
    const auto collection = readCollection(reader_, object, itemsInData(depth));
    if (!collection) return;
    contents.size = collection->size;
    contents.isMap = collection->isMap;
    for (const auto& [key, value] : collection->entries) {
      Member entry =
          memberOf({.bits = value}, contents.members.size() < itemsInText() ? depth : query_.depth);
      entry.key = key;
      if (collection->isMap) entry.keySummary = describe({.bits = key});
      contents.members.push_back(std::move(entry));
    }
  }

  Member memberOf(const JavaValue& value, uint64_t depth, const Field* field = nullptr) {
    Member member{value, describe(value), field};
    if (value.type != JavaType::reference || value.address() == 0 || depth == query_.depth ||
        opened_.contains(value.address()))
      return member;
    attempt([&] {
      const Object object = reader_.at(value.address());
      const bool isWhollySummarized = summarize_.unboxed(object) || summarize_.textOf(object, 0) ||
                                      object.klass->name == "java.lang.Class";
      if (!isWhollySummarized)
        member.opened =
            std::make_shared<const ObjectDetail>(open(object, static_cast<unsigned>(depth + 1)));
    });
    return member;
  }

  /// Its contents in short, or else its class.
  DumpText describe(const JavaValue& value) {
    DumpText text = DumpText::plain("(damaged)");
    attempt([&] {
      DumpText summary = summarize_(value);
      if (value.type == JavaType::reference && value.address() != 0) {
        const Class& klass = *reader_.at(value.address()).klass;
        if (summary.empty() || klass.isArray() || isCollection(klass))
          summary = DumpText::format("{}{}{}", klass.name, summary.empty() ? "" : " ", summary);
      }
      text = std::move(summary);
    });
    return text;
  }

  uint64_t itemsInText() const {
    return query_.limit == 0 ? UINT64_MAX : query_.limit.value_or(kShownItems);
  }
  /// JSON has all of the object that was asked for, but only the start of those below it.
  uint64_t itemsInData(unsigned depth) const {
    return depth == 1 && !query_.limit ? UINT64_MAX : itemsInText();
  }

  void attempt(const std::function<void()>& step) {
    diagnostics_.attempt("a part of the object", step);
  }

  const Jvm& jvm_;
  Diagnostics& diagnostics_;
  const ObjectQuery& query_;
  ObjectReader reader_{jvm_};
  Summarizer summarize_{jvm_};
  std::unordered_set<Address> opened_;
};

Object requireObject(const Jvm& jvm, Work& work, Address address) {
  if (jvm.store() == nullptr && findByAddress(jvm.heap().regions(), address) == nullptr)
    throw Unanswerable("{0} is not in the heap; 'whatis {0}' says what it is", hex(address));
  try {
    return jvm.objects().objectAt(address);
  } catch (const CorruptData& damage) {
    const auto around = objectContaining(jvm, work, address);
    if (!around) throw Unanswerable("no object starts at {}: {}", hex(address), damage.what());
    throw Unanswerable("{} is inside the {} that starts at {}", hex(address),
                       jvm.classes().all()[around->classIndex].name, hex(around->address));
  }
}

}  // namespace

ObjectDetail object(const Inquiry& inquiry, const ObjectQuery& query) {
  const Object found = requireObject(inquiry.jvm(), inquiry.work, query.address);
  if (query.depth == 0 || query.depth > kMaxObjectDepth)
    throw UsageError("--depth must be from 1 to {}", kMaxObjectDepth);
  return ObjectOpener(inquiry, query).open(found, 1);
}

DumpText contentsOf(const Inquiry& inquiry, Address address) {
  const Jvm& jvm = inquiry.jvm();
  const Object found = requireObject(jvm, inquiry.work, address);
  std::optional<DumpText> contents = ObjectReader(jvm).textOfArray(found);
  if (!contents) contents = Summarizer(jvm).textOf(found);
  if (!contents)
    throw UsageError("only a byte[], a char[] or a string can be saved, not a {}",
                     found.klass->name);
  return *contents;
}

}  // namespace jddr::answers
