#include "dump/registers.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

#include "dump/mapped_file.h"

namespace jddr {
namespace {

/// A CPU's registers. The lists of names are as readRegisters() takes them.
struct CpuRegisters {
  std::array<std::string_view, 4> roles;  ///< The pc, sp, fp and link register.
  std::string_view inGregset;
  std::string_view inContext;  ///< Empty if we read no minidump of this CPU.
  size_t contextOffset = 0;
};

constexpr std::string_view kAarch64Registers =
    "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 x24 "
    "x25 x26 x27 x28 x29 x30 sp pc";
constexpr std::string_view kArmRegisters =
    "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr pc cpsr";

CpuRegisters registersOfCpu(const Target& target) {
  switch (target.architecture) {
    case Architecture::x86_64:
      return {{"rip", "rsp", "rbp"},
              "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi - rip - eflags rsp",
              "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15 rip",
              0x78};
    case Architecture::x86:
      return {{"eip", "esp", "ebp"},
              "ebx ecx edx esi edi ebp eax - - - - - eip - eflags esp",
              "edi esi ebx edx ecx eax ebp eip - eflags esp",
              0x9c};
    case Architecture::aarch64:
      return {{"pc", "sp", "x29", "x30"}, kAarch64Registers, kAarch64Registers, 8};
    case Architecture::arm: return {{"pc", "sp", "r11", "lr"}, kArmRegisters, kArmRegisters, 4};
    case Architecture::ppc64:
      return {{"pc", "r1", "r31", "lr"},
              "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 "
              "r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31 pc msr - ctr lr xer cr"};
    case Architecture::s390x:
      return {{"pswa", "r15", "r11", "r14"},
              "pswm pswa r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15"};
    case Architecture::riscv64:
      return {{"pc", "sp", "s0", "ra"},
              "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 "
              "s9 s10 s11 t3 t4 t5 t6"};
    case Architecture::unknown: break;
  }
  return {};
}

/// Nothing if the pc is not among them.
std::optional<Registers> withRoles(const Target& target, Registers registers) {
  const auto [pc, sp, fp, link] = registersOfCpu(target).roles;
  if (!registers.named(pc)) return std::nullopt;
  const auto valueOf = [&](std::string_view name) { return registers.named(name).value_or(0); };
  return Registers{valueOf(pc), valueOf(sp), valueOf(fp), valueOf(link), std::move(registers.all)};
}

}  // namespace

std::optional<Registers> readRegisters(const Target& target, Bytes bytes, std::string_view names) {
  if (names.empty()) return std::nullopt;
  Registers registers;
  for (const llvm::StringRef name : llvm::split(names, ' ')) {
    if (bytes.size() < target.pointerSize) return std::nullopt;
    const uint64_t value = loadUnsigned(bytes.data(), target.pointerSize, target.byteOrder);
    if (name != "-") registers.all.push_back({name, value});
    bytes = bytes.subspan(target.pointerSize);
  }
  return withRoles(target, std::move(registers));
}

std::optional<Registers> readElfRegisters(const Target& target, Bytes gregset) {
  return readRegisters(target, gregset, registersOfCpu(target).inGregset);
}

std::optional<Registers> readMinidumpRegisters(const Target& target, Bytes context) {
  const CpuRegisters cpu = registersOfCpu(target);
  return readRegisters(target, clampedSlice(context, cpu.contextOffset), cpu.inContext);
}

std::optional<Registers> readNamedRegisters(
    const Target& target,
    const std::function<std::optional<uint64_t>(std::string_view name)>& valueOf) {
  const std::string_view names = registersOfCpu(target).inGregset;
  if (names.empty()) return std::nullopt;
  Registers registers;
  for (const llvm::StringRef name : llvm::split(names, ' '))
    if (const std::optional<uint64_t> value = valueOf(name); value && name != "-")
      registers.all.push_back({name, *value});
  return withRoles(target, std::move(registers));
}

}  // namespace jddr
