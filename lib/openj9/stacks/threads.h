#pragma once

#include <unordered_map>

#include "jvm/jvm.h"
#include "openj9/stacks/stack.h"

namespace jddr::openj9 {

std::unique_ptr<Threads> readThreads(const Jvm& jvm, Diagnostics& damage);

namespace stacks {

class J9Threads : public Threads {
 public:
  J9Threads(const Jvm& jvm, Diagnostics& damage);

  static const J9Threads& of(const Jvm& jvm) {
    return static_cast<const J9Threads&>(jvm.threads());
  }
  const code::CodeIndex& code() const { return code_; }
  /// With the frames that are no Java method's. Damage and doubt are recorded.
  Stack stackOf(const Thread& thread, Diagnostics& diagnostics) const;

  const std::vector<Thread>& all() const override { return threads_; }
  std::vector<Thread> virtualThreads(Work& work) const override;
  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override;
  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override;
  std::vector<Monitor> monitors(Diagnostics& diagnostics) const override;
  DumpCause dumpCause(Diagnostics& diagnostics) const override;
  std::optional<CodeLocation> locateCode(Address address) const override;

 private:
  Stack walk(const Thread& thread) const;

  const Jvm& jvm_;
  code::CodeIndex code_;
  std::vector<Thread> threads_;
  /// By native id: where each thread was when it faulted or was stopped.
  std::unordered_map<uint64_t, std::optional<Registers>> registers_;
  /// It asked for the dump, so unless it aborted it had saved its state first.
  uint64_t requestingThreadId_ = 0;
};

/// For each of the stack's frames, the index in Threads::frames() of the one that it is or serves.
std::vector<uint32_t> javaFrameIndexes(const Stack& stack);

/// The monitors that are held, wanted or waited on, by address. A thin lock is in no table, so the
/// stacks say which objects to look at, and their lock words who holds them.
std::vector<Monitor> readMonitors(const Jvm& jvm, const J9Threads& threads,
                                  Diagnostics& diagnostics);

}  // namespace stacks
}  // namespace jddr::openj9
