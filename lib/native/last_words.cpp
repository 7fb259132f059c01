#include <llvm/ADT/StringRef.h>

#include "memory/probing.h"
#include "native/c_runtime.h"
#include "native/names.h"

namespace jddr {
namespace {

constexpr uint64_t kMaxSearchedBytes = 64 << 10;

bool isTerminating(const NativeFrame& frame) {
  return frame.function == "std::terminate" || frame.function == "__cxa_throw" ||
         frame.function == "__cxa_rethrow" || frame.function == "__gxx_personality_v0" ||
         frame.function == "std::rethrow_exception";
}

/// A thrown object, by the Itanium ABI: it follows its _Unwind_Exception, which ends a
/// __cxa_exception.
class ThrownObject {
 public:
  static constexpr uint64_t kHeaderBytes = 32;

  ThrownObject(const AddressSpace& memory, Address header)
      : memory_(memory), word_(memory.target().pointerSize), header_(header) {}

  // The header begins with its vendor and language. std::terminate() counts as a handler, and an
  // exception that was caught and done with has a count of 0.
  bool isBeingHandled() const {
    constexpr uint64_t kGnu = 0x474e5543'432b2b00, kClang = 0x434c4e47'432b2b00;  // "GNUCC++"
    if (header_ % 8 != 0 || !memory_.has(header_, 8)) return false;
    const uint64_t vendor = memory_.read<uint64_t>(header_) & ~kDependent;
    return (vendor == kGnu || vendor == kClang) &&
           probeInt(memory_, header_ - 4 * word_ - 8) != 0 && !typeName().empty();
  }

  std::string typeName() const {
    // Between the type and the header lie eight pointers and two counts.
    const Address type = probeWord(memory_, object() - kHeaderBytes - 9 * word_ - 8);
    std::string_view name = probeConstantText(memory_, type + word_);
    if (name.starts_with('*')) name.remove_prefix(1);  // It is local to its file.
    constexpr std::string_view kPrefix = "typeinfo name for ";
    const std::string text = demangled("_ZTS" + std::string(name));
    return text.starts_with(kPrefix) ? text.substr(kPrefix.size()) : "";
  }

  /// We run nothing, so what() is known only where it does no more than return a pointer.
  std::string_view what(const Unwinder& unwinder) const {
    const Address function = probeWord(memory_, probeWord(memory_, object()) + 2 * word_);
    const std::string name = unwinder.describe(function).function;
    if (name == "std::runtime_error::what" || name == "std::logic_error::what")
      return probeText(memory_, probeWord(memory_, object() + word_));
    if (!name.ends_with("::what") || memory_.target().architecture != Architecture::x86_64)
      return {};
    return probeText(memory_, resultOfGetter(function));
  }

 private:
  static constexpr uint64_t kDependent = 1;  ///< It was rethrown from a std::exception_ptr.

  Address object() const {
    const bool isDependent = (memory_.read<uint64_t>(header_) & kDependent) != 0;
    return isDependent ? probeWord(memory_, header_ - 9 * word_ - 8) : header_ + kHeaderBytes;
  }

  Address resultOfGetter(Address function) const {
    const Bytes bytes = memory_.bytesFrom(function);
    const llvm::StringRef whole(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    llvm::StringRef code = whole;
    code.consume_front("\xf3\x0f\x1e\xfa");                  // endbr64
    code.consume_front("\x55\x48\x89\xe5\x48\x89\x7d\xf8");  // An unoptimized prologue.
    const auto returnsAfter = [&](size_t size) {
      return code.substr(size).ltrim('\x5d').startswith("\xc3");
    };
    const Address at = function + whole.size() - code.size();
    if (code.startswith("\x48\x8d\x05") && returnsAfter(7))  // lea rax, [rip + n]
      return at + 7 + static_cast<uint64_t>(int64_t{memory_.read<int32_t>(at + 3)});
    if (code.startswith("\x48\x8b\x47") && returnsAfter(4))  // mov rax, [rdi + n]
      return probeWord(memory_, object() + memory_.read<uint8_t>(at + 3));
    return 0;
  }

  const AddressSpace& memory_;
  uint64_t word_;
  Address header_;
};

// The runtime's list of caught exceptions is in thread-local storage that no table of ours reaches,
// but the frames that threw and terminated keep the header's address, or the object's.
std::optional<ThrownObject> findThrownObject(const AddressSpace& memory,
                                             const std::vector<NativeFrame>& frames) {
  std::optional<ThrownObject> found;
  const auto probe = [&](Address, uint64_t word) {
    for (const Address header : {word, word - ThrownObject::kHeaderBytes})
      if (!found && ThrownObject(memory, header).isBeingHandled()) found.emplace(memory, header);
  };
  for (const Register& each : frames.front().registers.all) probe(0, each.value);
  forEachWord(memory, stackAbove(memory, frames.front().sp, kMaxSearchedBytes), probe);
  return found;
}

}  // namespace

DumpText findAbortMessage(const AddressSpace& memory) {
  for (const Module& module : memory.modules()) {
    if (!module.name().starts_with("libc.so") && !module.name().starts_with("libc-2.")) continue;
    std::optional<Address> variable;
    Diagnostics().attempt({}, [&] { variable = findExport(memory, module, "__abort_msg"); });
    // It points to the mapping's size, which the text follows.
    const llvm::StringRef text = probeText(memory, probeWord(memory, variable.value_or(0)) + 4);
    // Only an assertion's message quotes the program, and then its source and not its data.
    if (!text.empty()) return DumpText::plain(text.trim());
  }
  return {};
}

DumpText findUncaughtException(const AddressSpace& memory, const Unwinder& unwinder,
                               const std::vector<NativeFrame>& frames) {
  if (std::ranges::none_of(frames, isTerminating)) return {};
  const auto thrown = findThrownObject(memory, frames);
  if (!thrown) return DumpText::plain("terminate called, and no exception was found");
  const DumpText what(std::string(thrown->what(unwinder)));
  return DumpText::format("terminate called after throwing an instance of '{}'{}{}",
                          thrown->typeName(), what.empty() ? "" : ": ", what);
}

}  // namespace jddr
