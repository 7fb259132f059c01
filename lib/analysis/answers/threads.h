#pragma once

#include <map>

#include "analysis/answers/inquiry.h"
#include "analysis/threads/hangs.h"

namespace jddr {

/// Drops the hidden frames. The frame below one takes over its locks.
std::vector<Frame> visibleFrames(std::vector<Frame> frames);

namespace answers {

/// The class of each lock that an answer names; empty for a damaged object.
struct LockClasses : std::unordered_map<Address, std::string> {
  void add(const Jvm& jvm, Address lock, Diagnostics& diagnostics);
  void add(const Jvm& jvm, const Deadlock& cycle, Diagnostics& diagnostics);
  /// What the thread waits for, and what its frames hold.
  void add(const Jvm& jvm, const Thread& thread, const std::vector<Frame>& frames,
           Diagnostics& diagnostics);
};

struct NativeStack {
  std::vector<NativeFrame> frames;
  std::map<Address, CodeLocation> code;  ///< By pc: what the VM knows of those in no module.
};

NativeStack locateGeneratedCode(Session& session, std::vector<NativeFrame> frames);

/// Makes NativeFrame::javaFrames count only those of `all` that visibleFrames() keeps.
void skipHiddenFrames(const std::vector<Frame>& all, std::vector<NativeFrame>& native);

/// The set that locks and hangs are looked for in: it knows the waits for pthread mutexes.
ThreadSet threadsWithMutexes(const Inquiry& inquiry, bool withVirtual);

struct Deadlocks {
  std::shared_ptr<const ThreadSet> threads;  ///< All that were examined.
  std::vector<Deadlock> cycles;
  std::unordered_map<const Thread*, std::vector<Frame>> frames;  ///< Only from deadlocks().
  LockClasses lockClasses;
  std::vector<Wait> waits;  ///< What the cycles were found in.
};

Deadlocks deadlocksAmong(ThreadSet threads, Diagnostics& diagnostics);
Deadlocks deadlocks(const Inquiry& inquiry, bool withVirtual = false);

struct Locks {
  std::unordered_map<Address, std::string> threadNames;  ///< By java.lang.Thread.
  std::vector<Monitor> locks;                            ///< Held and most wanted first.
  uint64_t total = 0;                                    ///< Before the limit.
  LockClasses lockClasses;
};

/// `all` walks the heap for the synchronizers that nobody waits for.
Locks locks(const Inquiry& inquiry, bool all = false, bool withVirtual = false, uint64_t limit = 0);

/// A pattern with no wildcard may be any part of the text.
struct ThreadsQuery {
  std::vector<std::string> names;
  std::vector<std::string> methods;
  std::vector<ThreadState> states;
  std::optional<uint64_t> id;  ///< A Java id, a native id or an address.
  bool withVirtual = false;
  bool withHidden = false;
  bool grouped = false;
  bool showNative = false;  ///< This and the next two are for text alone.
  bool showDetail = false;
  uint64_t showFrames = 0;
  uint64_t limit = 0;
  bool withOthers = false;    ///< The VM's own threads, and the foreign ones.
  bool withRetained = false;  ///< Those that retain most then come first.
};

struct ThreadStack {
  Thread thread;
  std::vector<Frame> frames;
  std::function<NativeStack()> unwind;    ///< Empty if the dump has no registers for the thread.
  std::optional<uint64_t> retainedBytes;  ///< By its object, with its locals.
};

struct ThreadDump {
  ThreadsQuery query;
  std::string vm;  ///< "OpenJDK HotSpot VM (17.0.15)".
  std::vector<ThreadStack> stacks;
  /// Indexes of the stacks that have one state and the same frames. Largest first.
  std::vector<std::vector<size_t>> groups;
  Deadlocks deadlocks;  ///< Its cycles are looked for only if no thread is filtered out.
  bool omitsVirtual = false;
  uint64_t total = 0;   ///< Before the filters and the limit.
  Safepoint safepoint;  ///< Only with the other threads.
};

ThreadDump threads(const Inquiry& inquiry, const ThreadsQuery& query = {});

struct FrameQuery {
  std::string thread;  ///< Its name or a part of that, or one of the numbers in its heading.
  std::optional<uint64_t> number;
  bool withVirtual = false;
  bool withHidden = false;
};

struct Local : FrameSlot {
  std::string className;
  DumpText summary;
};

struct FrameDetail : Frame {
  size_t number = 0;
  std::vector<Local> locals;
};

struct Frames {
  Thread thread;
  std::vector<FrameDetail> frames;
};

Frames frame(const Inquiry& inquiry, const FrameQuery& query);

}  // namespace answers
}  // namespace jddr
