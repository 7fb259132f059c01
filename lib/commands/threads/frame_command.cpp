#include <fmt/format.h>

#include "base/text.h"
#include "commands/threads/stack_views.h"
#include "commands/threads/thread_commands.h"
#include "jdk/summary.h"

namespace jddr {
namespace {

/// By its name, or by one of the numbers in its heading.
const Thread& chooseThread(const ThreadSet& threads, const std::string& text) {
  using Test = std::function<bool(const Thread&)>;
  const auto number = parseCount(text.starts_with('#') ? text.substr(1) : text);
  const auto address = parseHex(text);
  const auto isNumbered = [&](uint64_t id, const auto& given) { return id != 0 && given == id; };
  for (const Test& test : std::initializer_list<Test>{
           [&](const Thread& each) { return each.name == text; },
           [&](const Thread& each) {
             return isNumbered(static_cast<uint64_t>(each.javaId), number);
           },
           [&](const Thread& each) { return isNumbered(each.nativeId, number); },
           [&](const Thread& each) {
             return isNumbered(each.address, address) || isNumbered(each.object, address);
           },
           [&](const Thread& each) { return equalsIgnoringCase(each.name, text); }}) {
    const auto first = std::ranges::find_if(threads.all(), test);
    if (first == threads.all().end()) continue;
    const auto count = std::ranges::count_if(threads.all(), test);
    if (count == 1) return *first;
    throw UsageError(fmt::format("{} threads match '{}'; give the id of one, such as {}", count,
                                 text, first->javaId));
  }
  throw UsageError(
      fmt::format("no thread has the name, id or address '{}'; 'threads' lists them", text));
}

/// A slot, with what is known of the object that it refers to.
struct DescribedSlot {
  FrameSlot slot;
  std::string className;
  std::string summary;
};

DescribedSlot describeSlot(const Invocation& invocation, const FrameSlot& slot) {
  DescribedSlot described{slot};
  if (!slot.isReference || slot.value == 0) return described;
  Diagnostics wrongGuess;
  (slot.guessed ? wrongGuess : invocation.work.diagnostics).attempt(slot.role, [&] {
    const Jvm& jvm = invocation.jvm();
    described.className = jvm.objects().objectAt(slot.value).klass->name;
    described.summary = Summarizer(jvm, invocation.redact)({JavaType::reference, slot.value});
  });
  return described;
}

Value slotValue(const DescribedSlot& described) {
  const FrameSlot& slot = described.slot;
  return Value::Record{{"role", slot.role},
                       {"name", Value::textOrNull(slot.name)},
                       {"address", Value::address(slot.address)},
                       {"value", Value::Hex{slot.value}},
                       {"reference", slot.isReference},
                       {"class", Value::textOrNull(described.className)},
                       {"summary", Value::textOrNull(described.summary)},
                       {"guessed", slot.guessed}};
}

std::string slotText(const DescribedSlot& described) {
  const FrameSlot& slot = described.slot;
  std::string value = hex(slot.value);
  if (slot.isReference && slot.value == 0) value = "null";
  // An int fills half a slot, and only the method's code knows whether this is one.
  if (!slot.isReference && slot.value > 9 && slot.value <= UINT32_MAX)
    value += fmt::format(" ({})", static_cast<int32_t>(slot.value));
  for (const std::string& part : {described.className, described.summary})
    if (!part.empty()) value += " " + part;
  return fmt::format("    {:#014x}  {:10}  {}{}{}{}", slot.address, slot.role, slot.name,
                     slot.name.empty() ? "" : " = ", value, slot.guessed ? " [guessed]" : "");
}

Value showFrame(const Invocation& invocation, size_t number, const Frame& frame,
                const std::vector<FrameSlot>& slots) {
  Report& report = invocation.report;
  report.line(fmt::format("#{} {} [{}]", number, describeFrame(frame), nameOf(frame.type)),
              Style::heading);
  Value::List values;
  for (const FrameSlot& slot : slots) {
    const DescribedSlot described = describeSlot(invocation, slot);
    report.line(slotText(described));
    values.push_back(slotValue(described));
  }
  Value::Record record = frameRecord(frame);
  record.emplace_back("number", number);
  record.emplace_back("slots", std::move(values));
  return record;
}

void runFrame(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::optional<uint64_t> wanted = arguments.count("NUMBER");
  const Jvm& jvm = invocation.jvm();
  Diagnostics& diagnostics = invocation.work.diagnostics;
  const ThreadSet threads(jvm, arguments.has(kVirtualOption.name), invocation.work);
  const Thread& thread = chooseThread(threads, arguments.text("THREAD").value_or(""));
  const std::vector<Frame> frames = jvm.threads().frames(thread, diagnostics);
  std::vector<std::vector<FrameSlot>> slots = jvm.threads().slots(thread, diagnostics);
  slots.resize(frames.size());

  StackWriter{jvm, invocation.report, diagnostics}.heading(thread);
  Value::List shown;
  size_t number = 0;
  for (size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].hidden && !arguments.has(kHiddenOption.name)) continue;
    if (!wanted || *wanted == number)
      shown.push_back(showFrame(invocation, number, frames[index], slots[index]));
    ++number;
  }
  if (wanted && shown.empty())
    throw UsageError(fmt::format("there is no frame {}: \"{}\" has {}, numbered from 0", *wanted,
                                 thread.name, countOf(number, "frame")));
  invocation.report.set("thread", thread.name);
  invocation.report.set("frames", std::move(shown));
}

}  // namespace

Command frameCommand() {
  return {"frame",
          "The locals and operands in a thread's frames",
          {{"THREAD", "", "Its name, Java id, native id or address", Parameter::Count::required},
           {"NUMBER", "", "Only this frame; the innermost is 0"},
           kVirtualOption,
           kHiddenOption},
          "frame main 2",
          runFrame};
}

}  // namespace jddr
