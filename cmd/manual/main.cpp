#include <fstream>
#include <iostream>
#include <map>

#include "forms.h"

int main(int argc, char** argv) {
  using namespace jddr::manual;
  const std::map<std::string, std::string (*)()> forms = {{"markdown", markdownReference},
                                                          {"man", manPage},
                                                          {"bash", bashCompletion},
                                                          {"zsh", zshCompletion}};
  if (argc != 3 || !forms.contains(argv[1])) {
    std::cerr << "usage: jddr_manual markdown|man|bash|zsh FILE\n";
    return 2;
  }
  if ((std::ofstream(argv[2]) << forms.at(argv[1])()).flush()) return 0;
  std::cerr << "jddr_manual: cannot write " << argv[2] << '\n';
  return 1;
}
