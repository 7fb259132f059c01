#include <fmt/format.h>

#include <unordered_set>

#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/classes/metadata.h"
#include "memory/probing.h"
#include "structures/hotspot/activity.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::activity {
namespace {

/// These have no _name. Their name() gives a constant.
constexpr std::pair<std::string_view, std::string_view> kNamesByClass[] = {
    {"WatcherThread", "VM Periodic Task Thread"},
    {"AsyncLogWriter", "AsyncLog Thread"},
    {"JfrThreadSampler", "JFR Thread Sampler"},
    {"JfrSamplerThread", "JFR Sampler Thread"}};

// vmStructs has no list of them. But a Thread is on its own stack, as `this` and in the
// thread-local storage at the top. A word counts if it leads to this native id and to this stack's
// bounds.
Address threadOnStack(const Context& context, const NativeThread& native, Address sp) {
  constexpr uint64_t kMaxSearchedBytes = 1 << 20;
  using execution::JavaThreadPointer;  // For the fields that every Thread has.
  const AddressSpace& memory = context.memory();
  const uint64_t baseOffset = JavaThreadPointer::_stack_baseOffset(context);
  const uint64_t sizeOffset = JavaThreadPointer::_stack_sizeOffset(context);
  const uint64_t osOffset = JavaThreadPointer::_osthreadOffset(context);
  const uint64_t idOffset = execution::OSThreadPointer::_thread_idOffset(context);
  Address found = 0;
  forEachWord(memory, stackAbove(memory, sp, kMaxSearchedBytes), [&](Address, uint64_t word) {
    if (found == 0 && word != 0 &&
        probeInt(memory, probeWord(memory, word + osOffset) + idOffset) == native.id &&
        probeWord(memory, word + baseOffset) - sp <= probeWord(memory, word + sizeOffset))
      found = word;
  });
  return found;
}

void nameOwnThread(const Context& context, const VmSymbols& symbols, Thread& thread) {
  constexpr size_t kLeastNameBytes = 7;  // What lies past a shorter structure may be a pointer.
  const std::string type = symbols.classOf(thread.address);
  for (const auto& [known, name] : kNamesByClass)
    if (type == known) thread.name = name;
  if (!thread.name.empty()) return;
  const AddressSpace& memory = context.memory();
  const std::string_view name = probeText(
      memory, probeWord(memory, thread.address + NamedThreadPointer::_nameOffset(context)));
  if (name.size() < (type.empty() ? kLeastNameBytes : 1)) {
    thread.name = fmt::format("<{} {:#x}>", type.empty() ? "thread" : type, thread.address);
    if (type.starts_with("Concurrent")) thread.kind = ThreadKind::gc;
    return;
  }
  thread.name = name;
  if (name != "VM Thread" && !name.starts_with("Archive")) thread.kind = ThreadKind::gc;
}

}  // namespace

std::vector<Thread> readOwnThreads(const Jvm& jvm, const VmSymbols& symbols) {
  std::unordered_set<uint64_t> listed;
  if (!jvm.info().starting)
    for (const Thread& thread : jvm.threads().all()) listed.insert(thread.nativeId);
  std::vector<Thread> threads;
  for (const NativeThread& native : jvm.memory().dump().threads) {
    if (!native.registers || listed.contains(native.id)) continue;
    const Address address = threadOnStack(jvm.context(), native, native.registers->sp);
    if (address == 0) continue;
    jvm.context().noteRecognised("the VM's own threads, on their stacks");
    threads.push_back({.nativeId = native.id, .address = address, .kind = ThreadKind::vm});
    nameOwnThread(jvm.context(), symbols, threads.back());
  }
  return threads;
}

// compiler/compilerThread.hpp has _env, _log and _task in a row, and vmStructs only the first. The
// task is there from before the environment is made. It counts only if it holds a Method.
std::optional<Compilation> readCompilation(const Context& context, const Thread& thread) {
  if (thread.kind != ThreadKind::compiler) return std::nullopt;
  const auto environment = CompilerThreadPointer(context, thread.address)._envEA();
  if (!environment) return std::nullopt;
  const CompileTaskPointer task(
      context, context.memory().readWord(environment->address() + 2 * context.wordSize()));
  if (task.isNull()) return std::nullopt;
  const MethodPointer method(context, task._method().address());
  Compilation found{nameOf(holderOf(method)), nameOf(method), descriptorOf(method),
                    task._comp_level().as<int>()};
  found.exclusion = fmt::format("-XX:CompileCommand=exclude,{}::{}", found.className, found.method);
  context.noteRecognised("a compiler thread's task, beside its environment");
  return found;
}

}  // namespace jddr::hotspot::activity
