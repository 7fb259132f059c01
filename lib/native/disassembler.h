#pragma once

#include <string>
#include <vector>

#include "memory/address_space.h"

namespace jddr {

struct Instruction {
  Address address = 0;
  Bytes bytes;
  std::string text;
};

/// The instruction at `pc` and up to `count` on each side of it. Empty if the dump lacks the code,
/// or the CPU is none of x86, AArch64, POWER and s390x. Where instructions vary in length, those
/// before `pc` are the longest run that ends there.
std::vector<Instruction> disassembleAround(const AddressSpace& memory, Address pc, size_t count);

}  // namespace jddr
