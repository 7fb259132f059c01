#include "native/unwinder.h"

#include <unordered_map>

#include "base/text.h"
#include "native/module_debugger.h"
#include "native/names.h"
#include "native/recursion.h"
#include "native/source_reader.h"

namespace jddr {
namespace {

NativeFrame unnamedFrame(const AddressSpace& memory, const Registers& registers, bool isCaller) {
  NativeFrame frame{.pc = registers.pc,
                    .sp = registers.sp,
                    .fp = registers.fp,
                    .registers = registers,
                    .isCaller = isCaller};
  if (const Module* module = memory.moduleAt(frame.place())) {
    frame.module = module->name();
    frame.moduleOffset = frame.pc - module->range.start;
  }
  return frame;
}

/// By unwind tables where there are any, and by guesses between them.
class NativeWalk {
 public:
  NativeWalk(const AddressSpace& memory, const ModuleDebugger& debugger, const Registers& first,
             bool isCaller)
      : memory_(memory),
        debugger_(debugger),
        frames_{unnamedFrame(memory, first, isCaller)},
        last_(frames_[0]) {}

  std::vector<NativeFrame> run() && {
    while (!ended_) {
      if (hasDwarfTable()) {
        followTables();
      } else {
        stepWithoutTables();
      }
    }
    return std::move(frames_);
  }

 private:
  bool hasDwarfTable() const { return debugger_.hasUnwindTable(last_.place()); }

  void followTables() {
    bool goesOn = false;
    debugger_.forEachCaller(last_.registers, last_.isCaller,
                            [&](const Registers& caller, bool isCaller) {
                              goesOn = append(caller, isCaller) || !hasDwarfTable();
                              return !goesOn && !ended_;
                            });
    ended_ = ended_ || !goesOn;  // The table says that this is the outermost frame.
  }

  void stepWithoutTables() {
    auto caller = windowsCallerOf(memory_, last_.registers, last_.isCaller);
    const bool jumpedAstray = !last_.isCaller && !mayBeExecutable(memory_, last_.pc);
    if (!caller && (!last_.module.empty() || jumpedAstray)) {
      caller = guessCaller(memory_, last_.registers);
      // A call that went astray has left its return address, and has changed nothing else.
      const bool isExact =
          caller && jumpedAstray && caller->sp - last_.sp <= memory_.target().pointerSize;
      if (isExact) caller->all = last_.registers.all;
      guessed_ = guessed_ || !isExact;
    }
    ended_ = !caller || caller->pc == 0;
    if (!ended_) append(*caller, true);
  }

  /// True if a recursion was folded, and so the walk must start afresh from `last_`.
  bool append(const Registers& caller, bool isCaller) {
    ended_ =
        (caller.pc == last_.pc && caller.sp == last_.sp) || frames_.size() == Unwinder::kMaxFrames;
    if (ended_) return false;
    last_ = unnamedFrame(memory_, caller, isCaller);
    last_.guessed = guessed_;
    frames_.push_back(last_);
    const auto beyond = foldRecursion(memory_, frames_);
    if (beyond) last_ = unnamedFrame(memory_, *beyond, true);
    return beyond.has_value();
  }

  const AddressSpace& memory_;
  const ModuleDebugger& debugger_;
  std::vector<NativeFrame> frames_;
  NativeFrame last_;
  bool guessed_ = false;  // Whatever is found from a guess is one too.
  bool ended_ = false;
};

}  // namespace

/// Names addresses, each only once: thousands of threads wait in the same few places.
struct Unwinder::State {
  struct Name {
    Address start = 0;
    std::string symbol;
    std::string function;
  };

  State(const AddressSpace& space, std::string folder)
      : memory(space), hasDebugFolder(!folder.empty()), debugger(space, std::move(folder)) {}

  void name(NativeFrame& frame) {
    if (frame.module.empty()) return;
    const auto [known, isNew] = names.try_emplace(frame.place());
    if (isNew) known->second = lookUp(frame.place());
    frame.symbol = known->second.symbol;
    frame.function = known->second.function;
    if (!frame.symbol.empty()) frame.symbolOffset = frame.pc - known->second.start;
  }

  Name lookUp(Address address) const {
    const NativeSymbol* found = debugger.symbolAt(address);
    const auto symbol = found != nullptr ? *found : windowsSymbolAt(memory, address);
    if (!symbol) return {};
    return {symbol->range.start, demangled(symbol->name), functionNameOf(symbol->name)};
  }

  const AddressSpace& memory;
  const bool hasDebugFolder;
  ModuleDebugger debugger;
  SourceReader source{memory, debugger};
  std::unordered_map<Address, Name> names;
};

Unwinder::Unwinder(const AddressSpace& memory, std::string debugFolder)
    : state_(std::make_unique<State>(memory, std::move(debugFolder))) {}

Unwinder::~Unwinder() = default;

std::vector<NativeFrame> Unwinder::unwindUnnamed(const Registers& registers, bool isCaller) const {
  return NativeWalk(state_->memory, state_->debugger, registers, isCaller).run();
}

std::vector<NativeFrame> Unwinder::unwind(const Registers& registers, bool isCaller) const {
  std::vector<NativeFrame> frames = unwindUnnamed(registers, isCaller);
  for (NativeFrame& frame : frames) state_->name(frame);
  return frames;
}

std::vector<NativeFrame> Unwinder::withSource(const std::vector<NativeFrame>& frames) const {
  std::vector<NativeFrame> all;
  for (size_t index = 0; index < frames.size(); ++index) {
    // Unpacking the C library's DWARF takes longer than all the rest, and seldom names the cause.
    if (isInSystemLibrary(frames[index]) && !state_->hasDebugFolder) {
      all.push_back(frames[index]);
      continue;
    }
    const bool knowsCaller = index + 1 < frames.size() && !frames[index + 1].guessed &&
                             frames[index + 1].repeats >= frames[index].repeats;
    state_->source.expand(frames[index], knowsCaller ? frames[index + 1].sp : 0, all);
  }
  return all;
}

NativeFrame Unwinder::describe(Address pc) const {
  NativeFrame frame = unnamedFrame(state_->memory, {.pc = pc}, false);
  state_->name(frame);
  return frame;
}

std::optional<AddressRange> Unwinder::findSymbol(const Module& module, std::string_view name,
                                                 bool isScalar) const {
  const std::array<std::string, 2> prefixes = mangledPrefixesOf(name);
  const auto isWanted = [&](std::string_view each) {
    return each == name || ((each.starts_with(prefixes[0]) || each.starts_with(prefixes[1])) &&
                            each.find('.') == std::string_view::npos);
  };
  const auto symbol = state_->debugger.findSymbol(module, isWanted, isScalar);
  return symbol ? std::optional(symbol->range) : std::nullopt;
}

bool isInSystemLibrary(const NativeFrame& frame) {
  constexpr std::string_view kPrefixes[] = {"libc.so",   "libc-2.",   "libpthread",  "ld-musl",
                                            "libstdc++", "libc++",    "libgcc_s",    "linux-vdso",
                                            "[vdso]",    "ntdll.",    "kernelbase.", "ucrtbase.",
                                            "msvcr",     "vcruntime", "libsystem_"};
  const std::string module = toLower(frame.module);
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return module.starts_with(prefix); });
}

}  // namespace jddr
