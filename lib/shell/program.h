#pragma once

#include <string>
#include <vector>

#include "shell/interpreter.h"

namespace jddr {

/// A process that exits next leaves the dump for the system to free, which is quicker.
enum class Ending { returns, exits };

/// The whole program: its arguments without its own name in, the contract's exit status out.
int runProgram(const std::vector<std::string>& arguments, Ending ending = Ending::returns);

/// Reads lines from the terminal and runs them, until `quit` or Ctrl-D.
void runRepl(Interpreter& interpreter, Workspace& workspace);

struct Completion {
  std::string typed;       ///< The end of the line, which a candidate replaces.
  Words candidates;        ///< Sorted.
  bool continues = false;  ///< The word is a field path, which may go on.

  /// What all the candidates begin with, and a space if that finishes the word.
  std::string replacement() const;
};

/// What may stand at the end of `line`: a command, option, structure, field, class or file.
/// A damaged dump gives fewer candidates, never an error.
Completion complete(Workspace& workspace, std::string_view line);

}  // namespace jddr
