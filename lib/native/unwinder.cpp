#include "native/unwinder.h"

#include <llvm/Demangle/Demangle.h>

#include <unordered_map>

#include "native/caller_guess.h"
#include "native/module_debugger.h"

namespace jddr {
namespace {

constexpr size_t kMaxNativeFrames = 1024;
// The demangler recurses, and a name is the dump's to choose.
constexpr size_t kMaxMangledBytes = 2048;

}  // namespace

struct Unwinder::State {
  /// A return address is looked up inside its call, which may be its function's last instruction.
  NativeFrame describe(const Registers& registers, bool isCaller) {
    NativeFrame frame{registers.pc, registers.sp, registers.fp};
    const Address inside = registers.pc - (isCaller ? 1 : 0);
    const Module* module = memory.moduleAt(inside);
    if (module == nullptr) return frame;
    frame.module = module->name();
    frame.moduleOffset = frame.pc - module->range.start;
    if (const NativeSymbol* symbol = debugger.symbolAt(inside)) {
      frame.symbol = demangled(*symbol);
      frame.symbolOffset = frame.pc - symbol->range.start;
    }
    return frame;
  }

  const std::string& demangled(const NativeSymbol& symbol) {
    const auto [name, isNew] = names.try_emplace(&symbol, symbol.name);
    if (isNew && symbol.name.starts_with("_Z") && symbol.name.size() <= kMaxMangledBytes)
      name->second = llvm::demangle(name->second);
    return name->second;
  }

  const AddressSpace& memory;
  ModuleDebugger debugger{memory};
  std::unordered_map<const NativeSymbol*, std::string> names;
};

Unwinder::Unwinder(const AddressSpace& memory) : state_(new State{memory}) {}

Unwinder::~Unwinder() = default;

std::vector<NativeFrame> Unwinder::unwind(const Registers& registers) const {
  State& state = *state_;
  std::vector<NativeFrame> frames{state.describe(registers, false)};
  Registers last = registers;
  bool lastIsCaller = false;
  bool guessed = false;  // Whatever is found from a guess is one too.
  bool ended = false;
  const auto hasTable = [&] {
    return state.debugger.hasUnwindTable(last.pc - (lastIsCaller ? 1 : 0));
  };
  const auto append = [&](const Registers& caller, bool isCaller) {
    ended = (caller.pc == last.pc && caller.sp == last.sp) || frames.size() == kMaxNativeFrames;
    if (ended) return false;
    frames.push_back(state.describe(caller, isCaller));
    frames.back().guessed = guessed;
    last = caller;
    lastIsCaller = isCaller;
    return hasTable();
  };

  while (true) {
    if (hasTable()) {
      state.debugger.forEachCaller(last, lastIsCaller, append);
      if (hasTable()) break;  // The table says that this is the outermost frame.
    }
    const bool jumpedAstray = !lastIsCaller && !isExecutable(state.memory, last.pc);
    if (ended || (frames.back().module.empty() && !jumpedAstray)) break;
    const auto caller = guessCaller(state.memory, last);
    if (!caller) break;
    guessed = true;
    append(*caller, true);
    if (ended) break;
  }
  return frames;
}

NativeFrame Unwinder::describe(Address pc) const { return state_->describe({.pc = pc}, false); }

}  // namespace jddr
