#include "base/text.h"
#include "openj9/containers/containers.h"
#include "openj9/locks/monitors.h"
#include "openj9/roots/root_list.h"
#include "openj9/stacks/frame_slots.h"
#include "openj9/stacks/threads.h"
#include "structures/openj9/roots.h"

namespace jddr::openj9::roots {
namespace {

/// Root::thread is not set.
std::vector<Root> rootsInStackOf(const Jvm& jvm, const Thread& thread, Diagnostics& diagnostics) {
  const stacks::J9Threads& threads = stacks::J9Threads::of(jvm);
  const stacks::Stack stack = threads.stackOf(thread, diagnostics);
  const auto slots = stacks::readSlots(jvm, threads.code(), stack, diagnostics);
  const std::vector<uint32_t> indexes = stacks::javaFrameIndexes(stack);
  const bool hasJavaFrames = std::ranges::any_of(stack.frames, &stacks::StackFrame::isJava);
  RootList roots(jvm);
  for (size_t at = 0; at < stack.frames.size(); ++at) {
    const auto frame = hasJavaFrames ? std::optional(indexes[at]) : std::nullopt;
    for (const FrameSlot& slot : slots[at]) {
      if (!slot.isReference) continue;
      const RootKind kind =
          slot.role == stacks::kJniLocalRole ? RootKind::jniLocal : RootKind::stack;
      roots.add({kind, slot.value, slot.address, nullptr, frame,
                 slot.guessed || stack.frames[at].guessed});
    }
    const code::Method* method = stack.frames[at].method;
    diagnostics.attempt("the class of a running method", [&] {
      if (method == nullptr || !canUnload(jvm, method->owner())) return;
      const Address mirror = jvm.objects().decodeHandle(method->owner().classObject().address());
      roots.add({RootKind::stack, mirror, 0, nullptr, frame});
    });
  }
  diagnostics.attempt("the monitors that a thread has entered", [&] {
    for (const auto& record : stacks::monitorRecordsOf(jvm.context(), stack.top))
      roots.addSlot(RootKind::monitor, record.objectEA());
  });
  return roots.take();
}

void addVmThreadRoots(const J9VMThreadPointer& vmThread, const Thread& thread, RootList& roots) {
  const std::optional<PointerPointer> slots[] = {
      vmThread.threadObjectEA(),
      vmThread.carrierThreadObjectEA(),
      vmThread.jitExceptionEA(),
      vmThread.currentExceptionEA(),
      vmThread.stopThrowableEA(),
      vmThread.outOfMemoryErrorEA(),
      vmThread.blockingEnterObjectEA(),
      vmThread.forceEarlyReturnObjectSlotEA(),
      vmThread.javaLangThreadLocalCacheEA(),
      vmThread.scopedValueCacheEA(),
      vmThread.omrVMThread()._savedObject1EA(),
      vmThread.omrVMThread()._savedObject2EA(),
  };
  for (const std::optional<PointerPointer>& slot : slots)
    if (slot) roots.addSlot(RootKind::thread, *slot, &thread);
  forEachLinked(vmThread.jniLocalReferences(), &J9JNIReferenceFramePointer::previous,
                [&](const J9JNIReferenceFramePointer& frame) {
                  forEachInPool(frame.references(), [&](VoidPointer slot) {
                    roots.addSlot(RootKind::jniLocal, slot, &thread);
                  });
                });
}

}  // namespace

void addThreadRoots(const Jvm& jvm, RootList& roots, Diagnostics& diagnostics) {
  for (const Thread& thread : jvm.threads().all()) {
    diagnostics.attempt("the roots of \"" + thread.name + "\"", [&] {
      addVmThreadRoots({jvm.context(), thread.address}, thread, roots);
    });
    for (Root root : rootsInStackOf(jvm, thread, diagnostics)) {
      root.thread = &thread;
      roots.add(root);
    }
    const std::optional<Thread> mounted = stacks::readMountedThread(jvm, thread, diagnostics);
    if (!mounted) continue;
    for (Root root : rootsInStackOf(jvm, *mounted, diagnostics)) {
      root.thread = &thread;
      root.frame.reset();  // It is none of the carrier's.
      roots.add(root);
    }
  }
}

void addContinuationEdges(const Jvm& jvm, std::vector<HiddenEdge>& edges, Work& work) {
  for (const stacks::ParkedContinuation& each : stacks::findParkedContinuations(jvm, work)) {
    Thread thread;
    thread.name = "continuation " + hex(each.object);
    thread.address = each.structure;
    thread.isVirtual = true;
    for (const Root& root : rootsInStackOf(jvm, thread, work.diagnostics))
      edges.push_back({each.object, root.object, kStackLabel});
  }
}

}  // namespace jddr::openj9::roots
