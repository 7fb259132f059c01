#include <fmt/format.h>

#include <unordered_set>

#include "hotspot/roots/handle_tables.h"
#include "hotspot/roots/root_list.h"
#include "hotspot/stacks/frame_values.h"
#include "hotspot/stacks/hotspot_threads.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::execution {
namespace {

void appendReferences(const std::vector<FrameSlot>& slots, std::optional<uint32_t> frame,
                      std::vector<Root>& roots) {
  for (const FrameSlot& slot : slots) {
    if (!slot.isReference) continue;
    const RootKind kind = slot.role == "monitor" ? RootKind::monitor : RootKind::stack;
    roots.push_back({kind, slot.value, slot.address, nullptr, frame, slot.guessed});
  }
}

void appendConstants(const Runtime& runtime, const CodeBlob& blob, uint32_t frame,
                     std::vector<Root>& roots) {
  const AddressRange constants = CompiledMethod(runtime.context, blob).constants();
  if (!blob.range.contains(constants))
    throw CorruptData(blob.address(), "a compiled method's constants are outside it");
  for (Address slot = constants.start; slot < constants.end; slot += runtime.wordBytes) {
    // A slot may also hold a marker that is no reference.
    if (const auto object = runtime.probe(runtime.objectIn(slot)))
      roots.push_back({RootKind::code, object->address, slot, nullptr, frame});
  }
}

void addThreadFields(const Runtime& runtime, const Thread& thread, RootList& roots) {
  const JavaThreadPointer javaThread(runtime.context, thread.address);
  roots.add({RootKind::thread, thread.object, 0, &thread});
  for (const auto& field : {std::optional(javaThread._pending_exceptionEA()),
                            std::optional(javaThread._exception_oopEA()), javaThread._vm_resultEA(),
                            javaThread._pending_async_exceptionEA()}) {
    if (field) roots.addSlot(RootKind::thread, field->address(), &thread);
  }
  for (const auto& handle : {javaThread._vthread(), javaThread._scopedValueCache()}) {
    if (handle && !handle->isNull() && runtime.objectIn(handle->address()) != thread.object)
      roots.addSlot(RootKind::thread, handle->address(), &thread);
  }
}

// A call into Java sets the native code's references aside, in the word after the wrapper's thread.
void addJniLocals(const Runtime& runtime, const Thread& thread, const Stack& stack,
                  RootList& roots) {
  std::vector<Address> chains = {
      JavaThreadPointer(runtime.context, thread.address)._active_handles().address()};
  for (const StackFrame& frame : stack.frames)
    if (frame.callWrapper != 0) chains.push_back(runtime.word(frame.callWrapper, 1));
  for (const Address chain : chains)
    for (const Address slot : handleBlockSlots(runtime, chain))
      roots.addSlotIfObject(RootKind::jniLocal, slot, &thread);
}

}  // namespace

std::vector<Root> referencesOfStack(const Runtime& runtime, const Stack& stack,
                                    Diagnostics& diagnostics, std::vector<Address>* narrowSlots) {
  constexpr std::string_view kSubject = "the references of a frame";
  const FrameValues values(runtime, stack, narrowSlots);
  std::vector<Root> roots;
  std::unordered_set<Address> seen;  // Classes and compiled methods.
  for (uint32_t index = 0; index < stack.activations.size(); ++index) {
    const Activation& activation = stack.activations[index];
    const CodeBlob& blob = stack.frames[activation.frame].blob;
    diagnostics.attempt(kSubject, [&] {
      const std::vector<FrameSlot> slots = values.slotsOf(index);
      appendReferences(slots, index, roots);
      if (activation.type == FrameType::compiled && seen.insert(blob.address()).second)
        appendConstants(runtime, blob, index, roots);
      // The collector needs a map of every frame of a thread that has stopped.
      if (!stack.registers && std::ranges::any_of(slots, &FrameSlot::guessed))
        throw CorruptData(blob.address(), "its map is lost, so they are guessed");
    });
    // A running method keeps its class from being unloaded.
    const Class* holder = runtime.classes.byAddress(activation.method->holder);
    if (holder == nullptr)
      diagnostics.add(activation.method->address, "a running method has lost its class");
    else if (holder->mirror != 0 && seen.insert(holder->address).second)
      roots.push_back({RootKind::stack, holder->mirror, 0, nullptr, index});
  }
  for (const StackFrame& frame : stack.frames) {
    if (frame.kind == StackFrame::Kind::stub)
      diagnostics.attempt(kSubject,
                          [&] { appendReferences(values.argumentsIn(frame), {}, roots); });
  }
  return roots;
}

void addThreadRoots(const Runtime& runtime, const Thread& thread, RootList& roots,
                    Diagnostics& diagnostics) {
  const std::string subject = fmt::format("the roots of thread \"{}\"", thread.name);
  diagnostics.attempt(subject, [&] { addThreadFields(runtime, thread, roots); });
  const Stack stack = walkThread(runtime, thread, diagnostics);
  std::unordered_set<Address> locked;
  for (Root root : referencesOfStack(runtime, stack, diagnostics)) {
    if (root.object == 0) continue;
    root.thread = &thread;
    roots.add(root);
    if (root.kind == RootKind::monitor) locked.insert(root.object);
  }
  diagnostics.attempt(subject, [&] {
    addJniLocals(runtime, thread, stack, roots);
    const AddressRange locks = lockStackOf(runtime, thread);
    for (Address slot = locks.start; slot < locks.end; slot += runtime.wordBytes)
      if (!locked.contains(roots.objectIn(slot, &thread)))
        roots.addSlot(RootKind::monitor, slot, &thread);
  });
}

void addFrozenReferences(const Runtime& runtime, const Object& chunk,
                         std::vector<HiddenEdge>& edges, Diagnostics& diagnostics) {
  for (const Root& root :
       referencesOfStack(runtime, walkChunk(runtime, chunk, diagnostics), diagnostics))
    if (root.object != 0) edges.push_back({chunk.address, root.object, kStackLabel});
}

}  // namespace jddr::hotspot::execution
