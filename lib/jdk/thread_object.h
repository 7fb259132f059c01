#pragma once

#include <map>

#include "jdk/object_reader.h"

// What a java.lang.Thread says of itself. Damage throws CorruptData.

namespace jddr {

constexpr std::string_view kVirtualThreadClass = "java.lang.VirtualThread";
constexpr std::string_view kContinuationClass = "jdk.internal.vm.Continuation";

/// Empty while its constructor has not set it.
std::string threadNameAt(const ObjectReader& reader, Address object);
/// Sets the name, id, priority and daemon flag from `thread.object`.
void readThreadIdentity(const ObjectReader& reader, Thread& thread);
/// Sets a platform thread's state, the kind of its wait and its park blocker, which only HotSpot
/// keeps up to date in the object.
void readThreadStatus(const ObjectReader& reader, Thread& thread);
/// Whether a platform thread that was started has ended.
bool hasEnded(const ObjectReader& reader, Address thread);
/// What a join() of that virtual thread parks on, or 0.
Address joinBlockerOf(const ObjectReader& reader, Address virtualThread);
std::optional<Object> continuationOf(const ObjectReader& reader, Address virtualThread);

/// The numbers of a virtual thread's states change between updates, so they are read by name.
class VirtualThreadStates {
 public:
  explicit VirtualThreadStates(const Jvm& jvm);

  /// Sets the state, the kind of wait and the park blocker from `thread.object`. Returns false if
  /// the thread has not started, or has ended.
  bool read(Thread& thread) const;

 private:
  ObjectReader reader_;
  std::map<int64_t, int64_t> statuses_;  ///< JVMTI's, by the class's own number.
  std::vector<std::string_view> absent_;
  int64_t suspended_ = 0;
};

}  // namespace jddr
