#include "native/unwinder.h"

#include <llvm/Demangle/Demangle.h>

#include <unordered_map>

#include "native/module_debugger.h"

namespace jddr {
namespace {

constexpr size_t kMaxNativeFrames = 1024;
// The demangler recurses, and a name is the dump's to choose.
constexpr size_t kMaxMangledBytes = 2048;

}  // namespace

/// Names addresses, each only once: thousands of threads wait in the same few places.
class FrameNamer {
 public:
  FrameNamer(const AddressSpace& memory, const ModuleDebugger& debugger)
      : memory_(memory), debugger_(debugger) {}

  /// A return address is looked up inside its call, which may be its function's last instruction.
  NativeFrame describe(const Registers& registers, bool isCaller) {
    NativeFrame frame{registers.pc, registers.sp, registers.fp};
    const Address inside = registers.pc - (isCaller ? 1 : 0);
    const Module* module = memory_.moduleAt(inside);
    if (module == nullptr) return frame;
    frame.module = module->name();
    frame.moduleOffset = frame.pc - module->range.start;
    const auto [name, isNew] = names_.try_emplace(inside);
    if (isNew) name->second = lookUp(inside);
    frame.symbol = name->second.text;
    if (!frame.symbol.empty()) frame.symbolOffset = frame.pc - name->second.start;
    return frame;
  }

 private:
  struct Name {
    Address start = 0;
    std::string text;
  };

  Name lookUp(Address address) const {
    const NativeSymbol* found = debugger_.symbolAt(address);
    const auto symbol = found != nullptr ? *found : windowsSymbolAt(memory_, address);
    if (!symbol) return {};
    const std::string text(symbol->name);
    const bool isMangled = text.starts_with("_Z") || text.starts_with('?');
    return {symbol->range.start,
            isMangled && text.size() <= kMaxMangledBytes ? llvm::demangle(text) : text};
  }

  const AddressSpace& memory_;
  const ModuleDebugger& debugger_;
  std::unordered_map<Address, Name> names_;
};

namespace {

/// One stack: by unwind tables where there are any, and by guesses between them.
class NativeStackWalk {
 public:
  NativeStackWalk(const AddressSpace& memory, const ModuleDebugger& debugger, FrameNamer& namer)
      : memory_(memory), debugger_(debugger), namer_(namer) {}

  std::vector<NativeFrame> from(const Registers& registers) && {
    frames_ = {namer_.describe(registers, false)};
    last_ = registers;
    while (!ended_) advance();
    return std::move(frames_);
  }

 private:
  void advance() {
    if (hasDwarfTable()) {
      debugger_.forEachCaller(last_, lastIsCaller_, [&](const Registers& caller, bool isCaller) {
        append(caller, isCaller);
        return !ended_ && hasDwarfTable();
      });
      ended_ = ended_ || hasDwarfTable();  // The table says that this is the outermost frame.
      return;
    }
    auto caller = windowsCallerOf(memory_, last_, lastIsCaller_);
    const bool jumpedAstray = !lastIsCaller_ && !mayBeExecutable(memory_, last_.pc);
    if (!caller && (!frames_.back().module.empty() || jumpedAstray)) {
      caller = guessCaller(memory_, last_);
      guessed_ = true;
    }
    ended_ = !caller || caller->pc == 0;
    if (!ended_) append(*caller, true);
  }

  bool hasDwarfTable() const {
    return debugger_.hasUnwindTable(last_.pc - (lastIsCaller_ ? 1 : 0));
  }

  void append(const Registers& caller, bool isCaller) {
    ended_ = (caller.pc == last_.pc && caller.sp == last_.sp) || frames_.size() == kMaxNativeFrames;
    if (ended_) return;
    frames_.push_back(namer_.describe(caller, isCaller));
    frames_.back().guessed = guessed_;
    last_ = caller;
    lastIsCaller_ = isCaller;
  }

  const AddressSpace& memory_;
  const ModuleDebugger& debugger_;
  FrameNamer& namer_;
  std::vector<NativeFrame> frames_;
  Registers last_;
  bool lastIsCaller_ = false;
  bool guessed_ = false;  ///< Whatever is found from a guess is one too.
  bool ended_ = false;
};

}  // namespace

struct Unwinder::State {
  explicit State(const AddressSpace& space) : memory(space) {}

  const AddressSpace& memory;
  ModuleDebugger debugger{memory};
  FrameNamer namer{memory, debugger};
};

Unwinder::Unwinder(const AddressSpace& memory) : state_(std::make_unique<State>(memory)) {}

Unwinder::~Unwinder() = default;

std::vector<NativeFrame> Unwinder::unwind(const Registers& registers) const {
  return NativeStackWalk(state_->memory, state_->debugger, state_->namer).from(registers);
}

NativeFrame Unwinder::describe(Address pc) const {
  return state_->namer.describe({.pc = pc}, false);
}

}  // namespace jddr
