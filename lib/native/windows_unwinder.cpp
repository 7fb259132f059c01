#include <llvm/Support/Win64EH.h>

#include <array>
#include <utility>

#include "memory/loaded_pe.h"
#include "native/module_debugger.h"
#include "native/unwinder.h"

namespace jddr {
namespace {

constexpr size_t kMaxChainedEntries = 32;

/// In the order of their numbers in unwind codes.
constexpr std::array<std::string_view, 16> kWindowsRegisterNames = {
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

/// A RUNTIME_FUNCTION: a function, or a part of one that is chained to another.
struct FunctionEntry {
  AddressRange range;
  Address unwindInfo = 0;
};

/// The unwind tables of a loaded x86-64 image. Reads throw CorruptData.
class WindowsImage : public LoadedPe {
 public:
  static std::optional<WindowsImage> holding(const AddressSpace& memory, Address address) {
    const Module* module = memory.moduleAt(address);
    if (module == nullptr || memory.dump().operatingSystem != "windows" ||
        memory.target().architecture != Architecture::x86_64)
      return std::nullopt;
    return WindowsImage(memory, module->range.start);
  }

  /// Nothing for a leaf function, which has no frame.
  std::optional<FunctionEntry> entryAt(Address address) const {
    constexpr uint64_t kEntryBytes = sizeof(llvm::Win64EH::RuntimeFunction);
    const AddressRange table = directory(Directory::functions);
    for (uint64_t low = 0, high = table.size() / kEntryBytes; low < high;) {
      const uint64_t middle = (low + high) / 2;
      const FunctionEntry entry = readEntry(table.start + middle * kEntryBytes);
      if (entry.range.contains(address)) return entry;
      std::tie(low, high) =
          address < entry.range.start ? std::pair(low, middle) : std::pair(middle + 1, high);
    }
    return std::nullopt;
  }

  /// `first`, and the entries that it continues. The last is the function's start.
  std::vector<FunctionEntry> chainFrom(const FunctionEntry& first) const {
    std::vector<FunctionEntry> chain{first};
    while ((memory().read<uint8_t>(chain.back().unwindInfo) >> 3 & llvm::Win64EH::UNW_ChainInfo) !=
           0) {
      const Address info = chain.back().unwindInfo;
      if (chain.size() == kMaxChainedEntries) throw CorruptData(info, "unwind data has a cycle");
      chain.push_back(readEntry(info + 4 + 2 * alignUp(memory().read<uint8_t>(info + 2), 2)));
    }
    return chain;
  }

 private:
  WindowsImage(const AddressSpace& memory, Address base) : LoadedPe(memory, base) {}

  FunctionEntry readEntry(Address entry) const {
    return {{follow(entry), follow(entry + 4)}, follow(entry + 8)};
  }
};

/// Undoes a function's prologue, as its unwind codes describe it, last step first.
class PrologueUndoer {
 public:
  PrologueUndoer(const AddressSpace& memory, const Registers& frame) : memory_(memory) {
    for (size_t number = 0; number < values_.size(); ++number)
      values_[number] = frame.named(kWindowsRegisterNames[number]).value_or(0);
    values_[kSp] = frame.sp;
    values_[kFp] = frame.fp;
  }

  /// Skips the steps that lie past `bytesRun` into the function.
  void undo(Address info, uint64_t bytesRun) {
    const Bytes header = memory_.bytes(info, 4);
    const unsigned frameRegister = header[3] & 15U;
    const bool hasFrameRegister = frameRegister != 0 && bytesRun >= header[1];
    frameBase_ =
        hasFrameRegister ? values_[frameRegister] - 16 * uint64_t{header[3] / 16U} : values_[kSp];
    for (Address code = info + 4; code < info + 4 + 2 * uint64_t{header[2]};) {
      const Bytes step = memory_.bytes(code, 2);
      const unsigned operation = step[1] & 15U;
      const unsigned operand = step[1] / 16U;
      if (step[0] <= bytesRun) undoStep(operation, operand, code + 2);
      code += 2 + argumentBytes(operation, operand);
    }
  }

  Registers caller() {
    const Address pc = interruptedPc_ ? *interruptedPc_ : pop();
    Registers registers{pc, values_[kSp], values_[kFp]};
    for (size_t number = 0; number < values_.size(); ++number)
      registers.all.push_back({kWindowsRegisterNames[number], values_[number]});
    return registers;
  }

 private:
  static constexpr size_t kSp = 4;
  static constexpr size_t kFp = 5;

  static unsigned argumentBytes(unsigned operation, unsigned operand) {
    using namespace llvm::Win64EH;
    switch (operation) {
      case UOP_AllocLarge: return operand == 0 ? 2 : 4;
      case UOP_SaveNonVol:
      case UOP_SaveXMM128: return 2;
      case UOP_SaveNonVolBig:
      case UOP_SaveXMM128Big: return 4;
      default: return 0;
    }
  }

  void undoStep(unsigned operation, unsigned operand, Address argument) {
    using namespace llvm::Win64EH;
    // A short argument counts words, and a long one bytes.
    const auto bytes = [&] {
      return argumentBytes(operation, operand) == 2 ? uint64_t{8} * memory_.read<uint16_t>(argument)
                                                    : memory_.read<uint32_t>(argument);
    };
    uint64_t& sp = values_[kSp];
    switch (operation) {
      case UOP_PushNonVol: values_[operand] = pop(); break;
      case UOP_AllocLarge: sp += bytes(); break;
      case UOP_AllocSmall: sp += 8 * uint64_t{operand + 1}; break;
      case UOP_SetFPReg: sp = frameBase_; break;
      case UOP_SaveNonVol:
      case UOP_SaveNonVolBig: values_[operand] = memory_.readWord(frameBase_ + bytes()); break;
      case UOP_PushMachFrame:
        sp += operand == 0 ? 0 : 8;  // An error code.
        interruptedPc_ = memory_.readWord(sp);
        sp = memory_.readWord(sp + 24);
        break;
      default: break;
    }
  }

  uint64_t pop() { return memory_.readWord((values_[kSp] += 8) - 8); }

  const AddressSpace& memory_;
  std::array<uint64_t, 16> values_{};
  Address frameBase_ = 0;
  std::optional<Address> interruptedPc_;
};

}  // namespace

std::optional<Registers> windowsCallerOf(const AddressSpace& memory, const Registers& frame,
                                         bool isCaller) {
  const auto image = WindowsImage::holding(memory, frame.pc);
  if (!image) return std::nullopt;
  try {
    PrologueUndoer undoer(memory, frame);
    if (const auto entry = image->entryAt(frame.pc - (isCaller ? 1 : 0))) {
      uint64_t bytesRun = frame.pc - entry->range.start;
      for (const FunctionEntry& each : image->chainFrom(*entry))
        undoer.undo(each.unwindInfo, std::exchange(bytesRun, UINT64_MAX));
    } else if (isCaller) {
      return std::nullopt;  // A function that calls is no leaf.
    }
    // The codes do not describe an epilogue, so in one they lead to no return address.
    Registers caller = undoer.caller();
    if (caller.pc != 0 && !mayBeExecutable(memory, caller.pc)) return std::nullopt;
    return caller;
  } catch (const CorruptData&) {
    return std::nullopt;
  }
}

std::optional<NativeSymbol> windowsSymbolAt(const AddressSpace& memory, Address address) {
  const auto image = WindowsImage::holding(memory, address);
  try {
    const auto entry = image ? image->entryAt(address) : std::nullopt;
    if (!entry) return std::nullopt;
    const Address start = image->chainFrom(*entry).back().range.start;
    const std::string_view name = image->exportedNameOf(start);
    if (name.empty() || start > address) return std::nullopt;
    return NativeSymbol{{start, entry->range.end}, name};
  } catch (const CorruptData&) {
    return std::nullopt;
  }
}

}  // namespace jddr
