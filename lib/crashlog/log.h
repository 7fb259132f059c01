#pragma once

#include <map>

#include "jvm/jvm.h"

namespace jddr::crashlog {

/// All that a crash log says.
struct Log {
  VmKind kind = VmKind::hotspot;
  VmInfo info;
  std::vector<VmFlag> flags;
  Surroundings surroundings;
  DumpCause cause;
  std::optional<Compilation> compiling;
  Safepoint safepoint;
  std::vector<Thread> threads;
  std::vector<Thread> ownThreads;
  std::map<Address, std::vector<Frame>> frames;               ///< By Thread::address.
  std::map<uint64_t, std::vector<NativeFrame>> nativeFrames;  ///< By native id.
  std::map<Address, Monitor> locks;
  std::map<Address, std::string> lockClasses;
  std::vector<Event> events;
};

void readErrorLog(Dump& dump, Log& log);
void readJavacore(Dump& dump, Log& log);

}  // namespace jddr::crashlog
