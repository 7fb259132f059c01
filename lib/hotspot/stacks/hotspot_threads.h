#pragma once

#include "hotspot/stacks/runtime.h"
#include "hotspot/stacks/stack.h"

namespace jddr::hotspot::execution {

class HotSpotThreads : public Threads {
 public:
  HotSpotThreads(const Jvm& jvm, Diagnostics& damage);

  const std::vector<Thread>& all() const override { return threads_; }
  std::vector<Thread> virtualThreads(Work& work) const override;
  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override;
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override;
  std::vector<Monitor> monitors(Diagnostics& diagnostics) const override;
  DumpCause dumpCause(Diagnostics& diagnostics) const override;
  std::optional<CodeLocation> locateCode(Address address) const override;

  const Runtime& runtime() const { return runtime_; }
  Stack stackOf(const Thread& thread, Diagnostics& diagnostics) const;

 private:
  /// The part of a Frame that is the same for every call of a method.
  const Frame& describe(const Method& method) const;

  Runtime runtime_;
  std::vector<Thread> threads_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, Frame> descriptions_;
};

DumpCause findDumpCause(const Runtime& runtime, const std::vector<Thread>& threads,
                        Diagnostics& diagnostics);

/// The monitors that are held, wanted or waited on, from the stacks and the VM's list. The heap is
/// walked only if one of them is owned or wanted by a thread that is on no stack: a virtual one.
std::vector<Monitor> findMonitors(const Runtime& runtime, const Threads& threads,
                                  Diagnostics& diagnostics);

}  // namespace jddr::hotspot::execution
