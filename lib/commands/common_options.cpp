#include "commands/common_options.h"

namespace jddr {

const std::vector<Parameter>& answerOptions() {
  static const std::vector<Parameter> options = {
      {"--json", "", "Write each answer as one line of JSON"},
      {"--csv", "", "Write the answer's table as CSV"},
      {"--jobs", "N", "Use at most N threads; the default is one for each core"},
      {"--memory-limit", "SIZE", "Back large arrays with temporary files past SIZE, as 512m"},
      {"--redact", "", "Leave out strings, array contents, property values and the command line"},
      {"--quiet", "", "Write no diagnostics or progress, only errors"},
      {"--verbose", "", "Log each step, with its time, to standard error"},
      {"-h,--help", "", "Explain the command instead of running it"},
  };
  return options;
}

const std::vector<Parameter>& programOptions() {
  static const std::vector<Parameter> options = {
      {"-c", "COMMAND", "Run a line of the shell; repeat it to run several"},
      {"--sysroot", "DIR", "Look under DIR first for the dumped process's libraries"},
      {"--debug-dir", "DIR", "Look in DIR first for the libraries' separate debug files"},
      {"--with", "FILE", "Take what a cut core or a PHD lacks from its hs_err file or javacore"},
      {"--index", "DIR", "Keep and look for indexes in DIR, not in the user's cache folder"},
      {"--layout", "SIZES",
       "Size an HPROF file's objects so, as references=8,header=16,alignment=8"},
      {"--ddr", "FILE", "Read OpenJ9's structures from FILE (j9ddr.dat), not from the dump"},
      {"--version", "", "Print the version"},
  };
  return options;
}

}  // namespace jddr
