#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/address_space.h"

namespace jddr {

/// A C or C++ frame.
struct NativeFrame {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  std::string module;  ///< Empty outside any module, as in code that the VM generated.
  uint64_t moduleOffset = 0;
  std::string symbol;  ///< Demangled; empty if unknown.
  uint64_t symbolOffset = 0;
  bool guessed = false;  ///< Found without unwind tables.
};

/// Not thread-safe. It reads each module's tables once, so keep it.
class Unwinder {
 public:
  explicit Unwinder(const AddressSpace& memory);
  ~Unwinder();

  /// Innermost first. Ends with the first frame in code that is in no module, if it meets one.
  std::vector<NativeFrame> unwind(const Registers& registers) const;
  NativeFrame describe(Address pc) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether `address` is in code, or in memory of a dump that does not record permissions.
bool mayBeExecutable(const AddressSpace& memory, Address address);

/// The likely `pc`, `sp` and `fp` of the caller of a frame that has no unwind table: by the frame
/// pointer or the back chain, or else the nearest word on the stack that could be a return address.
std::optional<Registers> guessCaller(const AddressSpace& memory, const Registers& frame);

/// For Context::noteRecognised(), by whoever lets an answer rest on one.
constexpr std::string_view kSignalFrameRecognised =
    "the kernel's signal frame, on a thread's stack";

/// The signals that a Linux thread was handling, innermost first, from the frames that the kernel
/// pushed between its stack pointer and the end of its stack. Each has the interrupted registers.
/// The remains of a signal that was handled long ago are left out if unwind tables prove them so.
std::vector<Fault> findSignalFrames(const AddressSpace& memory, const NativeThread& thread);

}  // namespace jddr
