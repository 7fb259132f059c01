#pragma once

#include "shell/interpreter.h"

namespace jddr {

/// Reads lines from the terminal and runs them, until `quit` or Ctrl-D.
void runRepl(Interpreter& interpreter, Workspace& workspace);

}  // namespace jddr
