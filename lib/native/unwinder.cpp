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
struct Unwinder::State {
  struct Name {
    Address start = 0;
    std::string text;
  };

  explicit State(const AddressSpace& space) : memory(space) {}

  /// A return address is looked up inside its call, which may be its function's last instruction.
  NativeFrame describe(const Registers& registers, bool isCaller) {
    NativeFrame frame{registers.pc, registers.sp, registers.fp};
    const Address inside = registers.pc - (isCaller ? 1 : 0);
    const Module* module = memory.moduleAt(inside);
    if (module == nullptr) return frame;
    frame.module = module->name();
    frame.moduleOffset = frame.pc - module->range.start;
    const auto [name, isNew] = names.try_emplace(inside);
    if (isNew) name->second = lookUp(inside);
    frame.symbol = name->second.text;
    if (!frame.symbol.empty()) frame.symbolOffset = frame.pc - name->second.start;
    return frame;
  }

  Name lookUp(Address address) const {
    const NativeSymbol* found = debugger.symbolAt(address);
    const auto symbol = found != nullptr ? *found : windowsSymbolAt(memory, address);
    if (!symbol) return {};
    const std::string text(symbol->name);
    const bool isMangled = text.starts_with("_Z") || text.starts_with('?');
    return {symbol->range.start,
            isMangled && text.size() <= kMaxMangledBytes ? llvm::demangle(text) : text};
  }

  const AddressSpace& memory;
  ModuleDebugger debugger{memory};
  std::unordered_map<Address, Name> names;
};

Unwinder::Unwinder(const AddressSpace& memory) : state_(std::make_unique<State>(memory)) {}

Unwinder::~Unwinder() = default;

// By unwind tables where there are any, and by guesses between them.
std::vector<NativeFrame> Unwinder::unwind(const Registers& registers) const {
  const AddressSpace& memory = state_->memory;
  const ModuleDebugger& debugger = state_->debugger;
  std::vector<NativeFrame> frames = {state_->describe(registers, false)};
  Registers last = registers;
  bool lastIsCaller = false;
  bool guessed = false;  // Whatever is found from a guess is one too.
  bool ended = false;
  const auto hasDwarfTable = [&] {
    return debugger.hasUnwindTable(last.pc - (lastIsCaller ? 1 : 0));
  };
  const auto append = [&](const Registers& caller, bool isCaller) {
    ended = (caller.pc == last.pc && caller.sp == last.sp) || frames.size() == kMaxNativeFrames;
    if (ended) return;
    frames.emplace_back(state_->describe(caller, isCaller)).guessed = guessed;
    last = caller;
    lastIsCaller = isCaller;
  };
  while (!ended) {
    if (hasDwarfTable()) {
      debugger.forEachCaller(last, lastIsCaller, [&](const Registers& caller, bool isCaller) {
        append(caller, isCaller);
        return !ended && hasDwarfTable();
      });
      ended = ended || hasDwarfTable();  // The table says that this is the outermost frame.
      continue;
    }
    auto caller = windowsCallerOf(memory, last, lastIsCaller);
    const bool jumpedAstray = !lastIsCaller && !mayBeExecutable(memory, last.pc);
    if (!caller && (!frames.back().module.empty() || jumpedAstray)) {
      caller = guessCaller(memory, last);
      guessed = true;
    }
    if (!caller || caller->pc == 0) break;
    append(*caller, true);
  }
  return frames;
}

NativeFrame Unwinder::describe(Address pc) const { return state_->describe({.pc = pc}, false); }

}  // namespace jddr
