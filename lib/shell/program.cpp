#include "shell/program.h"

int jddr::runProgram(const std::vector<std::string>&) { return 2; }
