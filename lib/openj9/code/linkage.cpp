#include "base/errors.h"
#include "openj9/code/compiled_method.h"

namespace jddr::openj9::code {
namespace {

std::vector<std::string_view> numberedRegisters(size_t count) {
  static constexpr std::string_view kNames[] = {
      "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
      "r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
      "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31"};
  return {kNames, kNames + count};
}

}  // namespace

const Linkage& linkageOf(const Target& target) {
  static const std::pair<Architecture, Linkage> linkages[] = {
      {Architecture::x86_64,
       {.registers = {"rax", "rbx", "rcx", "rdx", "rdi", "rsi", "rbp", "rsp", "r8", "r9", "r10",
                      "r11", "r12", "r13", "r14", "r15"},
        .argumentRegisters = {0, 5, 3, 2},
        .preservedRegisters = {1, 15, 14, 13, 12, 11, 10, 9},
        .javaStackPointer = "rsp",
        .saves = Linkage::Saves::pushed,
        .dataResolveSlots = 35,
        .slotsBeforeDataResolveSaves = 16,
        .recompilationSlots = 9,
        .staticResolveSlots = 1,
        .virtualResolveSlots = 2}},
      {Architecture::x86,
       {.registers = {"eax", "ebx", "ecx", "edx", "edi", "esi", "ebp"},
        .argumentRegisters = {},
        .preservedRegisters = {5, 2, 1},
        .javaStackPointer = "esp",
        .saves = Linkage::Saves::pushed,
        .dataResolveSlots = 32,
        .slotsBeforeDataResolveSaves = 20,
        .recompilationSlots = 3,
        .staticResolveSlots = 1,
        .virtualResolveSlots = 4,
        .hasFloatArgumentRegisters = false,
        .calleePops = true}},
      {Architecture::aarch64,
       {.registers = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
                      "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
                      "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"},
        .argumentRegisters = {0, 1, 2, 3, 4, 5, 6, 7},
        .preservedRegisters = {21, 22, 23, 24, 25, 26, 27, 28},
        .javaStackPointer = "x20",
        .saves = Linkage::Saves::offsetThenMask,
        .dataResolveSlots = 29,
        .recompilationSlots = 3}},
      {Architecture::arm,
       {.registers = numberedRegisters(12),
        .argumentRegisters = {0, 1, 2, 3},
        .preservedRegisters = {10, 9, 6},
        .javaStackPointer = "r7",
        .dataResolveSlots = 12,
        .recompilationSlots = 2,
        .hasFloatArgumentRegisters = false,
        .alignedMaps = true}},
      {Architecture::ppc64,
       {.registers = numberedRegisters(32),
        .argumentRegisters = {3, 4, 5, 6, 7, 8, 9, 10},
        .preservedRegisters = {31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16},
        .javaStackPointer = "r14",
        .saves = Linkage::Saves::power,
        .dataResolveSlots = 33,
        .recompilationSlots = 3,
        .registerMapStartsHigh = true,
        .internalPointerBit = 0x4'0000}},
      {Architecture::s390x,
       {.registers = numberedRegisters(16),
        .argumentRegisters = {1, 2, 3},
        .preservedRegisters = {12, 11, 10, 9, 8, 7, 6},
        .javaStackPointer = "r5",
        .dataResolveSlots = 16,
        .recompilationSlots = 15}}};
  const bool is31Bit = target.architecture == Architecture::s390x && target.pointerSize == 4;
  for (const auto& [architecture, linkage] : linkages)
    if (architecture == target.architecture && !is31Bit) return linkage;
  throw Unanswerable("OpenJ9's compiled frames cannot be read for this dump's CPU");
}

}  // namespace jddr::openj9::code
