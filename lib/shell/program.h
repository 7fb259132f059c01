#pragma once

#include <string>
#include <vector>

namespace jddr {

/// The whole program: its arguments without its own name in, the contract's exit status out.
int runProgram(const std::vector<std::string>& arguments);

}  // namespace jddr
