#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/address_space.h"

namespace jddr {

struct NativeArgument {
  std::string name;
  DumpText value;  ///< As gdb writes it; empty if the compiler kept none.
};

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
  std::string function;  ///< The symbol with no return type, parameters or compiler's suffix.
  /// A recursion is given once. Each frame of it says how many times it is on the stack.
  uint64_t repeats = 0;

  // From DWARF.
  std::string file;
  std::optional<int> line;
  bool inlined = false;  ///< Into the next frame, whose `pc` it shares.
  std::vector<NativeArgument> arguments;

  size_t javaFrames = 0;  ///< How many of its thread's Java frames are inside this call.
  Registers registers;    ///< Those that the unwind tables could restore.
  bool isCaller = false;  ///< `pc` is a return address.

  /// A return address is looked up inside its call, which may be its function's last instruction.
  Address place() const { return pc - (isCaller ? 1 : 0); }
};

/// Not thread-safe. It reads each module's tables once, so keep it.
class Unwinder {
 public:
  /// `debugFolder` is searched first for separate debug files.
  explicit Unwinder(const AddressSpace& memory, std::string debugFolder = {});
  ~Unwinder();

  /// Innermost first. Ends with the first frame in code that is in no module, if it meets one.
  std::vector<NativeFrame> unwind(const Registers& registers, bool isCaller = false) const;
  /// The same with no names, which are most of the cost.
  std::vector<NativeFrame> unwindUnnamed(const Registers& registers, bool isCaller = false) const;
  /// Adds lines, inlined frames and arguments to what unwind() gave, where there is DWARF.
  std::vector<NativeFrame> withSource(const std::vector<NativeFrame>& frames) const;

  NativeFrame describe(Address pc) const;
  /// A function or a variable, by the linker's name or the source's: "VMError::_id".
  std::optional<AddressRange> findSymbol(const Module& module, std::string_view name,
                                         bool isScalar = false) const;

  /// A stack that is cut has this many frames.
  static constexpr size_t kMaxFrames = 1024;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether the frame is in the C or C++ runtime, or in the operating system's own libraries.
bool isInSystemLibrary(const NativeFrame& frame);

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

/// The same without those that no fault raises, and with the dump's own if it is this thread's.
/// The first to arrive comes first.
std::vector<Fault> findFaultsOn(const AddressSpace& memory, const NativeThread& thread);

}  // namespace jddr
