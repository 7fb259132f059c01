#include "analysis/answers/threads.h"

#include <fmt/format.h>

#include <array>

#include "analysis/threads/incident.h"
#include "base/text.h"
#include "jdk/summary.h"

namespace jddr {

std::vector<Frame> visibleFrames(std::vector<Frame> frames) {
  for (size_t index = 0; index + 1 < frames.size(); ++index) {
    if (!frames[index].hidden) continue;
    const std::vector<Address>& locked = frames[index].lockedObjects;
    std::vector<Address>& below = frames[index + 1].lockedObjects;
    below.insert(below.begin(), locked.begin(), locked.end());
  }
  std::erase_if(frames, [](const Frame& frame) { return frame.hidden; });
  return frames;
}

namespace answers {
namespace {

// `object --output` saves a longer one.
constexpr uint64_t kMaxLocalCharacters = 1 << 16;

ThreadSet threadsForLocks(const Inquiry& inquiry, bool withVirtual) {
  if (!withVirtual && usesVirtualThreads(inquiry.jvm()))
    inquiry.work.diagnostics.warn(
        "the program also uses virtual threads, which were not examined; add --virtual");
  return threadsWithMutexes(inquiry, withVirtual);
}

bool matchesAny(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const bool isWild = pattern.find('*') != std::string::npos;
    return matchesWildcard(toLower(isWild ? pattern : "*" + pattern + "*"), toLower(text));
  });
}

bool passes(const ThreadsQuery& query, const Thread& thread) {
  const std::array ids{static_cast<uint64_t>(thread.javaId), thread.nativeId, thread.address};
  return (!query.id || std::ranges::count(ids, *query.id) != 0) &&
         (query.states.empty() || (hasJavaState(thread) && thread.hasState &&
                                   std::ranges::count(query.states, thread.state) != 0)) &&
         (query.names.empty() || matchesAny(query.names, thread.name));
}

bool passes(const ThreadsQuery& query, const std::vector<Frame>& frames) {
  return query.methods.empty() || std::ranges::any_of(frames, [&](const Frame& frame) {
           return matchesAny(query.methods, frame.className + "." + frame.method);
         });
}

std::vector<ThreadStack> readStacks(const Inquiry& inquiry, const std::vector<Thread>& threads,
                                    const ThreadsQuery& query) {
  std::unordered_map<uint64_t, const Registers*> registersById;
  for (const NativeThread& each : inquiry.session.dump().threads)
    if (each.registers && each.id != 0) registersById.emplace(each.id, &*each.registers);
  const Unwinder& unwinder = unwinderOf(inquiry);
  Work& work = inquiry.work;
  work.progress.begin("Walking stacks", threads.size());
  std::vector<ThreadStack> stacks;
  for (const Thread& thread : threads) {
    work.progress.advance(1);
    if (query.limit != 0 && stacks.size() == query.limit) break;
    if (!passes(query, thread)) continue;
    std::vector<Frame> frames;
    if (hasJavaState(thread)) frames = inquiry.jvm().threads().frames(thread, work.diagnostics);
    const bool hidesSome = !query.withHidden && std::ranges::any_of(frames, &Frame::hidden);
    if (hidesSome) frames = visibleFrames(std::move(frames));
    if (!passes(query, frames)) continue;
    stacks.push_back({thread, std::move(frames)});
    const Registers* registers = registersById[thread.nativeId];
    if (inquiry.jvm().memory().dump().isLog())
      stacks.back().unwind = [native = inquiry.jvm().activity(unwinder)->loggedFrames(
                                  thread.nativeId)] { return NativeStack{native}; };
    if (registers == nullptr || stacks.back().unwind) continue;
    // Later, so that text pays for no native frames that it does not show.
    stacks.back().unwind = [&session = inquiry.session, &unwinder, registers, thread, hidesSome,
                            locate = query.showNative] {
      std::vector<NativeFrame> native = unwinder.unwind(*registers);
      if (hasJavaState(thread)) addNativeCallers(session.jvm(), unwinder, thread, native);
      Diagnostics reportedAbove;
      if (hidesSome)
        skipHiddenFrames(session.jvm().threads().frames(thread, reportedAbove), native);
      native = unwinder.withSource(native);
      return locate ? locateGeneratedCode(session, std::move(native))
                    : NativeStack{std::move(native)};
    };
  }
  return stacks;
}

std::vector<std::vector<size_t>> groupStacks(const std::vector<ThreadStack>& stacks,
                                             bool withNative) {
  std::unordered_map<std::string, size_t> groupByText;
  std::vector<std::vector<size_t>> groups;
  for (size_t index = 0; index < stacks.size(); ++index) {
    const ThreadStack& stack = stacks[index];
    std::string text(hasJavaState(stack.thread) ? nameOf(stack.thread.state)
                                                : nameOf(stack.thread.kind));
    for (const Frame& frame : stack.frames) text += describeFrame(frame);
    if ((withNative || !hasJavaState(stack.thread)) && stack.unwind)
      for (const NativeFrame& frame : stack.unwind().frames) text += hex(frame.pc);
    const auto [found, isNew] = groupByText.try_emplace(std::move(text), groups.size());
    if (isNew) groups.emplace_back();
    groups[found->second].push_back(index);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  return groups;
}

/// By Thread::object.
std::unordered_map<Address, uint64_t> retainedByThreads(const Inquiry& inquiry,
                                                        const std::vector<Thread>& threads) {
  const DominatorTree& tree = dominatorTreeOf(inquiry.session, inquiry.work);
  std::vector<ObjectId> objects;
  for (const Thread& thread : threads)
    if (const ObjectId id = tree.graph().find(thread.object); id != kNoObject)
      objects.push_back(id);
  std::unordered_map<Address, uint64_t> retained;
  for (const Node node : tree.marking().nodesOf(objects))
    if (node != kRootNode) retained[tree.object(node).address] = tree.retainedBytes(node);
  return retained;
}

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
           [&](const Thread& each) { return equalsIgnoringCase(each.name, text); },
           [&](const Thread& each) { return !number && matchesAny({text}, each.name); }}) {
    const auto first = std::ranges::find_if(threads.all(), test);
    if (first == threads.all().end()) continue;
    const auto count = std::ranges::count_if(threads.all(), test);
    if (count == 1) return *first;
    throw UsageError("{} threads match '{}'; give the id of one, such as {}", count, text,
                     first->javaId);
  }
  throw UsageError("no thread has the name, id or address '{}'; 'threads' lists them", text);
}

Local localOf(const Inquiry& inquiry, const FrameSlot& slot) {
  Local local{slot};
  if (!slot.isReference || slot.value == 0) return local;
  Diagnostics wrongGuess;
  (slot.guessed ? wrongGuess : inquiry.work.diagnostics).attempt(slot.role, [&] {
    local.className = inquiry.jvm().objects().objectAt(slot.value).klass->name;
    const Summarizer contents(inquiry.jvm());
    const Object object = inquiry.jvm().objects().objectAt(slot.value);
    const auto text = object.klass->extends("java.lang.Enum")
                          ? std::nullopt
                          : contents.textOf(object, kMaxLocalCharacters);
    local.summary = text && text->unredacted().size() < kMaxLocalCharacters
                        ? DumpText("\"" + text->unredacted() + "\"")
                        : contents({.bits = slot.value});
  });
  return local;
}

}  // namespace

void LockClasses::add(const Jvm& jvm, Address lock, Diagnostics& diagnostics) {
  if (!contains(lock)) emplace(lock, classNameAt(jvm, lock, diagnostics));
}

void LockClasses::add(const Jvm& jvm, const Thread& thread, const std::vector<Frame>& frames,
                      Diagnostics& diagnostics) {
  if (thread.waitObject != 0) add(jvm, thread.waitObject, diagnostics);
  for (const Frame& frame : frames)
    for (const Address lock : frame.lockedObjects) add(jvm, lock, diagnostics);
}

void LockClasses::add(const Jvm& jvm, const Deadlock& cycle, Diagnostics& diagnostics) {
  for (const DeadlockedThread& each : cycle)
    if (each.lockIsObject()) add(jvm, each.lock, diagnostics);
}

NativeStack locateGeneratedCode(Session& session, std::vector<NativeFrame> frames) {
  NativeStack stack{std::move(frames)};
  for (const NativeFrame& frame : stack.frames) {
    if (!frame.module.empty() || stack.code.contains(frame.pc) || frame.pc == 0) continue;
    reasonForFailure([&] {  // The address still stands.
      if (auto code = session.jvm().threads().locateCode(frame.pc)) stack.code[frame.pc] = *code;
    });
  }
  return stack;
}

void skipHiddenFrames(const std::vector<Frame>& all, std::vector<NativeFrame>& native) {
  for (NativeFrame& frame : native)
    frame.javaFrames -= static_cast<size_t>(std::ranges::count_if(
        std::span(all).first(std::min(frame.javaFrames, all.size())), &Frame::hidden));
}

ThreadSet threadsWithMutexes(const Inquiry& inquiry, bool withVirtual) {
  ThreadSet threads(inquiry.jvm(), withVirtual, inquiry.work);
  threads.readMutexWaits(unwinderOf(inquiry), inquiry.work.diagnostics);
  return threads;
}

Deadlocks deadlocksAmong(ThreadSet threads, Diagnostics& diagnostics) {
  Deadlocks answer{std::make_shared<const ThreadSet>(std::move(threads))};
  answer.waits = findWaits(*answer.threads, diagnostics);
  answer.cycles = findCycles(answer.waits);
  for (const Deadlock& cycle : answer.cycles)
    answer.lockClasses.add(answer.threads->jvm(), cycle, diagnostics);
  return answer;
}

Deadlocks deadlocks(const Inquiry& inquiry, bool withVirtual) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  Deadlocks answer = deadlocksAmong(threadsForLocks(inquiry, withVirtual), diagnostics);
  for (const Deadlock& cycle : answer.cycles) {
    for (const DeadlockedThread& each : cycle) {
      std::vector<Frame>& frames = answer.frames[each.thread];
      if (hasJavaState(*each.thread))
        frames = visibleFrames(inquiry.jvm().threads().frames(*each.thread, diagnostics));
      answer.lockClasses.add(inquiry.jvm(), *each.thread, frames, diagnostics);
    }
  }
  return answer;
}

Locks locks(const Inquiry& inquiry, bool all, bool withVirtual, uint64_t limit) {
  const ThreadSet threads = threadsForLocks(inquiry, withVirtual);
  Locks answer{.locks = findLocks(threads, inquiry.work.diagnostics)};
  if (all) inquiry.session.source().require(std::array{Evidence::objects});
  if (all) addUncontendedSynchronizers(inquiry.jvm(), inquiry.work, answer.locks);
  std::ranges::stable_sort(answer.locks, std::greater(), [](const Monitor& lock) {
    return std::pair(lock.owner != 0, lock.blocked.size());
  });
  answer.total = answer.locks.size();
  if (limit != 0 && limit < answer.total) answer.locks.resize(limit);
  for (const Monitor& lock : answer.locks) {
    answer.lockClasses.add(inquiry.jvm(), lock.object, inquiry.work.diagnostics);
    for (const std::vector<Address>& some : {std::vector{lock.owner}, lock.blocked, lock.waiting})
      for (const Address thread : some) answer.threadNames[thread] = threads.nameOf(thread);
  }
  return answer;
}

ThreadDump threads(const Inquiry& inquiry, const ThreadsQuery& query) {
  const Jvm& jvm = inquiry.jvm();
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  ThreadSet all = threadsWithMutexes(inquiry, query.withVirtual);
  ThreadDump answer{query, fmt::format("{} ({})", jvm.traits().vendorName, jvm.info().javaVersion)};
  std::vector<Thread> listed = all.all();
  if (query.withOthers) {
    std::ranges::move(findOtherThreads(jvm, unwinderOf(inquiry), diagnostics),
                      std::back_inserter(listed));
    attemptPart(diagnostics, "the safepoint",
                [&] { answer.safepoint = jvm.activity(unwinderOf(inquiry))->safepoint(); });
  }
  const auto hasId = [&](const Thread& each) { return passes({.id = query.id}, each); };
  if (query.id && std::ranges::none_of(listed, hasId))
    throw UsageError(
        "no thread has the Java id, native id or address {0} ({0:#x}){1}", *query.id,
        query.withOthers && query.withVirtual ? "" : "; --all and --virtual add more threads");
  answer.total = listed.size();
  std::unordered_map<Address, uint64_t> retained;
  if (query.withRetained) {
    retained = retainedByThreads(inquiry, listed);
    std::ranges::stable_sort(listed, std::greater(),
                             [&](const Thread& each) { return retained[each.object]; });
  }
  answer.stacks = readStacks(inquiry, listed, query);
  for (ThreadStack& stack : answer.stacks)
    if (query.withRetained) stack.retainedBytes = retained[stack.thread.object];
  if (query.grouped) answer.groups = groupStacks(answer.stacks, query.showNative);
  const bool filters =
      !query.names.empty() || !query.methods.empty() || !query.states.empty() || query.id;
  answer.deadlocks = filters ? Deadlocks{std::make_shared<const ThreadSet>(std::move(all))}
                             : deadlocksAmong(std::move(all), diagnostics);
  for (const ThreadStack& stack : answer.stacks)
    answer.deadlocks.lockClasses.add(jvm, stack.thread, stack.frames, diagnostics);
  answer.omitsVirtual = !query.withVirtual && usesVirtualThreads(jvm);
  return answer;
}

Frames frame(const Inquiry& inquiry, const FrameQuery& query) {
  const Threads& threads = inquiry.jvm().threads();
  Frames answer{chooseThread({inquiry.jvm(), query.withVirtual, inquiry.work}, query.thread)};
  const std::vector<Frame> frames = threads.frames(answer.thread, inquiry.work.diagnostics);
  std::vector<std::vector<FrameSlot>> slots =
      threads.slots(answer.thread, inquiry.work.diagnostics);
  slots.resize(frames.size());
  size_t count = 0;
  for (size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].hidden && !query.withHidden) continue;
    const size_t number = count++;
    if (query.number.value_or(number) != number) continue;
    answer.frames.push_back({frames[index], number});
    for (const FrameSlot& slot : slots[index])
      answer.frames.back().locals.push_back(localOf(inquiry, slot));
  }
  if (query.number && answer.frames.empty())
    throw UsageError("there is no frame {}: \"{}\" has {}, numbered from 0", *query.number,
                     answer.thread.name, countOf(count, "frame"));
  return answer;
}

}  // namespace answers
}  // namespace jddr
