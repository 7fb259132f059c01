#include "shell/program.h"

int main(int argc, char** argv) {
  return jddr::runProgram({argv + 1, argv + argc}, jddr::Ending::exits);
}
