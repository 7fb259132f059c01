#include <fmt/format.h>

#include "analysis/class_selection.h"
#include "base/text.h"
#include "commands/inspect/expression.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "jvm/heap_walk.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr uint64_t kElementsShownByDdr = 16;
constexpr uint64_t kMaxElementLines = 1'000'000;
constexpr uint64_t kObjectsExamined = 1000;

std::string ddrTextOf(const Invocation& call, const JavaValue& value) {
  return describeCValue(call, fromJavaValue(call.jvm(), value, 0)).text;
}

void showDdrFields(const Invocation& call, const answers::ObjectDetail& object) {
  const Jvm& jvm = call.jvm();
  const ObjectReader reader(jvm);
  const unsigned headerBytes = jvm.objects().layout().objectHeaderBytes;
  for (const Field& field : jvm.classes().fields(*object.klass).instance)
    call.report.print("\t{} {} = {} (offset = {}) ({}){}", field.descriptor, field.name,
                      ddrTextOf(call, reader.read(object.address, field)),
                      field.offset - headerBytes, internalNameOf(*field.declarer),
                      field.hidden ? " <hidden>" : "");
  const answers::Contents* contents = call.canvas().shown(object.contents);
  if (contents != nullptr && contents->text && object.klass->name == "java.lang.String")
    call.report.line("\t\"" + call.canvas().shown(*contents->text) + "\"");
}

void showDdrElements(const Invocation& call, const answers::ObjectDetail& array) {
  call.report.print("\tU_32 size = 0x{:08X};", array.length);
  if (call.canvas().shown(array.contents) == nullptr) return;
  const uint64_t first =
      std::min<uint64_t>(call.arguments.count("FIRST").value_or(0), array.length);
  const uint64_t end = std::clamp<uint64_t>(
      call.arguments.count("END").value_or(first + kElementsShownByDdr), first, array.length);
  if (end - first > kMaxElementLines)
    throw UsageError("at most {} can be shown at once", countOf(kMaxElementLines, "element"));
  uint64_t index = first;
  for (const JavaValue& element : ObjectReader(call.jvm()).elements(array, first, end - first))
    call.report.print("\t[{}] = {}", index++, ddrTextOf(call, element));
  if (end - first < array.length)
    call.report.print<Style::faint>("\tTo print entire range: !j9indexableobject {:#x} 0 {}",
                                    array.address, array.length);
}

/// The text is in DDR's form; the JSON, and every refusal, is `object`'s.
void showDdrObject(const Invocation& call, Address address) {
  const auto object = answers::object(call, {.address = address, .limit = kElementsShownByDdr});
  call.report.setAll(keysOf(call.canvas(), object));
  const Jvm& jvm = call.jvm();
  const Class& klass = *object.klass;
  call.report.print<Style::heading>("!{} {} {{", klass.isArray() ? "J9IndexableObject" : "J9Object",
                                    paddedAddress(jvm.context(), object.address));
  call.report.print("\tstruct J9Class* clazz = {} // {}", commandShowingClass(jvm, klass),
                    internalNameOf(klass));
  klass.isArray() ? showDdrElements(call, object) : showDdrFields(call, object);
  call.report.line("}", Style::heading);
}

Address expandedArgument(const Invocation& call) {
  std::array slot{call.address("SLOT")};
  call.jvm().objects().decodeSlots(slot);
  return slot[0];
}

void runExpandReference(Invocation& call) {
  const Address address = expandedArgument(call);
  call.report.print("!fj9object {:#x} -> !j9object {}", call.address("SLOT"),
                    paddedAddress(call.jvm().context(), address));
  call.report.set("address", Value::address(address));
}

void runCompressReference(Invocation& call) {
  const SlotEncoding& encoding = call.jvm().objects().layout().references;
  const Address address = call.address("ADDRESS");
  const uint64_t slot = address == 0 ? 0 : (address - encoding.base) >> encoding.shift;
  if (encoding.decode(lowBits(slot, encoding.bytes * 8)) != address)
    throw Unanswerable("no reference of this VM can hold {:#x}", address);
  call.report.print("!j9object {} -> !fj9object {:#x}",
                    paddedAddress(call.jvm().context(), address), slot);
  call.report.set("slot", Value::Hex{slot});
}

void runHashCode(Invocation& call) {
  const ObjectModel& objects = call.jvm().objects();
  const auto hash = objects.header(objects.objectAt(call.address("ADDRESS"))).identityHash;
  call.report.line(hash ? fmt::format("0x{:08X}", static_cast<uint32_t>(*hash))
                        : "The program has not asked for this object's identity hash");
  call.report.set("identity_hash", hash);
}

void examineInstances(const Invocation& call) {
  const Classes& classes = call.jvm().classes();
  const std::string scope = toLower(call.text("SUPER", "nosuper"));
  if (scope != "super" && scope != "nosuper")
    throw UsageError("give super or nosuper after the class");
  std::vector<const Class*> wanted = classesMatching(call, call.text("CLASS"));
  if (wanted.size() == 1 && !classes.fields(*wanted[0]).statics.empty()) {
    showStatics(call, *wanted[0]);
    call.report.line();
  }
  if (scope == "super") wanted = withSubclasses(classes, wanted);
  const uint64_t limit = call.limit().value_or(kObjectsExamined);
  std::vector<Address> found;
  bool more = false;
  forEachObject(call.jvm(), call.work, maskOf(classes, wanted), [&](const HeapObject& object) {
    more = limit != 0 && found.size() == limit;
    if (!more) found.push_back(object.address);
    return !more;
  });
  call.report.list("objects", found, [&](Address address) {
    call.work.progress.advance(0);
    Report one;
    draw(call.canvas().on(one), answers::object(call, {address}));
    for (const Report::Block& block : one.blocks())
      if (const auto* line = std::get_if<Report::Line>(&block))
        call.report.line(line->text, line->style);
    call.report.line();
    return one.data();
  });
  call.report.set("stopped_early", more);
  call.report.line(
      more ? fmt::format("(the first {}; --limit 0 shows all)", countOf(limit, "object"))
           : countOf(found.size(), "object"),
      Style::faint);
}

void runExamineJava(Invocation& call) {
  const std::string target = call.text("CLASS");
  const bool isAddress = toLower(target).starts_with("0x") ||
                         target.find("::") != std::string::npos ||
                         target.find("->") != std::string::npos ||
                         (parseHex(target) && selectClasses(call.jvm().classes(), target).empty());
  isAddress ? call.show(answers::object(call, {call.address("CLASS")})) : examineInstances(call);
}

}  // namespace

Commands objectViewCommands() {
  using enum Parameter::Count;
  constexpr Parameter kObject{"ADDRESS", "", "The object", required};
  constexpr Parameter kSlot{"SLOT", "", "A reference, as the heap holds it", required};
  constexpr Parameter kFirst{"FIRST", "", "The first element to show"};
  constexpr Parameter kEnd{"END", "", "The element to stop before"};
  return {
      newCommand("x/j", "Show an object, or a class's statics and instances, as 'object' does",
                 {{"CLASS", "", "A class, or an object's address", required},
                  {"SUPER", "", "'super' also shows the instances of its subclasses"},
                  {kLimitOption.name, "N", "Show at most N objects (default 1,000); 0 shows all"},
                  {"--count", "N"},
                  {"--unit", "UNIT"}},
                 "x/j java/lang/Thread super", runExamineJava),
      newCommand("!j9object", "Show an object, with the command that opens each reference",
                 {kObject, kFirst, kEnd}, "!j9object 0xffe01230",
                 [](Invocation& call) { showDdrObject(call, call.address("ADDRESS")); }, {},
                 {"!j9indexableobject"}),
      newCommand("!fj9object", "Show the object that a compressed reference stands for",
                 {kSlot, kFirst, kEnd}, "!fj9object 0xffe01230",
                 [](Invocation& call) { showDdrObject(call, expandedArgument(call)); }),
      newCommand("!fj9objecttoj9object", "Expand a compressed reference", {kSlot},
                 "!fj9objecttoj9object 0xffe01230", runExpandReference),
      newCommand("!j9objecttofj9object", "Compress an object's address", {kObject},
                 "!j9objecttofj9object 0xffe01230", runCompressReference),
      newCommand("!hashcode", "Show an object's identity hash", {kObject}, "!hashcode 0xffe01230",
                 runHashCode),
  };
}

}  // namespace jddr
