#include "native/disassembler.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <array>

namespace jddr {
namespace {

constexpr uint64_t kLongestInstructionBytes = 15;

using DisassemblerHandle = std::unique_ptr<void, decltype(&LLVMDisasmDispose)>;

void registerDisassemblers() {
  for (const auto initialize : {LLVMInitializeX86TargetInfo, LLVMInitializeX86TargetMC,
                                LLVMInitializeX86Disassembler, LLVMInitializeAArch64TargetInfo,
                                LLVMInitializeAArch64TargetMC, LLVMInitializeAArch64Disassembler,
                                LLVMInitializePowerPCTargetInfo, LLVMInitializePowerPCTargetMC,
                                LLVMInitializePowerPCDisassembler, LLVMInitializeSystemZTargetInfo,
                                LLVMInitializeSystemZTargetMC, LLVMInitializeSystemZDisassembler})
    initialize();
}

// With no such function, LLVM prints a branch's distance and not its target.
const char* nameNoBranchTarget(void*, uint64_t, uint64_t* kind, uint64_t, const char**) {
  *kind = LLVMDisassembler_ReferenceType_InOut_None;
  return nullptr;
}

DisassemblerHandle createDisassembler(const Target& target) {
  const auto create = [](const char* triple, const char* cpu = "", const char* features = "") {
    registerDisassemblers();
    return DisassemblerHandle(
        LLVMCreateDisasmCPUFeatures(triple, cpu, features, nullptr, 0, nullptr, nameNoBranchTarget),
        LLVMDisasmDispose);
  };
  switch (target.architecture) {
    case Architecture::x86_64: return create("x86_64");
    case Architecture::x86: return create("i386");
    case Architecture::aarch64: return create("aarch64", "", "+v8.5a,+sve");
    case Architecture::ppc64:
      return create(target.byteOrder == std::endian::little ? "ppc64le" : "ppc64", "pwr10");
    case Architecture::s390x: return create("s390x", "z15");
    default: return {nullptr, LLVMDisasmDispose};
  }
}

/// Decodes from `start` until `end`, `maxCount` instructions, or bytes that are none.
std::vector<Instruction> decodeRun(void* disassembler, const AddressSpace& memory, Address start,
                                   Address end, size_t maxCount) {
  std::vector<Instruction> run;
  for (Address next = start; next < end && run.size() < maxCount;) {
    const Bytes code = memory.bytesFrom(next);
    if (code.empty()) break;
    std::array<char, 128> buffer{};
    const size_t length = LLVMDisasmInstruction(disassembler, const_cast<uint8_t*>(code.data()),
                                                code.size(), next, buffer.data(), buffer.size());
    if (length == 0) break;
    std::string text = buffer.data();
    std::ranges::replace(text, '\t', ' ');
    run.push_back({next, code.first(length), text.erase(0, text.find_first_not_of(' '))});
    next += length;
  }
  return run;
}

}  // namespace

std::vector<Instruction> disassembleAround(const AddressSpace& memory, Address pc, size_t count) {
  const DisassemblerHandle disassembler = createDisassembler(memory.target());
  if (!disassembler) return {};
  LLVMSetDisasmOptions(disassembler.get(), LLVMDisassembler_Option_PrintImmHex);
  auto instructions = decodeRun(disassembler.get(), memory, pc, UINT64_MAX, count + 1);
  if (instructions.empty()) return {};
  // Decoding that starts inside an instruction falls into step within a few, so start well back.
  for (uint64_t back = std::min(pc, count * kLongestInstructionBytes); back > 0; --back) {
    const auto run = decodeRun(disassembler.get(), memory, pc - back, pc, SIZE_MAX);
    if (run.empty() || run.back().address + run.back().bytes.size() != pc) continue;
    const auto before = std::span(run).last(std::min(count, run.size()));
    instructions.insert(instructions.begin(), before.begin(), before.end());
    break;
  }
  return instructions;
}

}  // namespace jddr
