#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "commands/threads/stack_views.h"
#include "commands/threads/thread_commands.h"

namespace jddr {
namespace {

constexpr size_t kNamesPerGroup = 8;

struct ThreadStack {
  Thread thread;
  std::vector<Frame> frames;
  const Registers* registers = nullptr;  ///< Null if the dump has none.
};

/// Threads in one state, with the same frames.
using StackGroup = std::vector<const ThreadStack*>;

ThreadState parseThreadState(std::string text) {
  std::ranges::replace(text, '-', '_');
  std::vector<std::string_view> names;
  for (const ThreadState state :
       {ThreadState::unstarted, ThreadState::runnable, ThreadState::blocked, ThreadState::waiting,
        ThreadState::timedWaiting, ThreadState::terminated}) {
    if (equalsIgnoringCase(text, nameOf(state))) return state;
    names.push_back(nameOf(state));
  }
  throw UsageError(
      fmt::format("--state must be one of {}, not '{}'", fmt::join(names, ", "), text));
}

class ThreadFilter {
 public:
  explicit ThreadFilter(const Arguments& arguments)
      : names_(arguments.all("--name")), methods_(arguments.all("--method")) {
    for (const std::string& text : arguments.all("--state"))
      states_.push_back(parseThreadState(text));
    id_ = arguments.count("--id");
  }

  bool takesAll() const { return names_.empty() && methods_.empty() && states_.empty() && !id_; }

  bool takes(const Thread& thread) const {
    const std::array ids{static_cast<uint64_t>(thread.javaId), thread.nativeId, thread.address};
    return (!id_ || std::ranges::count(ids, *id_) != 0) &&
           (states_.empty() || std::ranges::count(states_, thread.state) != 0) &&
           (names_.empty() || matchesAny(names_, thread.name));
  }

  bool takes(const std::vector<Frame>& frames) const {
    return methods_.empty() || std::ranges::any_of(frames, [&](const Frame& frame) {
             return matchesAny(methods_, frame.className + "." + frame.method);
           });
  }

 private:
  // A pattern with no wildcard may be any part of the text.
  static bool matchesAny(const std::vector<std::string>& patterns, std::string_view text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      const bool isWild = pattern.find('*') != std::string::npos;
      return matchesWildcard(toLower(isWild ? pattern : "*" + pattern + "*"), toLower(text));
    });
  }

  std::vector<std::string> names_;
  std::vector<std::string> methods_;
  std::vector<ThreadState> states_;
  std::optional<uint64_t> id_;
};

std::vector<ThreadStack> readStacks(const Invocation& invocation, const ThreadSet& threads,
                                    const ThreadFilter& filter) {
  std::unordered_map<uint64_t, const Registers*> registers;
  for (const NativeThread& each : invocation.session.dump().threads)
    if (each.registers && each.id != 0) registers.emplace(each.id, &*each.registers);
  const uint64_t limit = invocation.arguments.count(kLimitOption.name).value_or(0);
  Work& work = invocation.work;
  work.progress.begin("Walking stacks", threads.all().size());
  std::vector<ThreadStack> stacks;
  for (const Thread& thread : threads.all()) {
    work.progress.advance(1);
    if (limit != 0 && stacks.size() == limit) break;
    if (!filter.takes(thread)) continue;
    std::vector<Frame> frames = threads.jvm().threads().frames(thread, work.diagnostics);
    if (!invocation.arguments.has(kHiddenOption.name)) frames = visibleFrames(std::move(frames));
    if (filter.takes(frames))
      stacks.push_back({thread, std::move(frames), registers[thread.nativeId]});
  }
  return stacks;
}

/// Largest first.
std::vector<StackGroup> groupStacks(const std::vector<ThreadStack>& stacks) {
  std::unordered_map<std::string, size_t> indexByText;
  std::vector<StackGroup> groups;
  for (const ThreadStack& stack : stacks) {
    std::string text(nameOf(stack.thread.state));
    for (const Frame& frame : stack.frames) text += describeFrame(frame);
    const auto [found, isNew] = indexByText.try_emplace(std::move(text), groups.size());
    if (isNew) groups.emplace_back();
    groups[found->second].push_back(&stack);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  return groups;
}

Value threadValue(const ThreadStack& stack, const Unwinder& unwinder) {
  const Thread& thread = stack.thread;
  const auto native =
      stack.registers ? unwinder.unwind(*stack.registers) : std::vector<NativeFrame>();
  return Value::Record{{"name", thread.name},
                       {"state", nameOf(thread.state)},
                       {"id", thread.javaId},
                       {"native_id", thread.nativeId == 0 ? Value() : Value(thread.nativeId)},
                       {"daemon", thread.daemon},
                       {"priority", thread.priority},
                       {"virtual", thread.isVirtual},
                       {"address", Value::address(thread.address)},
                       {"object", Value::address(thread.object)},
                       {"carrier", Value::address(thread.carrier)},
                       {"waiting_for", Value::address(thread.waitObject)},
                       {"frames", Value::listOf(stack.frames, frameRecord)},
                       {"native_frames", Value::listOf(native, nativeFrameValue)}};
}

Value groupValue(const StackGroup& group) {
  return Value::Record{
      {"state", nameOf(group.front()->thread.state)},
      {"threads", Value::listOf(group, [](const ThreadStack* each) { return each->thread.name; })},
      {"frames", Value::listOf(group.front()->frames, frameRecord)}};
}

void writeStackGroup(const StackWriter& writer, const StackGroup& group) {
  std::string names;
  for (const ThreadStack* each : std::span(group).first(std::min(group.size(), kNamesPerGroup)))
    names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", each->thread.name);
  if (group.size() > kNamesPerGroup) names += ", ...";
  writer.report.line(fmt::format("{}, {}: {}", countOf(group.size(), "thread"),
                                 nameOf(group.front()->thread.state), names),
                     Style::heading);
  writer.frames(group.front()->frames, group.size() == 1 ? &group.front()->thread : nullptr);
  writer.report.line();
}

void writeThreadStack(const Invocation& invocation, const StackWriter& writer,
                      const ThreadStack& stack) {
  writer.heading(stack.thread);
  if (invocation.arguments.has("--native")) {
    if (stack.registers == nullptr) {
      writer.report.line("\t(the dump has no registers for this thread)", Style::faint);
    } else {
      writeNativeFrames(invocation, unwinderOf(invocation).unwind(*stack.registers));
    }
  }
  writer.frames(stack.frames, &stack.thread);
  writer.report.line();
}

void runThreads(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const ThreadFilter filter(arguments);
  const uint64_t depth = arguments.count("--depth").value_or(0);
  const Jvm& jvm = invocation.jvm();
  Report& report = invocation.report;
  const ThreadSet threads(jvm, arguments.has(kVirtualOption.name), invocation.work);
  const auto stacks =
      std::make_shared<std::vector<ThreadStack>>(readStacks(invocation, threads, filter));
  // Lazily, so that text pays for no native frames that it does not show.
  report.set("threads", Value::LazyList{stacks->size(),
                                        [stacks, &unwinder = unwinderOf(invocation)](size_t index) {
                                          return threadValue((*stacks)[index], unwinder);
                                        }});

  const StackWriter writer{jvm, report, invocation.work.diagnostics, arguments.has("--detail"),
                           depth == 0 ? SIZE_MAX : depth};
  report.line(fmt::format("Full thread dump {} ({}):",
                          jvm.kind() == VmKind::openj9 ? "Eclipse OpenJ9 VM" : "OpenJDK HotSpot VM",
                          jvm.info().javaVersion));
  report.line();
  if (arguments.has("--group")) {
    const std::vector<StackGroup> groups = groupStacks(*stacks);
    report.set("groups", Value::listOf(groups, groupValue));
    for (const StackGroup& group : groups) writeStackGroup(writer, group);
  } else {
    for (const ThreadStack& stack : *stacks) writeThreadStack(invocation, writer, stack);
  }
  if (stacks->size() != threads.all().size())
    report.line(fmt::format("({} of {})", withCommas(stacks->size()),
                            countOf(threads.all().size(), "thread")),
                Style::faint);
  if (filter.takesAll())
    for (const Deadlock& deadlock : findDeadlocks(threads, invocation.work.diagnostics))
      writer.deadlock(deadlock);
  if (!arguments.has(kVirtualOption.name) && usesVirtualThreads(jvm))
    report.line("(the program also uses virtual threads; --virtual shows them)", Style::faint);
}

}  // namespace

Command threadsCommand() {
  return {"threads",
          "Every thread's state and stack, as jstack prints them",
          {{"--name", "TEXT", "Only threads with this in their name; * is a wildcard"},
           {"--id", "N", "Only the thread with this Java id, native id or address"},
           {"--state", "STATE", "Only threads in this Thread.State"},
           {"--method", "TEXT", "Only threads with this in a frame's class and method"},
           {"--group", "", "Fold threads with the same stack"},
           kVirtualOption,
           {"--native", "", "Print C and C++ frames too; JSON always has them"},
           {"--detail", "", "Print each frame's type and bytecode index"},
           kHiddenOption,
           {"--depth", "N", "Print at most N Java frames of a thread"},
           {kLimitOption.name, "N", "Give at most N threads"}},
          "threads --state blocked --group",
          runThreads};
}

}  // namespace jddr
