#include "dump/registers.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace jddr {
namespace {

/// Registers that lie one after another, a word each.
struct RegisterRun {
  size_t offset;
  std::string_view names;  ///< Separated by spaces; "-" skips a word.
};

constexpr std::string_view kAarch64Registers =
    "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 x24 "
    "x25 x26 x27 x28 x29 x30 sp pc";
constexpr std::string_view kArmRegisters =
    "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr pc cpsr";

std::optional<RegisterRun> elfRegisterRun(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
      return RegisterRun{
          0, "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi - rip - eflags rsp"};
    case Architecture::x86:
      return RegisterRun{0, "ebx ecx edx esi edi ebp eax - - - - - eip - eflags esp"};
    case Architecture::aarch64: return RegisterRun{0, kAarch64Registers};
    case Architecture::arm: return RegisterRun{0, kArmRegisters};
    case Architecture::ppc64:
      return RegisterRun{
          0,
          "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 "
          "r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31 pc msr - ctr lr xer cr"};
    case Architecture::s390x:
      return RegisterRun{0, "pswm pswa r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15"};
    case Architecture::riscv64:
      return RegisterRun{
          0,
          "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 "
          "s9 s10 s11 t3 t4 t5 t6"};
    case Architecture::unknown: break;
  }
  return std::nullopt;
}

std::optional<RegisterRun> minidumpRegisterRun(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
      return RegisterRun{0x78, "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15 rip"};
    case Architecture::x86:
      return RegisterRun{0x9c, "edi esi ebx edx ecx eax ebp eip - eflags esp"};
    case Architecture::aarch64: return RegisterRun{8, kAarch64Registers};
    case Architecture::arm: return RegisterRun{4, kArmRegisters};
    default: return std::nullopt;
  }
}

void assignRegisterRoles(Architecture architecture, Registers& registers) {
  const auto assign = [&](auto pc, auto sp, auto fp, auto link) {
    registers.pc = registers.named(pc).value_or(0);
    registers.sp = registers.named(sp).value_or(0);
    registers.fp = registers.named(fp).value_or(0);
    registers.link = registers.named(link).value_or(0);
  };
  switch (architecture) {
    case Architecture::x86_64: return assign("rip", "rsp", "rbp", "");
    case Architecture::x86: return assign("eip", "esp", "ebp", "");
    case Architecture::aarch64: return assign("pc", "sp", "x29", "x30");
    case Architecture::arm: return assign("pc", "sp", "r11", "lr");
    case Architecture::ppc64: return assign("pc", "r1", "r31", "lr");
    case Architecture::s390x: return assign("pswa", "r15", "r11", "r14");
    case Architecture::riscv64: return assign("pc", "sp", "s0", "ra");
    case Architecture::unknown: return;
  }
}

std::optional<Registers> readRegisterRun(const Target& target, Bytes bytes,
                                         const std::optional<RegisterRun>& run) {
  if (!run) return std::nullopt;
  Registers registers;
  size_t offset = run->offset;
  for (const llvm::StringRef name : llvm::split(run->names, ' ')) {
    if (offset + target.pointerSize > bytes.size()) return std::nullopt;
    if (name != "-")
      registers.all.push_back(
          {name, loadUnsigned(&bytes[offset], target.pointerSize, target.byteOrder)});
    offset += target.pointerSize;
  }
  assignRegisterRoles(target.architecture, registers);
  return registers;
}

}  // namespace

std::optional<Registers> readElfRegisters(const Target& target, Bytes gregset) {
  return readRegisterRun(target, gregset, elfRegisterRun(target.architecture));
}

std::optional<Registers> readMinidumpRegisters(const Target& target, Bytes context) {
  return readRegisterRun(target, context, minidumpRegisterRun(target.architecture));
}

std::optional<Registers> readNamedRegisters(
    const Target& target,
    const std::function<std::optional<uint64_t>(std::string_view name)>& valueOf) {
  const std::optional<RegisterRun> run = elfRegisterRun(target.architecture);
  if (!run) return std::nullopt;
  Registers registers;
  for (const llvm::StringRef name : llvm::split(run->names, ' '))
    if (const std::optional<uint64_t> value = valueOf(name); value && name != "-")
      registers.all.push_back({name, *value});
  assignRegisterRoles(target.architecture, registers);
  const auto hasPc = [&](std::string_view name) { return registers.named(name).has_value(); };
  if (std::ranges::none_of(std::array{"rip", "eip", "pc", "pswa"}, hasPc)) return std::nullopt;
  return registers;
}

}  // namespace jddr
